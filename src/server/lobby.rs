//! A connection from its first byte until a zone takes it.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::sync::Arc;

use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};
use zoneline_proto::{
    ClientMessage, Framed, SCharacterCreated, SCharacterList, SDone, SEnterGameRes, SLoginRes,
    SPingRes,
};

use super::accounts::Accounts;
use crate::base::{AccountId, ErrorCode, Refusal};
use crate::game::{Character, Entrance};
use crate::net::{Connection, End};
use crate::store::Listed;
use crate::zone::{Claim, Seat, Traveller, hand_over};

pub(super) struct Lobby {
    connection: Connection,
    accounts: Arc<Accounts>,
    account: Option<AccountId>,
    stopping: watch::Receiver<bool>,
    /// Until the login, nothing moves it: pings cannot hold a place for ever.
    deadline: Instant,
    /// The request in progress, which still needs its reply if the connection is closed.
    request_id: u32,
}

impl Lobby {
    pub(super) fn new(
        connection: Connection,
        accounts: Arc<Accounts>,
        stopping: watch::Receiver<bool>,
    ) -> Self {
        let deadline = Instant::now() + accounts.services.content.settings.limits.idle();
        Self { connection, accounts, account: None, stopping, deadline, request_id: 0 }
    }

    pub(super) async fn run(mut self) {
        loop {
            let (character, claim, seat) = match self.serve_until_check_in().await {
                Ok(checked_in) => checked_in,
                Err(end) => return self.connection.close(end, vec![self.request_id]).await,
            };
            let (connection, entering) = (self.connection, Some(self.request_id));
            let traveller =
                Traveller { connection, character, claim, waiting: VecDeque::new(), entering };
            let Some(returned) = hand_over(Box::new(traveller), seat, Entrance::Resume).await
            else {
                return;
            };
            self.connection = returned.traveller.connection;
            self.refuse_entry(&returned.why);
        }
    }

    async fn serve_until_check_in(&mut self) -> Result<(Character, Claim, Seat), End> {
        use ClientMessage as M;
        let accounts = self.accounts.clone();
        loop {
            let message = self.next_request().await?;
            let Some(account) = self.account else {
                self.serve_stranger(message).await?;
                continue;
            };
            match message {
                M::EnterGameReq(request) => {
                    match self.attend(accounts.check_in(account, request)).await? {
                        Ok(checked_in) => return Ok(checked_in),
                        Err(refusal) => self.refuse_entry(&refusal),
                    }
                }
                M::CharacterListReq(_) => {
                    let listed =
                        self.attend(accounts.services.store.list_characters(account)).await?;
                    self.reply(listed.map(|all| SCharacterList {
                        characters: all.into_iter().map(to_wire).collect(),
                    }));
                }
                M::CharacterCreateReq(request) => {
                    let created = self
                        .attend(accounts.create_character(account, request.character_name))
                        .await?;
                    self.reply(
                        created
                            .map(|created| SCharacterCreated { character: Some(to_wire(created)) }),
                    );
                }
                M::CharacterDeleteReq(request) => {
                    let deleted = self
                        .attend(accounts.delete_character(account, request.character_name))
                        .await?;
                    self.reply(deleted.map(|()| SDone {}));
                }
                M::LoginReq(_) => {
                    self.refuse(&Refusal::fixed(ErrorCode::WrongState, "already logged in"))
                }
                _ => self.refuse(&Refusal::fixed(ErrorCode::WrongState, "enter the game first")),
            }
        }
    }

    async fn serve_stranger(&mut self, message: ClientMessage) -> Result<(), End> {
        let ClientMessage::LoginReq(request) = message else {
            self.refuse(&Refusal::fixed(ErrorCode::WrongState, "log in first"));
            return Ok(());
        };
        let accounts = self.accounts.clone();
        let result = self.attend(accounts.log_in(request)).await?;
        self.account = result.as_ref().ok().copied();
        self.reply(Ok(match result {
            Ok(_) => SLoginRes { success: true, ..SLoginRes::default() },
            Err(refusal) => SLoginRes {
                success: false,
                message: refusal.to_string(),
                code: refusal.code.into(),
            },
        }));
        Ok(())
    }

    /// Sends what is waiting, and answers pings and bad frames itself.
    async fn next_request(&mut self) -> Result<ClientMessage, End> {
        loop {
            // Buffered frames never touch the socket, where tokio would make a flood take turns.
            tokio::task::coop::consume_budget().await;
            if self.account.is_some() {
                self.deadline =
                    Instant::now() + self.accounts.services.content.settings.limits.idle();
            }
            let exchange = async {
                poll_fn(|context| self.connection.poll_flush(context)).await?;
                poll_fn(|context| self.connection.poll_receive(context)).await
            };
            let message;
            (self.request_id, message) = tokio::select! {
                biased;
                _ = self.stopping.wait_for(|&stopping| stopping) => Err(Refusal::SHUTTING_DOWN.into()),
                () = std::future::ready(()), if self.deadline <= Instant::now() => Err(Refusal::IDLE.into()),
                received = timeout_at(self.deadline, exchange) => received.unwrap_or(Err(Refusal::IDLE.into())),
            }?;
            match message {
                Ok(ClientMessage::PingReq(_)) => self.reply(Ok(SPingRes::default())),
                Ok(message) => return Ok(message),
                Err(refusal) => self.refuse(&refusal),
            }
        }
    }

    /// Awaits `work`, and abandons it if the client hangs up or the server stops.
    async fn attend<T>(&mut self, work: impl Future<Output = T>) -> Result<T, End> {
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

    fn refuse_entry(&mut self, refusal: &Refusal) {
        let (message, code) = (refusal.to_string(), refusal.code.into());
        self.reply(Ok(SEnterGameRes { success: false, message, character_id: 0, code }));
    }
}

fn to_wire(listed: Listed) -> zoneline_proto::Character {
    zoneline_proto::Character { character_id: listed.id.0, name: listed.name, zone: listed.zone }
}
