//! The ways from the lobby into a zone: entering, which may mean queueing, and resuming.

use std::collections::VecDeque;
use std::time::Duration;

use tokio::time::sleep;
use zoneline_model::{ErrorCode, Refusal};
use zoneline_proto::{CEnterGameReq, CResumeReq, Framed, SEnterGameRes, SResumeRes, frame};
use zoneline_sim::Entrance;

use super::{Guest, Lobby};
use crate::net::End;
use crate::process::{Member, Number, Reconnection, Traveller, Verdict, travel};
use crate::server::admission::{admit, census};
use crate::server::check_in::{CheckedIn, Proof};
use crate::store::Listed;

const QUEUED: Refusal =
    Refusal::fixed(ErrorCode::Queued, "the world is full; you have a place in the queue");
/// Before each look at a token from an address that is past its failed logins.
const SUSPECT_PAUSE: Duration = Duration::from_millis(100);

/// What was carried out or refused, unless the connection ended first.
type Attempt<T = ()> = Result<Result<T, Refusal>, End>;

impl Lobby {
    pub(super) async fn enter(&mut self, guest: Guest, request: CEnterGameReq) -> Attempt {
        use ErrorCode as C;
        let (account, mut number) = (guest.credential.account, None);
        let result = match self.check_in(guest, request, &mut number).await? {
            Ok((checked_in, resume_token)) => {
                let character_id = checked_in.character.id.0;
                let reply = SEnterGameRes {
                    success: true,
                    character_id,
                    resume_token,
                    ..SEnterGameRes::default()
                };
                self.go_to_zone(checked_in, &reply).await
            }
            Err(refusal) => Err(refusal),
        };
        match (result.as_ref().map_err(Refusal::code), number) {
            (Err(C::Busy | C::OutcomeUnknown | C::ZoneFull | C::ZoneUnavailable), Some(number)) => {
                self.place = Some(self.accounts.services.login_queue.put_back(account, number));
            }
            // No room is kept for one who could not use it.
            (Err(C::BadCredentials | C::Banned | C::ClientTooOld | C::Maintenance), _) => {
                self.place = None;
            }
            _ => {}
        }
        Ok(result)
    }

    /// Sets `number` if this uses up a turn in the queue. Also returns the resume token.
    async fn check_in(
        &mut self,
        guest: Guest,
        CEnterGameReq { character_name, create, resumable }: CEnterGameReq,
        number: &mut Option<Number>,
    ) -> Attempt<(CheckedIn, String)> {
        let (accounts, _turn) = (self.accounts.clone(), self.turn().await?);
        let services = &*accounts.services;
        // Before the queue, so that nobody waits only to hear that a name is taken.
        let choose = async {
            admit(services, guest.applicant()).await?;
            let Listed { id, account, name, node, .. } =
                accounts.choose_character(&guest.credential, character_name, create).await?;
            let player = Member { id, account, name };
            let verdict = services.login_queue.ask(&player, node.as_deref(), &census(services))?;
            Ok((player, node, verdict))
        };
        match self.unless_gone(choose).await? {
            Ok((player, node, Verdict::Enter(_counted, used))) => {
                (self.place, *number) = (None, used);
                let is_in_the_game = node.is_some() || services.roster.is_present(player.id);
                let checking_in = accounts.check_in(guest.credential, player, node, resumable);
                // A login that evicts and then gives up would be a way out of any fight.
                if is_in_the_game {
                    Ok(checking_in.await)
                } else {
                    self.unless_gone(checking_in).await
                }
            }
            Ok((.., Verdict::Wait(place))) => {
                let place = self.place.insert(place).current()?;
                self.connection.send(0, &place);
                Ok(Err(QUEUED))
            }
            Err(refusal) => Ok(Err(refusal)),
        }
    }

    pub(super) async fn resume(&mut self, request: &CResumeReq) -> Attempt {
        // One turn for all of it, so that a true token waits behind made-up ones only once.
        let (accounts, turn) = (self.accounts.clone(), self.turn().await?);
        let (checked_in, reply) = match self.prove(request).await? {
            Err(refusal) => return Ok(Err(refusal)),
            Ok(Proof::Ticket(id, login)) => (
                self.unless_gone(accounts.check_in_with_ticket(id, login)).await?,
                SResumeRes { character_id: id.0, ..SResumeRes::default() },
            ),
            Ok(Proof::Token(login, token)) => {
                let reconnection = Reconnection {
                    connection: self.connection.detach(),
                    request_id: self.request_id,
                    reply: SResumeRes { character_id: token.character.0, resume_token: token.text },
                };
                let Some(Reconnection { connection, reply, .. }) =
                    accounts.services.roster.reconnect(reconnection, login.epoch).await
                else {
                    return Ok(Ok(()));
                };
                self.connection = connection;
                let checking_in = accounts.check_in_again(request);
                match login.node {
                    Some(_) => (checking_in.await, reply),
                    None => (self.unless_gone(checking_in).await?, reply),
                }
            }
        };
        drop(turn);
        Ok(match checked_in {
            Ok(checked_in) => self.go_to_zone(checked_in, &reply).await,
            Err(refusal) => Err(refusal),
        })
    }

    /// An address that is past its failed logins is slowed, not refused: a neighbour who guesses
    /// must not keep a player from coming back. Call it in the address's turn.
    async fn prove(&mut self, request: &CResumeReq) -> Attempt<Proof> {
        let accounts = self.accounts.clone();
        if self.check_may_log_in().is_err() {
            self.unless_gone(sleep(SUSPECT_PAUSE)).await?;
        }
        let attempt = self.unless_gone(accounts.prove(request)).await;
        let has_failed = match &attempt {
            Ok(proof) => proof.as_ref().is_err_and(|why| why.code() == ErrorCode::ResumeExpired),
            Err(_) => true,
        };
        // Past the limit it runs up no debt, which would keep logins out long after it has stopped.
        if has_failed && self.check_may_log_in().is_ok() {
            self.count_failed_login();
        }
        attempt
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
}
