//! One player in one layer, from its arrival to its departure.
//!
//! A session never touches the simulation: it reads the view, and queues inputs.

mod arrival;
mod link;
mod shared;
mod storage;
mod welcome;

use std::hint::black_box;
use std::mem;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use tokio::time::Instant;
use zoneline_content::Phrase;
use zoneline_model::{Character, EntityId, ErrorCode, Refusal, Transaction};
use zoneline_proto::{
    ArrivalCause, ChatChannel, ClientMessage, SChat, SEndpoints, SParty, STransferRefused,
};
use zoneline_sim::{Entrance, Entry, Input, SocialRequest, View};

use super::line::Line;
use super::ready::{PlayerWaker, ReadyList};
use super::tasks::Finished;
use super::trip::{Cause, Trip};
use crate::net::End;
use crate::process::{
    Answer, Claim, Member, OperatorCommand, Placement, Reconnection, Seat, Services, Traveller,
    seating, social, society, travel,
};
use link::{Link, Received};
use storage::{Storage, TransactionNews};
use welcome::Welcome;

pub(super) use arrival::Arrival;
pub(super) use shared::Shared;

/// A failure on the way to `Transferring` leaves the player playing where it was.
enum Stage {
    Playing,
    /// It plays on while a place in another zone is looked for.
    Seeking(Trip, Answer<(String, Placement)>),
    /// A place is kept in the zone of this name. It is frozen, and goes once it is settled.
    Transferring(Trip, String, Placement),
    /// Likewise, for good.
    LoggingOut(End),
}

pub(super) struct Session {
    id: EntityId,
    stage: Stage,
    link: Link,
    storage: Storage,
    claim: Claim,
    seat: Seat,
    waker: PlayerWaker,
    /// A request whose reply waits for other nodes, or for a read of the database.
    social: Option<(u32, Answer<Vec<u8>>)>,
    /// When it set out for this zone, until it has its first update.
    set_out_at: Option<Instant>,
    /// Its claim has a name that its body has not.
    is_renamed: bool,
    /// It has quit in a fight, and logs out for this reason when that is over, or at this time.
    fights_on: Option<(End, Instant)>,
    welcome: Welcome,
}

impl Session {
    pub(super) fn new(
        id: EntityId,
        arrival: Arrival,
        ready: &Arc<ReadyList>,
        view: View<'_>,
        shared: &mut Shared,
    ) -> Self {
        let Arrival { mut connection, saves, claim, seat, waiting, welcome, set_out_at } = arrival;
        if let Some(welcome) = welcome {
            connection.outbox().extend(welcome);
            tracing::debug!(character = claim.member().name, "entered the game");
        }
        let waker = PlayerWaker::new(ready, id);
        claim.wake_with(waker.waker());
        waker.wake();
        let mut link =
            Link::new(connection, waiting, entry(id, view), &shared.settings, shared.now);
        link.share_out(id, &mut shared.threads, waker.waker());
        let storage = Storage::new(saves, shared.now);
        let parties = shared.services.roster.parties();
        let welcome = Welcome::on_arrival(seat.zone.owner, view.character(id).id, &parties);
        Self {
            id,
            stage: Stage::Playing,
            link,
            storage,
            claim,
            seat,
            waker,
            social: None,
            set_out_at,
            is_renamed: false,
            fights_on: None,
            welcome,
        }
    }

    pub(super) fn member(&self) -> Member {
        self.claim.member()
    }

    /// Asks for a turn.
    pub(super) fn wake(&self) {
        self.waker.wake();
    }

    /// Reads what its turn or the tick will, as `Line::warm` does.
    pub(super) fn warm(&self, now: Instant) {
        self.link.warm();
        let flags =
            (self.waker.is_woken(), self.claim.is_evicted(), self.storage.has_deadline_by(now));
        black_box((flags, self.set_out_at.is_some(), self.social.is_some()));
    }

    pub(super) fn warm_for_writing(&self) {
        self.link.warm();
    }

    /// If the layer's own thread serves its socket.
    pub(super) fn line(&mut self) -> Option<&mut Line> {
        self.link.line()
    }

    pub(super) fn send_frames(&mut self, frames: &[u8]) {
        self.link.send_frames(frames);
    }

    // The steps of a turn, in their order.

    /// Follows up on all that may have woken it.
    pub(super) fn begin_turn(&mut self, is_stopping: bool, view: View<'_>, shared: &mut Shared) {
        self.waker.acknowledge();
        let is_free_to_go =
            |(_, due): &mut (_, _)| *due <= shared.now || !view.is_fighting(self.id);
        if let Some(why) = self.claim.eviction().or(is_stopping.then_some(Refusal::SHUTTING_DOWN)) {
            self.log_out(why.into(), shared);
        } else if let Some((end, _)) = self.fights_on.take_if(is_free_to_go) {
            self.log_out(end, shared);
        } else if self.fights_on.is_none() && self.link.is_idle(shared.now) {
            self.quit(Refusal::IDLE.into(), view, shared);
        }
        self.collect_post(shared);
        self.mind_the_welcome(view, shared);
        self.follow_search(shared);
        self.follow_social(shared);
        self.follow_transaction(shared);
    }

    /// Only when no reply is owed to the old connection: on the new one it would answer nothing.
    pub(super) fn hang_up_for_reconnection(
        &mut self,
        view: View<'_>,
        shared: &mut Shared,
    ) -> Option<(Reconnection, Vec<u8>)> {
        let (epoch, parcel) = self.is_free(view).then(|| self.claim.take_reconnection())??;
        let reconnection = (epoch == self.storage.epoch() && self.storage.is_resumable())
            .then(|| parcel.open())??;
        let missed = self.link.missed();
        self.hang_up(Refusal::LOGGED_IN_ELSEWHERE.into(), shared);
        Some((reconnection, missed))
    }

    pub(super) fn reconnect(
        &mut self,
        Reconnection { mut connection, request_id, reply }: Reconnection,
        shared: &mut Shared,
    ) {
        connection.send(request_id, &reply);
        self.fights_on = None;
        self.link.reconnect(connection);
        self.link.share_out(self.id, &mut shared.threads, self.waker.waker());
        self.link.expect_input_by(shared.now + shared.settings.limits.idle());
        shared.inputs.push_back(Input::Reconnected(self.id));
    }

    /// Tells a new connection what the game does not know: the party, its mail, where else to
    /// resume, and the frames that it has missed.
    pub(super) fn brief(&mut self, missed: &[u8], is_login: bool, shared: &mut Shared) {
        shared.spawn(society::greet(shared.services.clone(), self.claim.member(), is_login));
        let party = self.look_up_party(shared);
        if !party.members.is_empty() {
            self.link.send(0, &party);
        }
        self.tell_of_endpoints(&shared.services);
        self.send_frames(missed);
    }

    pub(super) fn follow_saves(&mut self, view: View<'_>, shared: &mut Shared) {
        self.storage.save_if_due(
            self.id,
            view,
            &shared.services.store,
            &shared.settings,
            shared.now,
        );
        if let Err(fenced) = self.storage.poll_save(&mut self.waker.context(), shared.now) {
            self.log_out(fenced.into(), shared);
        }
    }

    /// Returns whether there may be more.
    pub(super) fn next_request(&mut self, view: View<'_>, shared: &mut Shared) -> bool {
        let received = match self.is_free(view).then(|| self.link.next_waiting()).flatten() {
            Some(waiting) => waiting,
            None if matches!(self.stage, Stage::LoggingOut(_)) => Received::Nothing,
            None => self
                .link
                .read(&mut self.waker.context(), || shared.now + shared.settings.limits.idle()),
        };
        match received {
            Received::Nothing => return false,
            Received::Absorbed => {}
            Received::Request(request_id, message) => {
                if matches!(message, ClientMessage::LagEchoInput(_)) {
                    shared.inputs.extend(
                        self.link
                            .lag_ceiling_ms()
                            .map(|ms| Input::LagCeiling { player: self.id, ms }),
                    );
                }
                shared.inputs.push_back(Input::Message { player: self.id, request_id, message })
            }
            Received::Ended(end) => {
                self.lose_connection(end, view, shared);
                return false;
            }
        }
        true
    }

    /// Writes the replies. A player with somewhere to go leaves once nothing of its own is in flight.
    pub(super) fn end_turn(&mut self, view: View<'_>, shared: &mut Shared) {
        if let Err(end) = self.link.flush(&mut self.waker.context()) {
            self.lose_connection(end, view, shared);
        }
        match self.stage {
            Stage::Playing if self.is_renamed && view.is_settled(self.id) => {
                self.enter_anew(shared)
            }
            Stage::Playing | Stage::Seeking(..) => {}
            _ if self.social.is_some() => {}
            Stage::LoggingOut(_) if view.is_settled(self.id) => {
                shared.inputs.push_back(Input::LogOut(self.id))
            }
            _ if view.is_settled(self.id) => shared.inputs.push_back(Input::Leave(self.id)),
            // The transaction that the transfer waits for is overdue.
            Stage::Transferring(..) if view.is_ready(self.id) => {
                if let Stage::Transferring(trip, ..) = mem::replace(&mut self.stage, Stage::Playing)
                {
                    shared.inputs.push_back(Input::Thaw(self.id));
                    self.refuse_transfer(trip.cause, Refusal::BUSY);
                }
            }
            Stage::Transferring(..) | Stage::LoggingOut(_) => {}
        }
    }

    // The steps of a tick.

    pub(super) fn note_tick(&mut self, shared: &Shared) {
        self.link.note_tick();
        if let Some(set_out) = self.set_out_at.take() {
            shared.services.metrics.handoff_seconds.observe(set_out.elapsed().as_secs_f64());
            // Its first view does not queue behind everyone else's news.
            self.wake();
        }
        let is_to_go = self.fights_on.is_some() || self.welcome.is_over(shared.now);
        if is_to_go || self.link.is_idle(shared.now) || self.storage.has_deadline_by(shared.now) {
            self.wake();
        }
    }

    pub(super) fn write(&mut self) {
        // The player's turn meets the same error, and acts on it.
        if self.link.flush(&mut self.waker.context()).is_err() {
            self.wake();
        }
    }

    // What the simulation's outputs ask for.

    pub(super) fn reset_view(&mut self, view: View<'_>) {
        self.link.reset_view(entry(self.id, view));
    }

    pub(super) fn sign(&mut self, transaction: &mut Transaction) {
        self.storage.sign(transaction);
    }

    pub(super) fn submit(&mut self, transaction: Transaction, shared: &mut Shared) {
        if let Err(busy) = self.storage.submit(transaction, &shared.services.store, shared.now) {
            shared.inputs.push_back(Input::Receipt(self.id, busy.into()));
        }
        self.wake();
    }

    pub(super) fn socialize(
        &mut self,
        request_id: u32,
        request: SocialRequest,
        shared: &mut Shared,
    ) {
        let work =
            social::carry_out(shared.services.clone(), self.claim.member(), request_id, request);
        self.social = Some((request_id, Box::pin(work)));
        self.follow_social(shared);
    }

    /// For an end that the client can bring about: its body stays for as long as it is in a fight.
    pub(super) fn quit(&mut self, end: End, view: View<'_>, shared: &mut Shared) {
        let stay = Duration::from_secs_f64(view.content().combat_settings.logout_seconds);
        let waited = self.link.is_dropped().then(|| shared.settings.resume.grace());
        let stay = stay.saturating_sub(waited.unwrap_or_default());
        let is_playing = matches!(self.stage, Stage::Playing | Stage::Seeking(..));
        if stay.is_zero() || !is_playing || !view.is_fighting(self.id) {
            return self.log_out(end, shared);
        }
        if matches!(&end, End::Refused(why) if why.ends_the_session()) {
            self.storage.forbid_resuming(shared.now);
        }
        self.fights_on = Some((end.clone(), shared.now + stay));
        self.hang_up(end, shared);
        self.wake();
    }

    /// The first reason stands.
    pub(super) fn log_out(&mut self, end: End, shared: &mut Shared) {
        if !matches!(self.stage, Stage::LoggingOut(_)) {
            self.claim.leave_the_game();
            self.stage = Stage::LoggingOut(end);
            self.wake();
            shared.inputs.push_back(Input::Freeze(self.id));
        }
    }

    /// Looks for a place in the first of `zones` that has one, unless it is already on its way.
    pub(super) fn begin_transfer(&mut self, zones: Vec<String>, trip: Trip, shared: &mut Shared) {
        if matches!(self.stage, Stage::Playing) {
            let search = seating::place_in_any(
                shared.services.clone(),
                zones,
                self.claim.member(),
                trip.booking.clone(),
            );
            self.stage = Stage::Seeking(trip, Box::pin(search));
            self.follow_search(shared);
        }
    }

    pub(super) fn refuse_transfer(&mut self, cause: Cause, why: Refusal) {
        match cause {
            Cause::Portal(zone) => {
                let (code, message) = why.to_fields();
                self.link.send(0, &STransferRefused { zone, code, message });
                self.wake();
            }
            Cause::Operator(done) => drop(done.send(Err(why))),
            Cause::Server(_) => {}
        }
    }

    /// Sends the player on its way. If a transfer fails from here on, it returns as a new entity.
    pub(super) fn depart(self, mut character: Box<Character>, shared: &mut Shared) {
        if self.is_renamed {
            character.name = self.claim.member().name;
        }
        let Self { stage, link, storage, claim, seat, .. } = self;
        let ((connection, waiting), saves) = (link.into_parts(), storage.into_tracker());
        let traveller = async {
            let (connection, welcome, set_out_at) = (connection.await, None, None);
            Box::new(Traveller {
                connection,
                character,
                saves,
                claim,
                waiting,
                welcome,
                set_out_at,
            })
        };
        let services = shared.services.clone();
        match stage {
            Stage::Transferring(Trip { entrance, cause, asked_at, .. }, zone, placement) => {
                shared.tasks.spawn(async move {
                    let mut traveller = traveller.await;
                    traveller.set_out_at = Some(asked_at);
                    traveller.character.arrival = cause.on_arrival().into();
                    match (
                        travel::go(traveller, &services, &zone, placement, entrance).await,
                        cause,
                    ) {
                        (Some(returned), cause) => {
                            return Finished::PlayerReturned { returned, seat, cause };
                        }
                        (None, Cause::Operator(done)) => drop(done.send(Ok(()))),
                        (None, _) => {}
                    }
                    Finished::Done
                })
            }
            Stage::LoggingOut(end) => shared.tasks.spawn(async move {
                travel::log_out(*traveller.await, end, &services).await;
                Finished::Done
            }),
            Stage::Playing | Stage::Seeking(..) => {
                unreachable!("only a player with somewhere to go departs")
            }
        };
    }

    pub(super) fn tell_of_endpoints(&mut self, services: &Services) {
        if let Some((peers, scheme)) = services.peers().zip(self.link.scheme()) {
            self.link.send(0, &SEndpoints { urls: peers.endpoints(scheme) });
        }
    }

    /// Whether every request that has been started has its reply, and more can be started.
    fn is_free(&self, view: View<'_>) -> bool {
        matches!(self.stage, Stage::Playing | Stage::Seeking(..))
            && self.social.is_none()
            && view.is_ready(self.id)
    }

    /// What other threads have left: chat, a changed bag or party, and operators' commands.
    fn collect_post(&mut self, shared: &mut Shared) {
        let Some(post) = self.claim.take_post() else { return };
        self.send_frames(&post.frames);
        shared.inputs.extend(post.inventory.map(|inventory| Input::Inventory(self.id, inventory)));
        shared.inputs.extend(post.circle.map(|circle| Input::Circle(self.id, circle)));
        if post.party_changed {
            let party = self.look_up_party(shared);
            self.link.send(0, &party);
        }
        for command in post.commands {
            match command {
                OperatorCommand::Kick(why) => self.log_out(why.into(), shared),
                OperatorCommand::Renamed => self.is_renamed = true,
                OperatorCommand::Mute { until_ms } => {
                    shared.inputs.push_back(Input::Mute { player: self.id, until_ms })
                }
                OperatorCommand::Teleport { zone, entrance, done }
                    if matches!(self.stage, Stage::Playing) =>
                {
                    self.begin_transfer(
                        vec![zone],
                        Trip::new(entrance, Cause::Operator(done)),
                        shared,
                    );
                }
                OperatorCommand::Teleport { done, .. } => {
                    let _ = done.send(Err(Refusal::fixed(
                        ErrorCode::Busy,
                        "the player is just leaving the zone",
                    )));
                }
            }
        }
    }

    /// One who has left the party of an instance is warned, and later shown out.
    fn mind_the_welcome(&mut self, view: View<'_>, shared: &mut Shared) {
        if matches!(self.welcome, Welcome::Lasting) {
            return;
        }
        let (character, zone) = (view.character(self.id), view.scene().zone());
        if self.welcome.review(character.id, &shared.services.roster.parties(), zone, shared.now) {
            let language = view.content().languages.get(&character.progress.language);
            let seconds = zone.expel_after.as_secs_f32().ceil() as u32;
            let text = language.phrase(Phrase::LEFT_THE_PARTY, "", seconds, &zone.name);
            let channel = ChatChannel::Announcement.into();
            self.link.send(0, &SChat { channel, from: String::new(), text });
        }
        if matches!(self.stage, Stage::Playing)
            && let Some((zones, entrance)) =
                self.welcome.way_out(view, &shared.services, shared.now)
        {
            self.begin_transfer(
                zones,
                Trip::new(entrance, Cause::Server(ArrivalCause::LeftTheParty)),
                shared,
            );
        }
    }

    /// Clients learn an entity's name only when it appears, so a renamed player comes back as a new one.
    fn enter_anew(&mut self, shared: &mut Shared) {
        let Ok(seat) = self.seat.again() else { return };
        let trip = Trip::new(Entrance::Resume, Cause::Server(ArrivalCause::Unspecified));
        self.stage = Stage::Transferring(trip, seat.zone.name.clone(), Placement::Here(seat));
        self.wake();
        shared.inputs.push_back(Input::Freeze(self.id));
    }

    /// Tells the simulation of the player's party, and returns it.
    fn look_up_party(&self, shared: &mut Shared) -> SParty {
        let (party, members) = shared.services.roster.party(self.claim.member().id).unzip();
        shared.inputs.push_back(Input::Party(self.id, party));
        SParty { members: members.into_iter().flatten().map(|member| member.name).collect() }
    }

    fn follow_search(&mut self, shared: &mut Shared) {
        let Stage::Seeking(_, search) = &mut self.stage else { return };
        let Poll::Ready(found) = search.as_mut().poll(&mut self.waker.context()) else { return };
        let Stage::Seeking(trip, _) = mem::replace(&mut self.stage, Stage::Playing) else { return };
        self.wake();
        match found {
            Ok((zone, placement)) => {
                self.stage = Stage::Transferring(trip, zone, placement);
                shared.inputs.push_back(Input::Freeze(self.id));
            }
            Err(why) => self.refuse_transfer(trip.cause, why),
        }
    }

    fn follow_social(&mut self, shared: &mut Shared) {
        let Some((request_id, work)) = &mut self.social else { return };
        let Poll::Ready(result) = work.as_mut().poll(&mut self.waker.context()) else { return };
        let request_id = *request_id;
        self.social = None;
        // So that the player's own news of the party comes before the reply.
        self.collect_post(shared);
        match result {
            Ok(reply) => self.send_frames(&reply),
            Err(refusal) => self.link.send(request_id, &refusal.to_wire()),
        }
    }

    fn follow_transaction(&mut self, shared: &mut Shared) {
        match self.storage.poll_transaction(&mut self.waker.context(), shared.now) {
            None => {}
            Some(TransactionNews::Overdue) => shared.inputs.push_back(Input::Overdue(self.id)),
            Some(TransactionNews::Ended(mut receipt)) => {
                if let Some(telling) = society::notify(&shared.services, receipt.take_notices()) {
                    shared.spawn(telling);
                }
                // So that the player's own news of its guild comes before the reply.
                self.collect_post(shared);
                let is_fenced = matches!(receipt.inventories.first(), Some(None));
                // A commit that was in doubt may have landed before the fence.
                let is_undone = is_fenced && receipt.verdict.is_err();
                if is_undone && travel::is_displaced(&self.claim, &shared.services) {
                    shared.inputs.push_back(Input::HandBack(self.id));
                }
                shared.inputs.push_back(Input::Receipt(self.id, *receipt));
            }
        }
    }

    /// A player who can resume stays for the grace period. Any other logs out.
    fn lose_connection(&mut self, end: End, view: View<'_>, shared: &mut Shared) {
        let grace = shared.settings.resume.grace();
        let may_stay = self.storage.is_resumable()
            && !matches!(end, End::Refused(_))
            && !matches!(self.stage, Stage::LoggingOut(_));
        if grace.is_zero() || !may_stay {
            return self.quit(end, view, shared);
        }
        tracing::debug!(character = self.claim.member().name, reason = %end, "waiting");
        self.hang_up(end, shared);
        self.link.expect_input_by(shared.now + grace);
    }

    fn hang_up(&mut self, end: End, shared: &mut Shared) {
        let closing = self.link.hang_up(end);
        shared.spawn(closing);
        shared.inputs.push_back(Input::Disconnected(self.id));
    }
}

fn entry(id: EntityId, view: View<'_>) -> Entry {
    Entry { id, visit: view.character(id).visit }
}
