//! The door: inputs go in, outputs come out, and a view shows what is inside.

use alloc::sync::Arc;

use serde::{Deserialize, Serialize};
use zoneline_content::Content;
use zoneline_model::prelude::*;
use zoneline_model::{EntityId, GroundItem};

use crate::api::{Extensions, Zone};
use crate::bus::Caller;
use crate::door::{Input, Output, Publication};
use crate::event::Event;
use crate::view::View;
use crate::wiring::{
    Systems, events, presence, receipts, reload, requests, spawning, tick, waiting,
};

/// Which copy of which zone a simulation is, and what it starts with besides its world and rules.
#[derive(Clone, Deserialize, Serialize)]
pub struct Opening {
    pub zone: String,
    pub layer: u32,
    /// Of an instance that the rules have given one.
    pub key: Option<String>,
    pub ground: Vec<GroundItem>,
    pub seed: u64,
}

/// One layer's game. The same opening and inputs give the same outputs.
pub struct Simulation(Systems);

impl Simulation {
    /// `None` if the world has no such zone.
    pub fn open(opening: Opening, content: Arc<Content>, extensions: &Extensions) -> Option<Self> {
        let Opening { zone, layer, key, ground, seed } = opening;
        let zone = content.zone_named(&zone)?;
        let spawners = 0..content.zone(zone).spawners.len();
        let mut layer = Systems::new(content, zone, layer, seed, Arc::new(extensions.clone()));
        layer.key = key;
        spawning::populate(&mut layer, spawners);
        for lying in ground {
            layer.containers.show_dropped(
                lying,
                &layer.facts.content.catalog,
                &mut layer.facts.scene,
            );
        }
        layer.facts.scene.index();
        Some(Self(layer))
    }

    pub fn apply(&mut self, input: Input) {
        let layer = &mut self.0;
        if input.player().is_some_and(|player| !layer.facts.players.contains(player)) {
            return;
        }
        match input {
            Input::Time(now) => return tick::set_time(layer, now),
            Input::Start => tick::start(layer),
            Input::Tick => return tick::tick(layer),
            Input::Message { player, request_id, message } => {
                requests::handle(layer, Caller { player, request_id }, message)
            }
            Input::Enter { character, entrance, party } => {
                presence::enter(layer, *character, entrance, party)
            }
            Input::Disconnected(player) => presence::lose_client(layer, player),
            Input::Reconnected(player) => presence::catch_up(layer, player),
            Input::Freeze(player) => presence::freeze(layer, player),
            Input::Thaw(player) => layer.facts.scene[player].set_leaving(false),
            Input::Leave(player) => presence::leave(layer, player, false),
            Input::LogOut(player) => presence::leave(layer, player, true),
            Input::Receipt(player, receipt) => receipts::settle(layer, player, receipt),
            Input::Overdue(player) => {
                layer.transactions.mark_overdue(player, &layer.facts.players, &mut layer.bus)
            }
            Input::HandBack(player) => layer.transactions.hand_back(player, &mut layer.bus),
            Input::Inventory(player, inventory) => {
                receipts::update_inventory(layer, player, inventory, true)
            }
            Input::Party(player, party) => {
                if layer.facts.players.set_party(player, party) {
                    layer.bus.announce(&layer.facts.scene, Event::PartyChanged { player });
                }
            }
            Input::Circle(player, circle) => {
                if layer.facts.players.set_circle(player, circle) {
                    layer.bus.announce(&layer.facts.scene, Event::GuildChanged { player });
                }
            }
            Input::Answer(number, answer) => waiting::answer(layer, number, answer),
            Input::Published(Publication { topic, body }) => {
                if layer.topics.has(&topic) {
                    layer.bus.announce(&layer.facts.scene, Event::Published { topic, body });
                }
            }
            Input::Mute { player, until_ms } => {
                layer.facts.players.mute(player, until_ms);
                layer.sheets.mark(player, &layer.facts.players);
            }
            Input::LagCeiling { player, ms } => layer.lags.set_ceiling(player, ms),
            Input::Path(search, waypoints) => layer.activities.path_found(search, waypoints),
            Input::NpcArrives(migrant, entrance) => spawning::immigrate(layer, &migrant, entrance),
            Input::Reload(content) => reload::reload(layer, content),
        }
        events::dispatch(layer);
    }

    /// Take them all after each input.
    pub fn poll_output(&mut self) -> Option<Output> {
        self.0.bus.next_output()
    }

    pub fn view(&self) -> View<'_> {
        View::of(&self.0)
    }

    /// For a check of the scripts' top level.
    pub(crate) fn start_without_events(&mut self) {
        tick::start(&mut self.0);
    }

    /// For the sandbox, whose calls cannot wait for a tick.
    pub(crate) fn hurry_reply(&mut self, player: EntityId) {
        let Systems { facts, bus, catalogs, .. } = &mut self.0;
        catalogs.answer_now(player, facts, bus);
    }

    /// Lets the sandbox act as the rules would. No journal could hold this.
    pub(crate) fn with_zone<T>(&mut self, action: impl FnOnce(&mut Zone<'_>) -> T) -> T {
        let result = action(&mut Zone::of(&mut self.0));
        events::dispatch(&mut self.0);
        result
    }
}
