//! A connection from its first byte until a zone takes it.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::sync::Arc;

use futures_util::future::OptionFuture;
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};
use zoneline_model::{AccountId, ErrorCode, Refusal};
use zoneline_proto::{
    CEnterGameReq, CLoginReq, CResumeReq, ClientMessage, Framed, SCharacterCreated, SCharacterList,
    SDone, SEnterGameRes, SLoginRes, SPingRes, SResumeRes, frame,
};
use zoneline_sim::Entrance;

use super::accounts::Accounts;
use super::check_in::CheckedIn;
use crate::net::{Connection, End, Permit};
use crate::process::{Reconnection, Traveller, travel};
use crate::store::Listed;

const TOO_SLOW: Refusal = Refusal::fixed(ErrorCode::Idle, "the login took too long");

/// A request that was carried out or refused, unless the connection ended first.
type Attempt = Result<Result<(), Refusal>, End>;

pub(super) struct Lobby {
    connection: Connection,
    accounts: Arc<Accounts>,
    account: Option<AccountId>,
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
        Self { connection, accounts, account: None, stopping, deadline, request_id: 0 }
    }

    pub(super) async fn run(mut self) {
        // Once a zone has the connection, a dropped one stands in its place.
        while !self.connection.is_dropped() {
            if let Err(end) = self.serve_next().await {
                return self.connection.close(end, vec![self.request_id]).await;
            }
        }
    }

    async fn serve_next(&mut self) -> Result<(), End> {
        use ClientMessage as M;
        let (message, accounts) = (self.next_request().await?, self.accounts.clone());
        match (message, self.account) {
            (M::LogoutReq(_), _) => {
                self.reply(Ok(SDone {}));
                return Err(Refusal::LOGGED_OUT.into());
            }
            (M::LoginReq(request), None) => self.log_in(request).await?,
            (M::ResumeReq(request), None) => {
                if let Err(refusal) = self.resume(&request).await? {
                    self.refuse(&refusal);
                }
            }
            (_, None) => self.refuse(&Refusal::fixed(ErrorCode::WrongState, "log in first")),
            (M::EnterGameReq(request), Some(account)) => {
                if let Err(refusal) = self.enter(account, request).await? {
                    let (message, code) = (refusal.to_string(), refusal.code().into());
                    self.reply(Ok(SEnterGameRes { message, code, ..SEnterGameRes::default() }));
                }
            }
            (M::CharacterListReq(_), Some(account)) => {
                let listed = self.attend(accounts.services.store.list_characters(account)).await?;
                self.reply(listed.map(|all| SCharacterList {
                    characters: all.into_iter().map(to_wire).collect(),
                }));
            }
            (M::CharacterCreateReq(request), Some(account)) => {
                let name = request.character_name;
                let created = self.attend(accounts.create_character(account, name)).await?;
                self.reply(created.map(|new| SCharacterCreated { character: Some(to_wire(new)) }));
            }
            (M::CharacterDeleteReq(request), Some(account)) => {
                let name = request.character_name;
                let deleted = self.attend(accounts.delete_character(account, name)).await?;
                self.reply(deleted.map(|()| SDone {}));
            }
            (M::LoginReq(_) | M::ResumeReq(_), _) => {
                self.refuse(&Refusal::fixed(ErrorCode::WrongState, "already logged in"))
            }
            _ => self.refuse(&Refusal::fixed(ErrorCode::WrongState, "enter the game first")),
        }
        Ok(())
    }

    async fn enter(&mut self, account: AccountId, request: CEnterGameReq) -> Attempt {
        let accounts = self.accounts.clone();
        let (checked_in, resume_token) =
            match self.attend(accounts.check_in(account, request)).await? {
                Ok(checked_in) => checked_in,
                Err(refusal) => return Ok(Err(refusal)),
            };
        let character_id = checked_in.character.id.0;
        let reply =
            SEnterGameRes { success: true, character_id, resume_token, ..SEnterGameRes::default() };
        Ok(self.go_to_zone(checked_in, &reply).await)
    }

    /// No limit on failures applies: a token cannot be guessed, and a neighbour who guesses
    /// passwords must not keep a player from coming back.
    async fn resume(&mut self, request: &CResumeReq) -> Attempt {
        let accounts = self.accounts.clone();
        match self.attend(accounts.check_in_with_ticket(request)).await? {
            Ok(Some(checked_in)) => {
                let reply =
                    SResumeRes { character_id: checked_in.character.id.0, ..SResumeRes::default() };
                return Ok(self.go_to_zone(checked_in, &reply).await);
            }
            Ok(None) => {}
            Err(refusal) => return Ok(Err(refusal)),
        }
        let (login, token) = match self.attend(accounts.renew(request)).await? {
            Ok(renewed) => renewed,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let reply = SResumeRes { character_id: token.character.0, resume_token: token.text };
        let reconnection = Reconnection {
            connection: self.connection.detach(),
            request_id: self.request_id,
            reply,
        };
        let Some(Reconnection { connection, reply, .. }) =
            accounts.services.roster.reconnect(reconnection, login.epoch).await
        else {
            return Ok(Ok(()));
        };
        self.connection = connection;
        Ok(match self.attend(accounts.check_in_again(request)).await? {
            Ok(checked_in) => self.go_to_zone(checked_in, &reply).await,
            Err(refusal) => Err(refusal),
        })
    }

    async fn go_to_zone(
        &mut self,
        checked_in: CheckedIn,
        reply: &impl Framed,
    ) -> Result<(), Refusal> {
        let CheckedIn { character, saves, claim, zone, placement } = checked_in;
        let traveller = Traveller {
            connection: self.connection.detach(),
            character: Box::new(character),
            saves,
            claim,
            waiting: VecDeque::new(),
            welcome: Some(frame::to_bytes(self.request_id, reply)),
            set_out_at: None,
        };
        let going = travel::go(
            Box::new(traveller),
            &self.accounts.services,
            &zone,
            placement,
            Entrance::Resume,
        );
        let Some(returned) = going.await else {
            return Ok(());
        };
        self.connection = returned.traveller.connection;
        Err(returned.why)
    }

    async fn log_in(&mut self, request: CLoginReq) -> Result<(), End> {
        let accounts = self.accounts.clone();
        let attempt = match self.check_may_log_in() {
            Ok(()) => self.attend(accounts.log_in(request)).await,
            Err(refusal) => Ok(Err(refusal)),
        };
        // A registration is as much work as a guess, and so may be an attempt that is given up.
        let is_free = match &attempt {
            Ok(Ok(entry)) => !entry.is_registration,
            Ok(Err(refusal)) => matches!(refusal.code(), ErrorCode::Busy | ErrorCode::RateLimited),
            Err(_) => false,
        };
        if !is_free {
            self.count_failed_login();
        }
        let result = attempt?;
        self.account = result.as_ref().ok().map(|entry| entry.account);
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

    /// Sends what is waiting, and answers pings and bad frames itself.
    async fn next_request(&mut self) -> Result<ClientMessage, End> {
        loop {
            // Buffered frames never touch the socket, where tokio would make a flood take turns.
            tokio::task::coop::consume_budget().await;
            if self.account.is_some() {
                self.deadline = Instant::now() + self.accounts.services.settings().limits.idle();
            }
            let late = End::from(if self.account.is_some() { Refusal::IDLE } else { TOO_SLOW });
            let exchange = async {
                poll_fn(|context| self.connection.poll_flush(context)).await?;
                poll_fn(|context| self.connection.poll_receive(context)).await
            };
            let message;
            (self.request_id, message) = tokio::select! {
                biased;
                _ = self.stopping.wait_for(|&stopping| stopping) => Err(Refusal::SHUTTING_DOWN.into()),
                () = std::future::ready(()), if self.deadline <= Instant::now() => Err(late),
                received = timeout_at(self.deadline, exchange) => received.unwrap_or(Err(late)),
            }?;
            match message {
                Ok(ClientMessage::PingReq(_)) => self.reply(Ok(SPingRes::default())),
                Ok(message) => return Ok(message),
                Err(refusal) => self.refuse(&refusal),
            }
        }
    }

    /// Awaits `work` in the address's turn, and abandons it if the client hangs up or the server stops.
    async fn attend<T>(&mut self, work: impl Future<Output = T>) -> Result<T, End> {
        let turn = OptionFuture::from(self.connection.permit.as_ref().map(Permit::turn));
        let work = async {
            let _turn = turn.await;
            work.await
        };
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

fn to_wire(listed: Listed) -> zoneline_proto::Character {
    zoneline_proto::Character { character_id: listed.id.0, name: listed.name, zone: listed.zone }
}
