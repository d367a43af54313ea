//! Requests. Each returns at once. If that is with `ZL_STATUS_OK`, a later `zl_poll` calls
//! `callback` exactly once; otherwise nothing was sent. `callback` may be null.

use std::ffi::{c_char, c_void};

use prost::Message;
use prost::encoding::{bytes, uint64};
use zoneline_client::{Client, Error, Options, new_request_id};
use zoneline_proto::frame::Frame;
use zoneline_proto::{
    CEquipReq, CInventoryMoveReq, CInventorySnapshotReq, CInventoryUseReq, CUnequipReq, Framed,
    Kind, SError, SInventoryOperationResult, STradeConfirmRes, json,
};

use crate::session::{Done, Session};
use crate::{ZlCallback, ZlClient, ZlStatus, text, with};

fn invalid() -> Error {
    Error::Invalid("an argument is null or malformed".into())
}

/// Connects to `host:port`, or a `tcp://`, `tls://`, `ws://`, `wss://` or `quic://` URL, which may
/// end in `#pin=` and a certificate's SHA-256. `roots_pem` is null for the system's certificates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zl_connect(
    client: *mut ZlClient,
    url: *const c_char,
    roots_pem: *const c_char,
    callback: ZlCallback,
    user: *mut c_void,
) -> ZlStatus {
    // SAFETY: as the crate says.
    let (url, roots) = unsafe { (text(url), text(roots_pem)) };
    let connect = |session: &Session| {
        let (url, timeout) = (url.ok_or_else(invalid)?, session.timeout.get());
        let options = Options::default().client_build(session.client_build.get());
        let options = roots.into_iter().fold(options, Options::trust);
        Ok(async move {
            let connected = tokio::time::timeout(timeout, Client::connect_with(url, options)).await;
            connected.unwrap_or(Err(Error::Timeout)).map(Done::Connected)
        })
    };
    // SAFETY: as the crate says.
    unsafe { start(client, callback, user, connect) }
}

/// Logs in. With `create`, registers the account first if it is new.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zl_login(
    client: *mut ZlClient,
    account: *const c_char,
    password: *const c_char,
    create: bool,
    callback: ZlCallback,
    user: *mut c_void,
) -> ZlStatus {
    // SAFETY: as the crate says.
    let credentials = unsafe { text(account).zip(text(password)) };
    let log_in = |session: &Session| {
        let ((account, password), client) = (credentials.ok_or_else(invalid)?, session.client()?);
        Ok(async move {
            match create {
                true => client.register(&account, &password).await?,
                false => client.login(&account, &password).await?,
            }
            Ok(Done::Plain)
        })
    };
    // SAFETY: as the crate says.
    unsafe { start(client, callback, user, log_in) }
}

/// Logs in with a JWT from the studio's login service.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zl_login_with_token(
    client: *mut ZlClient,
    token: *const c_char,
    callback: ZlCallback,
    user: *mut c_void,
) -> ZlStatus {
    // SAFETY: as the crate says.
    let token = unsafe { text(token) };
    let log_in = |session: &Session| {
        let (token, client) = (token.ok_or_else(invalid)?, session.client()?);
        Ok(async move { client.login_with_token(&token).await.map(|()| Done::Plain) })
    };
    // SAFETY: as the crate says.
    unsafe { start(client, callback, user, log_in) }
}

/// Enters the world. With `create`, creates the character first if it is new. In the callback, the
/// player and its bag can be read. If the world is full, it first waits in the queue, with no
/// timeout for as long as the server answers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zl_enter(
    client: *mut ZlClient,
    character: *const c_char,
    create: bool,
    callback: ZlCallback,
    user: *mut c_void,
) -> ZlStatus {
    // SAFETY: as the crate says.
    let character = unsafe { text(character) };
    let enter = |session: &Session| {
        let (character, client) = (character.ok_or_else(invalid)?, session.client()?);
        Ok(async move { client.enter(&character, create).await.map(|_| Done::Plain) })
    };
    // SAFETY: as the crate says.
    unsafe { start(client, callback, user, enter) }
}

/// Asks for the inventory. The client keeps it current anyway.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zl_refresh_inventory(
    client: *mut ZlClient,
    callback: ZlCallback,
    user: *mut c_void,
) -> ZlStatus {
    // SAFETY: as the crate says.
    unsafe { request(client, &CInventorySnapshotReq {}, callback, user) }
}

/// Moves, splits, merges or swaps a stack in the bag.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zl_move_item(
    client: *mut ZlClient,
    item_instance_id: u64,
    source_slot: u32,
    destination_slot: u32,
    quantity: u32,
    callback: ZlCallback,
    user: *mut c_void,
) -> ZlStatus {
    let operation = CInventoryMoveReq {
        item_instance_id,
        source_slot,
        destination_slot,
        quantity,
        ..Default::default()
    };
    // SAFETY: as the crate says.
    unsafe { request(client, &operation, callback, user) }
}

/// Consumes one unit of a stack in the bag.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zl_use_item(
    client: *mut ZlClient,
    item_instance_id: u64,
    slot: u32,
    callback: ZlCallback,
    user: *mut c_void,
) -> ZlStatus {
    let operation = CInventoryUseReq { item_instance_id, slot_index: slot, ..Default::default() };
    // SAFETY: as the crate says.
    unsafe { request(client, &operation, callback, user) }
}

/// Equips an item from the bag. With `slot` 0 the server chooses, and the result says which.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zl_equip(
    client: *mut ZlClient,
    item_instance_id: u64,
    slot: u32,
    callback: ZlCallback,
    user: *mut c_void,
) -> ZlStatus {
    let operation = CEquipReq { item_instance_id, slot: slot.cast_signed(), ..Default::default() };
    // SAFETY: as the crate says.
    unsafe { request(client, &operation, callback, user) }
}

/// Moves a worn item to the bag.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zl_unequip(
    client: *mut ZlClient,
    item_instance_id: u64,
    callback: ZlCallback,
    user: *mut c_void,
) -> ZlStatus {
    // SAFETY: as the crate says.
    unsafe {
        request(client, &CUnequipReq { item_instance_id, ..Default::default() }, callback, user)
    }
}

/// Sends any request, as protobuf. An operation that has no id or revision of its own gets them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zl_call(
    client: *mut ZlClient,
    opcode: u16,
    body: *const u8,
    length: usize,
    callback: ZlCallback,
    user: *mut c_void,
) -> ZlStatus {
    // SAFETY: as the crate says.
    unsafe {
        match (length, body.is_null()) {
            (0, _) => send(client, opcode, &[], callback, user),
            (_, false) => {
                send(client, opcode, std::slice::from_raw_parts(body, length), callback, user)
            }
            (_, true) => ZlStatus::Invalid,
        }
    }
}

/// As `zl_call`, with the request as `{"type": "C_ChatReq", "body": {"text": "Hello"}}`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zl_call_json(
    client: *mut ZlClient,
    request: *const c_char,
    callback: ZlCallback,
    user: *mut c_void,
) -> ZlStatus {
    // SAFETY: as the crate says.
    let request = unsafe { text(request) };
    let parse = |session: &Session| {
        let mut bytes = Vec::new();
        json::to_frame(&request.ok_or_else(invalid)?, &mut bytes).map_err(|_| invalid())?;
        let frame = Frame::parse(&bytes, usize::MAX).ok().flatten().ok_or_else(invalid)?;
        exchange(session, frame.opcode, frame.body)
    };
    // SAFETY: as the crate says.
    unsafe { start(client, callback, user, parse) }
}

unsafe fn request<R: Framed>(
    client: *mut ZlClient,
    request: &R,
    callback: ZlCallback,
    user: *mut c_void,
) -> ZlStatus {
    // SAFETY: as the crate says.
    unsafe { send(client, R::OPCODE, &request.encode_to_vec(), callback, user) }
}

unsafe fn send(
    client: *mut ZlClient,
    opcode: u16,
    body: &[u8],
    callback: ZlCallback,
    user: *mut c_void,
) -> ZlStatus {
    // SAFETY: as the crate says.
    unsafe { start(client, callback, user, |session| exchange(session, opcode, body)) }
}

unsafe fn start<F: Future<Output = Result<Done, Error>> + Send + 'static>(
    client: *mut ZlClient,
    callback: ZlCallback,
    user: *mut c_void,
    begin: impl FnOnce(&Session) -> Result<F, Error>,
) -> ZlStatus {
    let fallback = if client.is_null() { ZlStatus::Invalid } else { ZlStatus::Internal };
    // SAFETY: as the crate says.
    unsafe { with(client, fallback, |session| session.call(callback, user, || begin(session))) }
}

fn exchange(
    session: &Session,
    opcode: u16,
    body: &[u8],
) -> Result<impl Future<Output = Result<Done, Error>> + use<>, Error> {
    let (client, mut stamped) = (session.client()?, Vec::new());
    // Of two values of a field the later counts, so the caller's own stamp would win.
    if Kind::of(opcode).is_some_and(|kind| kind.is_operation) {
        bytes::encode(1, &new_request_id().to_vec(), &mut stamped);
        uint64::encode(2, &client.mirror(|mirror| mirror.inventory().revision), &mut stamped);
    }
    stamped.extend_from_slice(body);
    let reply = client.call_encoded(opcode, &stamped);
    Ok(async move {
        let (opcode, body) = reply.await?;
        let verdict = match opcode {
            SInventoryOperationResult::OPCODE => SInventoryOperationResult::decode(&*body)
                .map(|result| (result.code, result.message)),
            STradeConfirmRes::OPCODE => {
                STradeConfirmRes::decode(&*body).map(|result| (result.code, result.message))
            }
            _ => Ok(Default::default()),
        };
        match verdict.unwrap_or_default() {
            (0, _) => Ok(Done::Replied((opcode, body))),
            (code, message) => Err(SError { code, message, ..SError::default() }.into()),
        }
    })
}
