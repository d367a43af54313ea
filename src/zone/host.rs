//! Stands between a simulation and its players' sessions. `pump` feeds the inputs and carries
//! out the outputs. Only `admit` applies one itself, since a session needs the newcomer's id.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::Instant;
use zoneline_content::ZoneTemplate;
use zoneline_model::{EntityId, EntityMap, Refusal};
use zoneline_proto::ArrivalCause;
use zoneline_sim::{Entrance, Input, Moment, Opening, Output, View};

use super::outside::OutsideWork;
use super::pace::{FRAMES_A_TURN, WARM_GROUP};
use super::ready::{PlayerWaker, ReadyList};
use super::searches::PathSearches;
use super::session::{Arrival, Session, Shared};
use super::sockets::SocketThreads;
use super::tasks::Finished;
use super::trip::{Cause, Trip};
use super::updates::Updates;
use crate::clock::{now_ms, steady_ms};
use crate::journal::RecordedSimulation;
use crate::process::{
    Booking, LayerHandle, LayerMetrics, Mail, MapSnapshot, Phase, Returned, Seat, Services,
    Traveller, seating, travel,
};
use crate::settings::Config;
use crate::store::support::reports::{Channel, ChatLine};

/// How soon those for whom there was no room elsewhere try again.
const EVACUATION_RETRY: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Course {
    Open,
    /// Its players move elsewhere. Those who find no room try again at `retry_at`.
    Closing {
        retry_at: Instant,
    },
    /// Its players are saved and disconnected.
    Stopping,
}

pub(super) struct LayerHost {
    handle: Arc<LayerHandle>,
    course: Course,
    simulation: RecordedSimulation,
    sessions: EntityMap<Box<Session>>,
    /// What sessions work with in their turns.
    shared: Shared,
    ready: Arc<ReadyList>,
    /// By which the further threads wake this one.
    own_waker: PlayerWaker,
    /// The player whose turn it is, and whose frames will be flushed without a wake.
    serving: Option<EntityId>,
    outside: OutsideWork,
    searches: PathSearches,
    updates: Updates,
    metrics: LayerMetrics,
}

impl LayerHost {
    /// `None` if the world has no such zone.
    pub(super) fn open(
        services: Arc<Services>,
        handle: Arc<LayerHandle>,
        opening: Opening,
    ) -> Option<Self> {
        let Config { settings, content } = services.config();
        let ready = Arc::new(ReadyList::new(std::thread::current()));
        let own_waker = PlayerWaker::for_nobody(&ready);
        let threads = SocketThreads::new(&handle, own_waker.waker().clone());
        let mut host = Self {
            course: Course::Open,
            simulation: RecordedSimulation::open(
                opening,
                content,
                &services.setup.0,
                services.journal.as_ref(),
            )?,
            sessions: EntityMap::default(),
            ready,
            own_waker,
            serving: None,
            outside: OutsideWork::default(),
            searches: PathSearches::default(),
            updates: Updates::new(services.shouts.subscribe()),
            metrics: services.metrics.of_layer(&handle.name, handle.readings.clone()),
            shared: Shared {
                services,
                settings,
                now: Instant::now(),
                inputs: VecDeque::new(),
                tasks: JoinSet::new(),
                threads,
            },
            handle,
        };
        host.shared.threads.set_count(host.template().threads);
        host.wake();
        host.feed(Input::Start);
        Some(host)
    }

    pub(super) fn handle(&self) -> Arc<LayerHandle> {
        self.handle.clone()
    }

    pub(super) fn ready_list(&self) -> Arc<ReadyList> {
        self.ready.clone()
    }

    pub(super) fn template(&self) -> &ZoneTemplate {
        self.simulation.view().scene().zone()
    }

    pub(super) fn course(&self) -> Course {
        self.course
    }

    pub(super) fn is_empty(&self) -> bool {
        self.sessions.is_empty()
    }

    /// When it needs a tick though it is empty, if it does.
    pub(super) fn alarm(&self) -> Option<Instant> {
        let wait_ms = (self.is_empty() && self.course == Course::Open)
            .then(|| self.simulation.view().alarm())??;
        Some(self.shared.now + Duration::from_millis(wait_ms))
    }

    /// Whether this thread has some of the last tick's updates still to write.
    pub(super) fn is_writing(&self) -> bool {
        self.updates.is_writing()
    }

    /// Whether any thread has.
    pub(super) fn is_in_a_tick(&self) -> bool {
        self.updates.is_in_a_tick()
    }

    pub(super) fn nudge_threads(&self) {
        self.shared.threads.nudge();
    }

    pub(super) fn tasks(&mut self) -> &mut JoinSet<Finished> {
        &mut self.shared.tasks
    }

    /// Reads the clocks, after a wait.
    pub(super) fn wake(&mut self) -> Instant {
        let now = Moment { unix_ms: now_ms(), steady_ms: steady_ms() };
        self.shared.now = Instant::now();
        self.metrics.wake(self.shared.now, now.steady_ms);
        if now.unix_ms != self.simulation.view().unix_ms() {
            self.feed(Input::Time(now));
        }
        self.shared.now
    }

    /// Call before a wait.
    pub(super) fn rest(&mut self) {
        if self.is_empty() {
            // No tick will come to do it.
            self.simulation.flush();
        }
        self.metrics.rest();
    }

    pub(super) fn stop(&mut self) {
        self.course = Course::Stopping;
        self.sessions.iter().for_each(|(_, session)| session.wake());
    }

    /// Takes an empty layer off the list, unless something is still on its way.
    pub(super) fn retire(&self) -> bool {
        self.shared.tasks.len() == self.outside.running()
            && self.shared.services.layers.retire(&self.handle)
    }

    pub(super) fn read_mail(&mut self, mail: Mail) {
        match mail {
            _ if self.course == Course::Stopping => {}
            Mail::Player(parcel, seat, entrance) => {
                let Some(traveller) = parcel.open() else { return };
                // Only one who has been in a zone has had a visit, on this node or another.
                self.metrics.transfers.inc_by((traveller.character.visit > 0).into());
                self.admit(*traveller, seat, entrance);
            }
            Mail::Npc(parcel, entrance) => parcel
                .open()
                .into_iter()
                .for_each(|migrant| self.feed(Input::NpcArrives(migrant, entrance))),
            Mail::Reload(_done) => {
                let Config { settings, content } = self.shared.services.config();
                self.shared.settings = settings;
                self.feed(Input::Reload(content));
                self.shared.threads.set_count(self.template().threads);
            }
            Mail::Map(answer) => drop(answer.send(MapSnapshot::of(self.simulation.view()))),
            Mail::EndpointsChanged => {
                let services = &self.shared.services;
                self.sessions
                    .iter_mut()
                    .for_each(|(_, session)| session.tell_of_endpoints(services));
            }
            Mail::Published => self
                .handle
                .take_publications()
                .into_iter()
                .for_each(|it| self.feed(Input::Published(it))),
            Mail::Close => self.evacuate(),
            #[cfg(test)]
            Mail::Run(action) => action(),
        }
    }

    pub(super) fn finish(&mut self, task: Finished) {
        match task {
            Finished::Done => {}
            Finished::PlayerReturned { returned: Returned { mut traveller, why }, seat, cause } => {
                traveller.character.arrival = ArrivalCause::Unspecified.into();
                let id = self.admit(*traveller, seat, Entrance::Resume);
                self.sessions[id].refuse_transfer(cause, why);
            }
            Finished::NpcReturned(migrant) => {
                self.feed(Input::NpcArrives(migrant, Entrance::Resume))
            }
            Finished::Answered(number, answer) => {
                self.outside.note_answer();
                // A layer that stops must not be kept by scripts that ask on and on.
                if self.course != Course::Stopping || !self.is_empty() {
                    self.shared.inputs.push_back(Input::Answer(number, answer));
                }
                self.pump();
            }
            Finished::Sent => {
                self.outside.note_sent();
                self.pump();
            }
            Finished::Searched(search, waypoints) => {
                self.searches.finish(
                    search,
                    self.simulation.view().scene().zone(),
                    &mut self.shared.tasks,
                );
                self.feed(Input::Path(search, waypoints));
            }
        }
    }

    pub(super) fn serve_all(&mut self, players: &[EntityId]) {
        for group in players.chunks(WARM_GROUP) {
            let scene = self.simulation.view().scene();
            for (session, body) in
                group.iter().filter_map(|&id| self.sessions.get(id).zip(scene.get(id)))
            {
                session.warm(self.shared.now);
                std::hint::black_box((body.position(), body.input_sequence()));
            }
            for &id in group {
                self.serving = Some(id);
                self.serve(id);
            }
        }
        self.serving = None;
        self.metrics.end_phase(Phase::Requests);
    }

    pub(super) fn tick(&mut self) {
        let started = self.metrics.begin_phase(Phase::Simulation);
        self.feed(Input::Tick);
        self.updates.relay_shouts(&mut self.sessions);
        if matches!(self.course, Course::Closing { retry_at } if retry_at <= self.shared.now) {
            self.evacuate();
        }
        self.metrics.end_phase(Phase::Simulation);
        let scene = self.simulation.view().scene();
        self.updates.prepare(
            started,
            scene,
            &mut self.sessions,
            &mut self.shared,
            &mut self.metrics,
        );
    }

    /// Returns whether there were any.
    pub(super) fn write_some_updates(&mut self) -> bool {
        let budget = self.template().tick_budget;
        self.own_waker.acknowledge();
        self.shared.threads.collect(&mut self.metrics.counts);
        self.updates.write_some(budget, &mut self.sessions, &self.shared.threads, &mut self.metrics)
    }

    /// Does all that can be done for a player who was woken.
    fn serve(&mut self, id: EntityId) {
        let is_stopping = self.course == Course::Stopping;
        self.turn(id, |session, view, shared| session.begin_turn(is_stopping, view, shared));
        if let Some(Some((reconnection, missed))) = self.turn(id, Session::hang_up_for_reconnection)
        {
            self.turn(id, |session, _, shared| session.reconnect(reconnection, shared));
            self.turn(id, |session, _, shared| session.brief(&missed, false, shared));
        }
        self.turn(id, Session::follow_saves);
        if (0..FRAMES_A_TURN).all(|_| self.turn(id, Session::next_request) == Some(true)) {
            self.sessions[id].wake();
        }
        self.turn(id, Session::end_turn);
    }

    fn admit(&mut self, traveller: Traveller, seat: Seat, entrance: Entrance) -> EntityId {
        let (mut character, arrival) = Arrival::split(traveller, seat);
        let entrance = arrival.note_visit(&mut character, entrance);
        let roster = &self.shared.services.roster;
        roster.set_place(character.id, &self.handle.name, self.handle.layer);
        let party = roster.party(character.id).map(|(party, _)| party);
        self.simulation.apply(Input::Enter { character, entrance, party });
        let Some(Output::Entered(id)) = self.simulation.poll_output() else {
            unreachable!("the newcomer's id comes first");
        };
        if self.is_empty() {
            self.updates.forget_old_news();
        }
        let is_new_connection = arrival.is_new_connection();
        let session =
            Session::new(id, arrival, &self.ready, self.simulation.view(), &mut self.shared);
        self.sessions.insert(id, Box::new(session));
        self.metrics.players.inc();
        self.pump();
        if is_new_connection {
            self.turn(id, |session, view, shared| {
                session.brief(&[], view.character(id).visit == 1, shared)
            });
        }
        id
    }

    /// Sends everyone to the same zone elsewhere if it goes on, and otherwise to a refuge.
    fn evacuate(&mut self) {
        self.course = Course::Closing { retry_at: self.shared.now + EVACUATION_RETRY };
        let (services, name) = (&self.shared.services, &self.handle.name);
        let (zones, cause) = if services.is_wanted(name) {
            (vec![name.clone()], ArrivalCause::Unspecified)
        } else {
            (seating::refuges_from(services, name), ArrivalCause::ZoneClosed)
        };
        for (_, session) in self.sessions.iter_mut() {
            session.begin_transfer(
                zones.clone(),
                Trip::new(Entrance::Resume, Cause::Server(cause)),
                &mut self.shared,
            );
        }
        self.pump();
    }

    /// Lets a session take one step, and the simulation take the inputs that come of it.
    fn turn<T>(
        &mut self,
        id: EntityId,
        step: impl FnOnce(&mut Session, View<'_>, &mut Shared) -> T,
    ) -> Option<T> {
        let result = step(self.sessions.get_mut(id)?, self.simulation.view(), &mut self.shared);
        if !self.shared.inputs.is_empty() {
            self.pump();
        }
        Some(result)
    }

    fn feed(&mut self, input: Input) {
        self.shared.inputs.push_back(input);
        self.pump();
    }

    /// Leaves no input waiting, and no output.
    fn pump(&mut self) {
        loop {
            while let Some(output) = self.simulation.poll_output() {
                self.carry_out(output);
            }
            let Some(input) = self.shared.inputs.pop_front() else {
                return self.outside.go_on(&self.shared.services, &mut self.shared.tasks);
            };
            self.simulation.apply(input);
        }
    }

    fn carry_out(&mut self, output: Output) {
        let Self { sessions, shared, .. } = self;
        let view = self.simulation.view();
        match output {
            // The rules may address any id.
            Output::Frame(id, bytes) => {
                let Some(session) = sessions.get_mut(id) else { return };
                session.send_frames(&bytes);
                if self.serving != Some(id) {
                    session.wake();
                }
            }
            Output::Broadcast(listeners, bytes) => {
                listeners.into_iter().for_each(|id| sessions[id].send_frames(&bytes))
            }
            Output::Notice(place, notice) => self.updates.notices.add(place, notice),
            Output::Left(id, character) => {
                self.metrics.players.dec();
                if let Some(session) = sessions.remove(id) {
                    session.depart(character, shared);
                }
            }
            Output::ViewReset(id) => sessions[id].reset_view(view),
            Output::Transact(players, mut transaction) => {
                players.iter().for_each(|&id| sessions[id].sign(&mut transaction));
                sessions[players[0]].submit(transaction, shared);
            }
            Output::Unblocked(id) => sessions[id].wake(),
            Output::Kick(id, why) if why == Refusal::LOGGED_OUT => {
                sessions[id].quit(why.into(), view, shared)
            }
            Output::Kick(id, why) => sessions[id].log_out(why.into(), shared),
            Output::Portal { player, zone, entrance, together } => {
                let booking = together
                    .map_or_else(|| Booking::own(view.character(player)), Booking::Together);
                sessions[player].begin_transfer(
                    vec![zone.clone()],
                    Trip { booking, ..Trip::new(entrance, Cause::Portal(zone)) },
                    shared,
                );
            }
            Output::NpcLeaves { migrant, zone, entrance } => {
                let sent = travel::send_npc(&shared.services, migrant, &zone, entrance);
                shared
                    .tasks
                    .spawn(async { sent.await.map_or(Finished::Done, Finished::NpcReturned) });
            }
            Output::FindPath(search) => {
                if !self.searches.begin(search, view.scene().zone(), &mut shared.tasks) {
                    shared.inputs.push_back(Input::Path(search, None));
                }
            }
            Output::Social { player, request_id, request } => {
                sessions[player].socialize(request_id, request, shared)
            }
            Output::Said { player, is_to_zone, text } => {
                let speaker = sessions[player].member();
                let channel = if is_to_zone { Channel::Zone } else { Channel::Nearby };
                shared.services.chat_log.note(
                    speaker.account,
                    Vec::new(),
                    ChatLine::new(&speaker, channel, text),
                );
            }
            Output::Ask(number, question) => self.outside.ask(number, question),
            Output::Subscribe(topic) => self.handle.subscribe(topic),
            Output::Publish(publication) => self.outside.publish(publication, &shared.services),
            Output::Announce(text) => self.outside.announce(text, &shared.services),
            Output::Diagnostic(diagnostic) => {
                shared.services.script_log.note(diagnostic, Some(&self.handle.name))
            }
            Output::Entered(_) | Output::Happened(_) => {}
        }
    }
}

impl Drop for LayerHost {
    /// Only a panic leaves players behind.
    fn drop(&mut self) {
        self.metrics.players.dec_by(self.sessions.len() as i64);
        self.metrics.panics.inc_by(std::thread::panicking().into());
    }
}
