//! Who sees whom. Replicon leaves that to the game, and is told only of the changes.

use bevy::diagnostic::FrameCount;
use bevy::prelude::*;
use bevy_replicon::prelude::*;
use bevy_replicon::server::visibility::client_visibility::ClientVisibility;
use bevy_replicon::server::visibility::filters_mask::FilterBit;
use bevy_replicon::server::visibility::registry::FilterRegistry;
use bevy_replicon::shared::replication::registry::ReplicationRegistry;

use crate::protocol::VIEW_RADIUS;
use crate::server::{Body, Field};

/// Each tick refreshes one view in this many, as the Colyseus baseline does.
const REFRESH_TICKS: u32 = 4;

/// Those whom a player sees, in order.
#[derive(Component, Default)]
pub struct Sight(Vec<Entity>);

/// The visibility filter for being in range.
#[derive(Resource)]
pub struct RangeBit(FilterBit);

impl FromWorld for RangeBit {
    fn from_world(world: &mut World) -> Self {
        Self(world.resource_scope(|world, mut filters: Mut<FilterRegistry>| {
            world.resource_scope(|world, mut registry: Mut<ReplicationRegistry>| {
                filters.register_scope::<Entity>(world, &mut registry, ScopeLifetime::WhileVisible)
            })
        }))
    }
}

/// Replicon shows whatever has not been hidden.
pub fn hide_newcomers(
    bit: Res<RangeBit>,
    newcomers: Query<Entity, Added<Body>>,
    mut players: Query<(Entity, &mut ClientVisibility), With<Body>>,
) {
    if newcomers.is_empty() {
        return;
    }
    let everyone: Vec<Entity> = players.iter().map(|(player, _)| player).collect();
    let new: Vec<Entity> = newcomers.iter().collect();
    for (player, mut visibility) in &mut players {
        for &stranger in if new.contains(&player) { &everyone } else { &new } {
            visibility.set(stranger, bit.0, false);
        }
    }
}

/// Finds neighbours through a grid whose cells are as wide as the view radius.
pub fn refresh(
    bit: Res<RangeBit>,
    field: Res<Field>,
    frame: Res<FrameCount>,
    mut grid: Local<Vec<Vec<(Entity, Vec2)>>>,
    mut near: Local<Vec<Entity>>,
    mut players: Query<(Entity, &Body, &mut Sight, &mut ClientVisibility)>,
) {
    let cell = |coordinate: f32| (coordinate.clamp(0.0, field.side) / VIEW_RADIUS) as usize;
    let cells_around = |middle: f32| cell(middle - VIEW_RADIUS)..=cell(middle + VIEW_RADIUS);
    let width = cell(field.side) + 1;
    grid.resize_with(width * width, Vec::new);
    grid.iter_mut().for_each(Vec::clear);
    for (player, body, ..) in &players {
        grid[cell(body.at.y) * width + cell(body.at.x)].push((player, body.at));
    }

    for (player, body, mut sight, mut visibility) in &mut players {
        if player.index_u32() % REFRESH_TICKS != frame.0 % REFRESH_TICKS {
            continue;
        }
        near.clear();
        for row in cells_around(body.at.y) {
            for column in cells_around(body.at.x) {
                let in_range = grid[row * width + column]
                    .iter()
                    .filter(|(_, at)| at.distance_squared(body.at) <= VIEW_RADIUS * VIEW_RADIUS);
                near.extend(in_range.map(|(other, _)| *other));
            }
        }
        near.sort_unstable();
        for (these, those, is_visible) in [(&*near, &sight.0, true), (&sight.0, &*near, false)] {
            for &other in these.iter().filter(|other| those.binary_search(other).is_err()) {
                visibility.set(other, bit.0, is_visible);
            }
        }
        std::mem::swap(&mut sight.0, &mut *near);
    }
}
