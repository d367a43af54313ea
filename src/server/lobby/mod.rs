//! A connection from its first byte until a zone takes it.

mod entering;

use std::future::{pending, poll_fn};
use std::sync::Arc;

use futures_util::future::OptionFuture;
use tokio::sync::{OwnedSemaphorePermit, watch};
use tokio::time::{Instant, timeout_at};
use zoneline_model::{Custom, ErrorCode, Refusal};
use zoneline_proto::{
    CLoginReq, ClientMessage, Framed, SCharacterCreated, SCharacterList, SDone, SEnterGameRes,
    SLoginQueue, SLoginRes, SPingRes,
};

use super::accounts::{Accounts, Entry};
use super::admission::{Applicant, admit};
use crate::net::{Connection, End, Permit};
use crate::process::Place;
use crate::store::{Credential, Listed};

const TOO_SLOW: Refusal = Refusal::fixed(ErrorCode::Idle, "the login took too long");

/// Who has logged in.
#[derive(Clone)]
struct Guest {
    credential: Credential,
    client_build: u32,
}

impl Guest {
    fn applicant(&self) -> Applicant {
        Applicant { account: self.credential.account, client_build: self.client_build }
    }
}

pub(super) struct Lobby {
    connection: Connection,
    accounts: Arc<Accounts>,
    guest: Option<Guest>,
    /// In the login queue.
    place: Option<Place>,
    stopping: watch::Receiver<bool>,
    /// Until the login, nothing moves it: pings cannot hold a permit for ever.
    deadline: Instant,
    /// The request in progress, which still needs its reply if the connection is closed.
    request_id: u32,
}

impl Lobby {
    pub(super) fn new(
        connection: Connection,
        accounts: Arc<Accounts>,
        stopping: watch::Receiver<bool>,
        deadline: Instant,
    ) -> Self {
        Self { connection, accounts, guest: None, place: None, stopping, deadline, request_id: 0 }
    }

    pub(super) async fn run(mut self) {
        // Once a zone has the connection, a dropped one stands in its place.
        while !self.connection.is_dropped() {
            if let Err(end) = self.serve_next().await {
                self.place = None;
                return self.connection.close(end, vec![self.request_id]).await;
            }
        }
    }

    async fn serve_next(&mut self) -> Result<(), End> {
        use ClientMessage as M;
        let (message, accounts) = (self.next_request().await?, self.accounts.clone());
        match (message, self.guest.clone()) {
            (M::LogoutReq(_), _) => {
                self.reply(Ok(SDone {}));
                return Err(Refusal::LOGGED_OUT.into());
            }
            (M::LoginReq(request), None) => {
                self.connection.takes_packed_blows = request.packed_blows;
                self.log_in(request).await?
            }
            (M::ResumeReq(request), None) => {
                self.connection.takes_packed_blows = request.packed_blows;
                if let Err(refusal) = self.resume(&request).await? {
                    self.refuse(&refusal);
                }
            }
            (_, None) => self.refuse(&Refusal::fixed(ErrorCode::WrongState, "log in first")),
            (M::EnterGameReq(request), Some(guest)) => {
                if let Err(refusal) = self.enter(guest, request).await? {
                    let (message, code) = (refusal.to_string(), refusal.code().into());
                    self.reply(Ok(SEnterGameRes { message, code, ..SEnterGameRes::default() }));
                }
            }
            (M::CharacterListReq(_), Some(Guest { credential, .. })) => {
                let listing = async {
                    let (store, content) = (&accounts.services.store, accounts.services.content());
                    let all = store.list_own_characters(credential).await?;
                    let ids = all.iter().map(|listed| listed.id).collect();
                    let states =
                        store.saved_states(ids, content.custom.public_state.clone()).await?;
                    Ok(std::iter::zip(all, states).map(|(it, state)| to_wire(it, state)).collect())
                };
                let listed = self.attend(listing).await?;
                self.reply(listed.map(|characters| SCharacterList { characters }));
            }
            (M::CharacterCreateReq(request), Some(Guest { credential, .. })) => {
                let name = request.character_name;
                self.create(&credential, name, Vec::new()).await?
            }
            (M::CharacterDesignReq(request), Some(Guest { credential, .. })) => {
                self.create(&credential, request.character_name, request.payload).await?
            }
            (M::CharacterDeleteReq(request), Some(Guest { credential, .. })) => {
                let name = request.character_name;
                let deleted = self.attend(accounts.delete_character(&credential, name)).await?;
                self.reply(deleted.map(|()| SDone {}));
            }
            (M::LoginReq(_) | M::ResumeReq(_), _) => {
                self.refuse(&Refusal::fixed(ErrorCode::WrongState, "already logged in"))
            }
            _ => self.refuse(&Refusal::fixed(ErrorCode::WrongState, "enter the game first")),
        }
        Ok(())
    }

    async fn create(
        &mut self,
        owner: &Credential,
        name: String,
        payload: Vec<u8>,
    ) -> Result<(), End> {
        let accounts = self.accounts.clone();
        let creation = async {
            let (new, state) = accounts.create_character(owner, name, payload).await?;
            Ok(SCharacterCreated { character: Some(to_wire(new, state)) })
        };
        let created = self.attend(creation).await?;
        self.reply(created);
        Ok(())
    }

    async fn log_in(&mut self, request: CLoginReq) -> Result<(), End> {
        use ErrorCode::{Busy, ClientTooOld, RateLimited};
        let (accounts, client_build) = (self.accounts.clone(), request.client_build);
        let attempt = match self.check_may_log_in() {
            Ok(()) => self.attend(accounts.log_in(request)).await,
            Err(refusal) => Ok(Err(refusal)),
        };
        // A registration is as much work as a guess, and so may be an attempt that is given up.
        let is_free = match &attempt {
            Ok(Ok(entry)) => !entry.is_registration,
            Ok(Err(refusal)) => matches!(refusal.code(), Busy | ClientTooOld | RateLimited),
            Err(_) => false,
        };
        if !is_free {
            self.count_failed_login();
        }
        let admitted = async |entry: Result<Entry, Refusal>| {
            let guest = Guest { credential: entry?.credential, client_build };
            admit(&accounts.services, guest.applicant()).await.map(|()| guest)
        };
        let result = self.unless_gone(admitted(attempt?)).await?;
        self.guest = result.as_ref().ok().cloned();
        self.reply(Ok(match result {
            Ok(_) => SLoginRes { success: true, ..SLoginRes::default() },
            Err(refusal) => SLoginRes {
                success: false,
                message: refusal.to_string(),
                code: refusal.code().into(),
            },
        }));
        Ok(())
    }

    fn check_may_log_in(&self) -> Result<(), Refusal> {
        let limits = &self.accounts.services.settings().limits;
        self.connection.permit.iter().try_for_each(|permit| permit.check_may_log_in(limits))
    }

    fn count_failed_login(&self) {
        let limits = &self.accounts.services.settings().limits;
        self.connection.permit.iter().for_each(|permit| permit.count_failed_login(limits));
    }

    /// Answers pings and bad frames itself.
    async fn next_request(&mut self) -> Result<ClientMessage, End> {
        loop {
            // Buffered frames never touch the socket, where tokio would make a flood take turns.
            tokio::task::coop::consume_budget().await;
            if self.guest.is_some() {
                self.deadline = Instant::now() + self.accounts.services.settings().limits.idle();
            }
            let Some(request) = self.next_frame().await? else { continue };
            match request {
                Ok(ClientMessage::PingReq(_)) => self.reply(Ok(SPingRes::default())),
                Ok(message) => return Ok(message),
                Err(refusal) => self.refuse(&refusal),
            }
        }
    }

    /// Meanwhile sends what is waiting, and each new place in the queue. `None` is a heartbeat.
    async fn next_frame(&mut self) -> Result<Option<Result<ClientMessage, Refusal>>, End> {
        loop {
            let late = End::from(if self.guest.is_some() { Refusal::IDLE } else { TOO_SLOW });
            let exchange = async {
                poll_fn(|context| self.connection.poll_flush(context)).await?;
                poll_fn(|context| self.connection.poll_hear(context)).await
            };
            let place = tokio::select! {
                biased;
                _ = self.stopping.wait_for(|&stopping| stopping) => return Err(Refusal::SHUTTING_DOWN.into()),
                () = std::future::ready(()), if self.deadline <= Instant::now() => return Err(late),
                place = next_place(&mut self.place) => place?,
                received = timeout_at(self.deadline, exchange) => {
                    return Ok(received.unwrap_or(Err(late))?.map(|(request_id, message)| {
                        self.request_id = request_id;
                        message
                    }));
                }
            };
            self.connection.send(0, &place);
        }
    }

    /// Awaits `work` in the address's turn.
    async fn attend<T>(&mut self, work: impl Future<Output = T>) -> Result<T, End> {
        let _turn = self.turn().await?;
        self.unless_gone(work).await
    }

    /// The turn lasts until the result is dropped.
    async fn turn(&mut self) -> Result<Option<OwnedSemaphorePermit>, End> {
        let turn = OptionFuture::from(self.connection.permit.as_ref().map(Permit::turn));
        Ok(self.unless_gone(turn).await?.flatten())
    }

    /// Abandons `work` if the client hangs up or the server stops.
    async fn unless_gone<T>(&mut self, work: impl Future<Output = T>) -> Result<T, End> {
        tokio::select! {
            biased;
            _ = self.stopping.wait_for(|&stopping| stopping) => Err(Refusal::SHUTTING_DOWN.into()),
            end = self.connection.hung_up() => Err(end),
            result = work => Ok(result),
        }
    }

    fn reply(&mut self, result: Result<impl Framed, Refusal>) {
        match result {
            Ok(reply) => self.connection.send(std::mem::take(&mut self.request_id), &reply),
            Err(refusal) => self.refuse(&refusal),
        }
    }

    fn refuse(&mut self, refusal: &Refusal) {
        self.connection.send(std::mem::take(&mut self.request_id), &refusal.to_wire());
    }
}

async fn next_place(place: &mut Option<Place>) -> Result<SLoginQueue, Refusal> {
    match place {
        Some(place) => place.changed().await,
        None => pending().await,
    }
}

fn to_wire(Listed { id, name, zone, .. }: Listed, custom: Custom) -> zoneline_proto::Character {
    zoneline_proto::Character { character_id: id.0, name, zone, custom }
}
