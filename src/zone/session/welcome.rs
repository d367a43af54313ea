//! Whether a player may stay in an instance that it came into with a party.

use std::time::Duration;

use tokio::time::Instant;
use zoneline_content::ZoneTemplate;
use zoneline_model::CharacterId;
use zoneline_sim::{Entrance, View};

use crate::process::{Group, Parties, Services, seating};

const RETRY_PAUSE: Duration = Duration::from_millis(500);

pub(super) enum Welcome {
    /// It is no instance, or the player's own.
    Lasting,
    /// For as long as it is with this party.
    Guest(u64),
    /// It has left this party, and has to go.
    Outstayed { party: u64, due: Instant, has_tried: bool },
}

impl Welcome {
    pub(super) fn on_arrival(owner: Option<Group>, player: CharacterId, parties: &Parties) -> Self {
        match (owner, parties.party(player)) {
            (None | Some(Group::Chosen(_)), _) => Self::Lasting,
            (Some(Group::Solo(owner)), _) if owner == player => Self::Lasting,
            (_, Some((party, _))) | (Some(Group::Party(party)), None) => Self::Guest(party),
            // It has lost its party on the way in, and no party has this number.
            (Some(Group::Solo(_)), None) => Self::Guest(0),
        }
    }

    /// Returns whether the player has just outstayed it.
    pub(super) fn review(
        &mut self,
        player: CharacterId,
        parties: &Parties,
        zone: &ZoneTemplate,
        now: Instant,
    ) -> bool {
        let (Self::Guest(party) | Self::Outstayed { party, .. }) = *self else { return false };
        if parties.is_last_of(player, party) || zone.expel_after.is_zero() {
            *self = Self::Lasting;
        } else if let Some(current) = parties.carrying_on(party, player) {
            *self = Self::Guest(current);
        } else if matches!(self, Self::Guest(_)) {
            *self = Self::Outstayed { party, due: now + zone.expel_after, has_tried: false };
            return true;
        }
        false
    }

    pub(super) fn is_over(&self, now: Instant) -> bool {
        matches!(self, Self::Outstayed { due, .. } if *due <= now)
    }

    /// The zones to try now, if it is over: first through the zone's own portal, then any refuge.
    pub(super) fn way_out(
        &mut self,
        view: View<'_>,
        services: &Services,
        now: Instant,
    ) -> Option<(Vec<String>, Entrance)> {
        let Self::Outstayed { due, has_tried, .. } = self else { return None };
        if now < *due {
            return None;
        }
        *due = now + RETRY_PAUSE;
        let (zone, is_first_try) = (view.scene().zone(), !std::mem::replace(has_tried, true));
        let mut exits = zone.portals.iter().map(|it| (view.content().zone(it.target), &it.arrival));
        Some(match exits.find(|(target, _)| is_first_try && !target.instanced) {
            Some((target, at)) => (vec![target.name.clone()], Entrance::At(at.centre.into())),
            None => (seating::refuges_from(services, &zone.name), Entrance::Spawn),
        })
    }
}
