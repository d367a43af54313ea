//! What crosses the boundary. What a pointer in it points to lasts until the callback returns.

use std::ffi::{c_char, c_void};

use zoneline_client::Error;

/// How a call ended.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ZlStatus {
    /// It worked.
    Ok = 0,
    /// The server said no. `code` says why.
    Refused = 1,
    /// The inventory had changed, so the operation was refused. `zl_bag` has the new one.
    Stale = 2,
    /// No reply came in time. It may still take effect.
    Timeout = 3,
    /// The connection dropped with the call under way. It may have taken effect.
    Interrupted = 4,
    /// There is no connection, or the session has ended.
    Closed = 5,
    /// An argument is null or malformed. Nothing was sent.
    Invalid = 6,
    /// Too many calls are open. Nothing was sent.
    Overloaded = 7,
    /// The client was freed first.
    Cancelled = 8,
    /// A fault in this library, or in the server's use of the protocol.
    Internal = 9,
}

impl From<&Error> for ZlStatus {
    fn from(error: &Error) -> Self {
        match error {
            _ if error.is_stale() => Self::Stale,
            Error::Refused { .. } => Self::Refused,
            Error::Timeout => Self::Timeout,
            Error::Interrupted => Self::Interrupted,
            Error::Closed | Error::Io(_) => Self::Closed,
            Error::Invalid(_) => Self::Invalid,
            Error::Overloaded => Self::Overloaded,
            _ => Self::Internal,
        }
    }
}

/// A message from the server, in both of its forms.
#[repr(C)]
pub struct ZlMessage {
    /// 0 if there is no message.
    pub opcode: u16,
    /// Such as `S_Chat`. Never null.
    pub name: *const c_char,
    /// As protobuf.
    pub body: *const u8,
    /// Of `body`.
    pub length: usize,
    /// As `{"type": ..., "id": 0, "body": {...}}`. Never null.
    pub json: *const c_char,
}

/// The end of a call.
#[repr(C)]
pub struct ZlResult {
    /// How it ended.
    pub status: ZlStatus,
    /// For a refusal: an `ErrorCode` of common.proto. Otherwise 0.
    pub code: i32,
    /// For people. Empty if it worked, and never null.
    pub message: *const c_char,
    /// After an operation: the stack that it made or worked on.
    pub item_instance_id: u64,
    /// After an equip: the `EquipmentSlot` that the item went to.
    pub equipment_slot: u32,
    /// What the server replied.
    pub reply: ZlMessage,
}

/// Called exactly once for each call that returned `ZL_STATUS_OK`, and never for another.
pub type ZlCallback = Option<unsafe extern "C" fn(result: *const ZlResult, user: *mut c_void)>;

/// What happened without being asked for.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ZlEventKind {
    /// The server pushed `push`. Movement is not reported: read it with `zl_entities`.
    Push = 0,
    /// The connection dropped, and the client is trying to resume. Calls wait meanwhile.
    Disconnected = 1,
    /// The session goes on.
    Resumed = 2,
    /// The session is over. `code` and `message` say why.
    Closed = 3,
    /// Pushes were skipped, since `zl_poll` was not called for long. The world and bag are whole.
    Missed = 4,
}

/// An event.
#[repr(C)]
pub struct ZlEvent {
    /// Which.
    pub kind: ZlEventKind,
    /// An `ErrorCode` of common.proto, or 0.
    pub code: i32,
    /// For people. Never null.
    pub message: *const c_char,
    /// For `ZL_EVENT_KIND_PUSH`.
    pub push: ZlMessage,
}

/// Called for each event.
pub type ZlEventCallback = Option<unsafe extern "C" fn(event: *const ZlEvent, user: *mut c_void)>;

/// A stack in the bag, or a worn item.
#[repr(C)]
pub struct ZlItem {
    /// Permanent, and never reused.
    pub item_instance_id: u64,
    /// Its row of items.csv.
    pub template_id: u32,
    /// At least 1.
    pub quantity: u32,
    /// In the bag from 0, and for a worn item an `EquipmentSlot`.
    pub slot: u32,
    /// 0 also if it has none.
    pub durability: u32,
    /// From 0.
    pub upgrade_level: u32,
    /// It cannot be traded or dropped.
    pub bound: bool,
    /// Zeros. Later versions add fields here, so that the size never changes.
    pub reserved: [u32; 8],
}

/// Something in view, where it is to be drawn: the player predicted, and the others smoothed.
#[repr(C)]
pub struct ZlEntity {
    /// Valid in this zone.
    pub entity_id: u32,
    /// An `EntityKind` of world.proto.
    pub kind: i32,
    /// In tiles, to the right.
    pub x: f32,
    /// In tiles, downwards.
    pub y: f32,
    /// In radians: 0 is along +x.
    pub heading: f32,
    /// 0 is dead, if it has a maximum.
    pub health: u32,
    /// 0 for a thing.
    pub max_health: u32,
    /// Whether to play a walk.
    pub is_moving: bool,
    /// An NPC that players can fight.
    pub is_hostile: bool,
    /// UTF-8, cut to fit.
    pub name: [c_char; 96],
    /// On a level, its height in metres. Otherwise 0.
    pub z: f32,
    /// Zeros. Later versions add fields here, so that the size never changes.
    pub reserved: [u32; 7],
}

/// The player, and where it is.
#[repr(C)]
pub struct ZlPlayer {
    /// Its own entry in `zl_entities`.
    pub entity_id: u32,
    /// Changes whenever every entity is to be forgotten, as on entering a zone.
    pub visit: u32,
    /// What it carries.
    pub money: u64,
    /// Of the inventory. It rises with each change.
    pub revision: u64,
    /// How many slots the bag has.
    pub capacity: u32,
    /// UTF-8.
    pub zone: [c_char; 96],
    /// Zeros. Later versions add fields here, so that the size never changes.
    pub reserved: [u32; 8],
}
