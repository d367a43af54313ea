//! Carries out what the game asks for, and feeds it the results that come back.

use tokio::sync::oneshot;
use zoneline_model::{EntityId, Transaction, Vec2};
use zoneline_space::find_path;

use super::Zone;
use super::transfer::Homecoming;
use crate::game::{Entrance, Migrant, Output, Search};

/// Further searches fail at once.
const MAX_SEARCHES: usize = 1024;

/// The result of an errand, which ran beside the zone's loop.
pub(super) enum Finished {
    Done,
    PlayerReturned(Homecoming),
    NpcReturned(Migrant),
    Searched(Search, Option<Vec<Vec2>>),
}

impl Zone {
    pub(super) fn carry_out_outputs(&mut self) {
        while let Some(output) = self.game.next_output() {
            match output {
                Output::Frame(id, bytes) => {
                    let Some(player) = self.players.get_mut(id) else { continue };
                    player.connection.outbox().extend_from_slice(&bytes);
                    if self.serving != Some(id) {
                        player.bell.ring();
                    }
                }
                Output::Broadcast(listeners, bytes) => {
                    for id in listeners {
                        self.players.get_mut(id).into_iter().for_each(|player| {
                            player.connection.outbox().extend_from_slice(&bytes)
                        });
                    }
                }
                Output::Transact(id, transaction) => self.submit(id, transaction),
                Output::Portal(id, portal) => self.take_portal(id, portal),
                Output::Resume(id) => self.players[id].bell.ring(),
                Output::Kick(id, why) => self.log_out(id, why.into()),
                Output::Emigrate(migrant, portal) => self.send_npc(migrant, portal),
                Output::FindPath(search) => self.search(search),
                Output::Social(id, request_id, social) => self.socialize(id, request_id, social),
            }
        }
    }

    pub(super) fn finish(&mut self, errand: Finished) {
        match errand {
            Finished::Done => {}
            Finished::PlayerReturned(homecoming) => self.take_back(homecoming),
            Finished::NpcReturned(migrant) => self.game.immigrate(migrant, Entrance::Resume),
            Finished::Searched(search, waypoints) => {
                self.game.path_found(&search, waypoints);
                self.searches
                    .remove(&search.entity)
                    .flatten()
                    .into_iter()
                    .for_each(|next| self.search(next));
            }
        }
    }

    fn submit(&mut self, id: EntityId, transaction: Transaction) {
        let store = &self.services.store;
        match store.transact(transaction) {
            Ok(pending) => self.players[id].await_receipt(pending, self.now + store.timeout),
            Err(busy) => self.game.settle(id, busy.into()),
        }
        self.players[id].bell.ring();
    }

    fn search(&mut self, search: Search) {
        if let Some(next) = self.searches.get_mut(&search.entity) {
            *next = Some(search);
            return;
        }
        if self.searches.len() == MAX_SEARCHES {
            return self.game.path_found(&search, None);
        }
        self.searches.insert(search.entity, None);
        let (zone, Search { from, to, .. }) = (self.game.world.zone.clone(), &search);
        let (from, to, (sender, found)) = (*from, *to, oneshot::channel());
        rayon::spawn_fifo(move || drop(sender.send(find_path(&zone.terrain, from, to))));
        self.errands.spawn(async move { Finished::Searched(search, found.await.ok().flatten()) });
    }
}
