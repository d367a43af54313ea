//! Which node a player goes to, and which node a zone is on.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tokio::time::Instant;
use zoneline_model::{ErrorCode, Refusal, require};

use super::bus::CUT_OFF;
use super::directory::{Layer, Node, PARTIES, choose};
use super::leases::{Assignment, Held};
use super::{CALL_TIMEOUT, Cluster};
use crate::process::{
    Booking, Group, LayerHandle, Member, Peers, Placement, RemoteSeat, SeatSearch, seating,
    supervisor,
};
use crate::sync::lock;

#[derive(Deserialize, Serialize)]
pub(super) struct SeatRequest {
    zone: String,
    player: Member,
    booking: Booking,
    #[serde(rename = "willing")]
    search: SeatSearch,
}

impl Cluster {
    /// With the player's party, or else where there is room, or else in a new layer on the least
    /// loaded node. The directory only says whom to ask: each node answers for its own seats.
    pub(super) async fn find_place(
        &self,
        zone: &str,
        player: &Member,
        booking: &Booking,
    ) -> Result<Placement, Refusal> {
        let (content, nodes) = (self.services.content(), self.nodes());
        let template = content.zone_named(zone).filter(|_| self.services.is_wanted(zone));
        let template = content.zone(template.ok_or_else(|| LayerHandle::unavailable(zone))?);
        let (group, _) = self.services.roster.company(player.id, zone, booking.together());
        let owner = template.instanced.then_some(group);
        let ask = |node, search| {
            self.ask_for_seat(
                node,
                SeatRequest {
                    zone: zone.into(),
                    player: player.clone(),
                    booking: booking.clone(),
                    search,
                },
            )
        };
        let layers = |node: &Node| node.layers.iter().filter(|layer| layer.zone == zone).count();
        let home = self.home_of(zone, &nodes);

        let hosts = nodes.iter().filter(|node| layers(node) > 0 || node.id == self.id);
        let has_further_layers = template.instanced || nodes.iter().any(|node| layers(node) > 0);
        if matches!(group, Group::Party(_)) && has_further_layers {
            for node in hosts.clone().chain(home) {
                if let Ok(placement) = ask(node, SeatSearch::JoinTheParty).await {
                    return Ok(placement);
                }
            }
        }
        if !template.instanced {
            match self.ask_home(zone, home, &nodes, |node| ask(node, SeatSearch::JoinAnyone)).await
            {
                Err(refusal) if refusal.code() == ErrorCode::ZoneFull => {}
                settled => return settled,
            }
        }
        let has_own = |node: &&Node| {
            node.id == self.id
                || node.layers.iter().any(|layer| layer.zone == zone && layer.owner == owner)
        };
        for node in hosts.filter(has_own) {
            if let Ok(placement) = ask(node, SeatSearch::JoinAnyone).await {
                return Ok(placement);
            }
        }
        // A party has one instance, even if that is full. Its node knows whether it still runs.
        let has_instance = |node: &&Node| {
            !node.is_draining
                && node
                    .layers
                    .iter()
                    .any(|layer| layer.zone == zone && owner.is_some() && layer.owner == owner)
        };
        if let Some(node) = nodes.iter().find(has_instance) {
            return ask(node, SeatSearch::OpenALayer).await;
        }

        let running = nodes.iter().map(layers).sum::<usize>() + usize::from(!template.instanced);
        if running >= template.max_layers as usize {
            return Err(LayerHandle::full(zone));
        }
        let within_reach = nodes.iter().filter(|node| match node.id == self.id {
            true => !self.is_draining(),
            false => self.is_in_touch(),
        });
        // An account's instances stay on one node, which counts them.
        let is_held = |layer: &Layer| layer.zone == zone && layer.holders.contains(&player.account);
        let holding =
            within_reach.clone().find(|it| !it.is_draining && it.layers.iter().any(is_held));
        let mut node = holding.or(choose(within_reach, template.node.as_deref())).ok_or(CUT_OFF)?;
        if template.instanced && self.is_in_touch() {
            let agreed =
                self.leases().instance_node(zone, group, &node.id).await.unwrap_or_default();
            node = nodes.iter().find(|node| node.id == agreed && !node.is_draining).unwrap_or(node);
        }
        ask(node, SeatSearch::OpenALayer).await
    }

    pub(super) fn keep_seat(
        &self,
        SeatRequest { zone, player, booking, search }: SeatRequest,
    ) -> Result<(), Refusal> {
        self.kept_seats.take(player.id);
        let expected = self.services.roster.expect(&player);
        let seat = seating::reserve(&self.services, &zone, &player, &booking, search)?;
        let patience = self.services.settings().cluster.ticket() + self.services.store.timeout;
        self.kept_seats.keep(player.id, seat, expected, Instant::now() + patience);
        Ok(())
    }

    /// Gives a zone to the node of this name, and leaves it there. Its players follow.
    pub(crate) async fn move_zone(&self, zone: &str, to: &str) -> Result<(), Refusal> {
        let (content, target) = (self.services.content(), self.node_named(to)?);
        let invalid = |why: String| Err(Refusal::new(ErrorCode::InvalidArgument, why));
        let Some(template) = content.zone_named(zone).map(|id| content.zone(id)) else {
            return invalid(format!("no zone is named {zone}"));
        };
        require(
            !template.instanced,
            ErrorCode::InvalidArgument,
            "instances stay where they were opened",
        )?;
        require(!target.is_draining, ErrorCode::InvalidArgument, "that node is draining")?;
        let is_up = |pin: &&String| self.node_named(pin).is_ok_and(|node| !node.is_draining);
        if let Some(pin) = template.node.as_ref().filter(|pin| *pin != to).filter(is_up) {
            return invalid(format!("world.toml pins {zone} to the node {pin}"));
        }
        let held = self.leases().assignment(zone).await.map_err(|_| CUT_OFF)?;
        let is_moved =
            self.hand_over(zone, held, Assignment { node: target.id, is_placed: true }).await;
        require(
            is_moved.map_err(|_| CUT_OFF)?,
            ErrorCode::Busy,
            "the zone has just moved; try again",
        )
    }

    /// Changes a zone's key, and tells first the new node and then the old one. A node that misses
    /// the news finds it in the key. Returns whether the key was still as `held`.
    pub(super) async fn hand_over(
        &self,
        zone: &str,
        held: Held<Assignment>,
        assignment: Assignment,
    ) -> anyhow::Result<bool> {
        if !self.leases().assign(zone, &assignment, held.revision).await? {
            return Ok(false);
        }
        let is_up = |old: &Assignment| self.nodes().iter().any(|node| node.id == old.node);
        for Assignment { node, .. } in [assignment].into_iter().chain(held.value.filter(is_up)) {
            let _ = self.bus.call::<()>((&node, "adopt"), &zone, CALL_TIMEOUT).await;
        }
        Ok(true)
    }

    /// Starts or closes the zone's first layer here, as its key says.
    pub(super) async fn check_assignment(self: Arc<Self>, zone: String) -> Result<(), Refusal> {
        let held = self.leases().assignment(&zone).await.map_err(|_| CUT_OFF)?;
        self.follow_assignment(&zone, held.value.as_ref());
        supervisor::reconcile(&self.services).await;
        self.nudge.notify_one();
        Ok(())
    }

    pub(super) fn follow_assignment(&self, zone: &str, assignment: Option<&Assignment>) {
        let own = assignment.filter(|assignment| assignment.node == self.id);
        let was_own = match own {
            Some(assignment) => lock(&self.homes).insert(zone.into(), assignment.is_placed),
            None => lock(&self.homes).remove(zone),
        };
        match (was_own, own) {
            _ if zone == PARTIES => {}
            (None, Some(_)) => tracing::info!(zone, "the zone comes to this node"),
            (Some(_), None) => tracing::info!(zone, "the zone leaves this node"),
            _ => {}
        }
    }

    pub(super) async fn release(&self, zone: &str) -> anyhow::Result<()> {
        let held = self.leases().assignment(zone).await?;
        if held.value.is_some_and(|assignment| assignment.node == self.id) {
            self.leases().release(zone, held.revision).await?;
        }
        self.follow_assignment(zone, None);
        Ok(())
    }

    pub(super) fn home_of<'a>(&self, zone: &str, nodes: &'a [Node]) -> Option<&'a Node> {
        let is_here = self.is_home_of(zone);
        nodes.iter().find(|node| {
            if node.id == self.id { is_here } else { !is_here && node.homes.contains(zone) }
        })
    }

    /// Asks the node that the directory names, and if that will not do, the one that the key names.
    pub(super) async fn ask_home<'a, T, F: Future<Output = Result<T, Refusal>>>(
        &self,
        zone: &str,
        listed: Option<&'a Node>,
        nodes: &'a [Node],
        ask: impl Fn(&'a Node) -> F,
    ) -> Result<T, Refusal> {
        let homeless = Refusal::new(ErrorCode::Busy, format!("{zone} is between nodes; try again"));
        let first = match listed {
            Some(node) => ask(node).await,
            None => Err(homeless),
        };
        let may_have_moved = |refusal: &Refusal| {
            matches!(refusal.code(), ErrorCode::Busy | ErrorCode::ZoneUnavailable)
        };
        if !first.as_ref().is_err_and(may_have_moved) || !self.is_in_touch() {
            return first;
        }
        let assignment = self.leases().assignment(zone).await.ok().and_then(|held| held.value);
        let holder =
            assignment.and_then(|assignment| nodes.iter().find(|node| node.id == assignment.node));
        match holder.filter(|holder| listed.is_none_or(|listed| listed.id != holder.id)) {
            Some(node) => ask(node).await,
            None => first,
        }
    }

    async fn ask_for_seat(&self, node: &Node, request: SeatRequest) -> Result<Placement, Refusal> {
        if node.id == self.id {
            return seating::reserve(
                &self.services,
                &request.zone,
                &request.player,
                &request.booking,
                request.search,
            )
            .map(Placement::Here);
        }
        let () = self.bus.call((&node.id, "reserve"), &request, CALL_TIMEOUT).await?;
        Ok(Placement::Abroad(RemoteSeat { node: node.id.clone(), urls: node.urls.clone() }))
    }
}
