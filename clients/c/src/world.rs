//! Moving the player, and reading what it sees and owns. None of this waits for the server.

use std::ffi::c_char;

use zoneline_client::{Client, Error};
use zoneline_proto::{InventoryItem, SInventorySnapshot};

use crate::{ZlClient, ZlEntity, ZlItem, ZlPlayer, ZlStatus, with};

/// Walks in a direction, at a share of full speed from 0 to 1, turning by `turn_rate` radians a second.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zl_steer(
    client: *mut ZlClient,
    heading: f32,
    throttle: f32,
    turn_rate: f32,
) -> ZlStatus {
    // SAFETY: as the crate says.
    unsafe { input(client, |client| client.steer(heading, throttle, turn_rate)) }
}

/// Walks in a line to a point, and stops there or at the first wall.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zl_move_to(client: *mut ZlClient, x: f32, y: f32) -> ZlStatus {
    // SAFETY: as the crate says.
    unsafe { input(client, |client| client.move_to(x, y)) }
}

/// The place in the login queue while `zl_enter` waits there: 1 is the next. Otherwise 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zl_queue_place(client: *mut ZlClient) -> u32 {
    let read =
        |mirror: &zoneline_client::Mirror| mirror.login_queue().map_or(0, |queue| queue.place);
    // SAFETY: as the crate says.
    unsafe { with(client, 0, |session| session.client().map_or(0, |client| client.mirror(read))) }
}

/// An estimate of the zone's tick at this moment, with a fraction, for cast bars and cooldowns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zl_server_tick(client: *mut ZlClient) -> f64 {
    // SAFETY: as the crate says.
    unsafe { with(client, 0.0, |session| session.client().map_or(0.0, |it| it.server_tick())) }
}

/// False, and nothing written, until the game has been entered.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zl_player(client: *mut ZlClient, player: *mut ZlPlayer) -> bool {
    let read = |mirror: &zoneline_client::Mirror| {
        let SInventorySnapshot { money, revision, capacity, .. } = *mirror.inventory();
        let (visit, zone) = (mirror.zone().visit, fixed(&mirror.zone().zone));
        Some(ZlPlayer {
            entity_id: mirror.me()?.entity_id,
            visit,
            money,
            revision,
            capacity,
            zone,
            reserved: [0; 8],
        })
    };
    // SAFETY: as the crate says.
    unsafe {
        with(client, false, |session| {
            copy(session.client().ok().and_then(|client| client.mirror(read)), player, 1) == 1
        })
    }
}

/// Writes up to `capacity` of the entities in view as of the last `zl_poll`, the player's own
/// included. Returns how many there are, which may be more.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zl_entities(
    client: *mut ZlClient,
    entities: *mut ZlEntity,
    capacity: usize,
) -> usize {
    let list = |session: &crate::Session| {
        session
            .client()
            .into_iter()
            .flat_map(|client| {
                session.scene.borrow_mut().beside_mirror(&client, |scene, mirror| {
                    let posed = mirror
                        .entities()
                        .filter_map(|entity| Some((entity, scene.pose(entity.entity_id)?)));
                    let entities = posed.map(|(entity, pose)| ZlEntity {
                        reserved: [0; 7],
                        z: pose.height,
                        entity_id: entity.entity_id,
                        kind: entity.kind,
                        x: pose.position[0],
                        y: pose.position[1],
                        heading: pose.heading,
                        health: entity.health,
                        max_health: entity.max_health,
                        is_moving: pose.is_moving,
                        is_hostile: entity.hostile,
                        name: fixed(&entity.name),
                    });
                    entities.collect::<Vec<_>>()
                })
            })
            .collect::<Vec<_>>()
    };
    // SAFETY: as the crate says.
    unsafe { with(client, 0, |session| copy(list(session), entities, capacity)) }
}

/// Writes up to `capacity` bytes of one of an entity's properties, with a NUL if it all fits.
/// Returns its length without the NUL, which is 0 if there is no such entity or key.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zl_property(
    client: *mut ZlClient,
    entity_id: u32,
    key: *const c_char,
    value: *mut c_char,
    capacity: usize,
) -> usize {
    // SAFETY: as the crate says.
    unsafe {
        let key = crate::text(key).unwrap_or_default();
        let read = |mirror: &zoneline_client::Mirror| {
            mirror.entity(entity_id)?.properties.get(&key).cloned()
        };
        let found = with(client, None, |session| session.client().ok()?.mirror(read));
        copy_text(found, value, capacity)
    }
}

/// Whether the zone has a door of this name, and it is open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zl_is_door_open(client: *mut ZlClient, name: *const c_char) -> bool {
    // SAFETY: as the crate says.
    unsafe {
        let name = crate::text(name).unwrap_or_default();
        let read = |mirror: &zoneline_client::Mirror| {
            mirror.zone().doors.iter().any(|door| door.open && door.name == name)
        };
        with(client, false, |session| session.client().is_ok_and(|client| client.mirror(read)))
    }
}

/// Writes up to `capacity` of the bag's stacks, in slot order. Returns how many there are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zl_bag(
    client: *mut ZlClient,
    items: *mut ZlItem,
    capacity: usize,
) -> usize {
    // SAFETY: as the crate says.
    unsafe { copy_items(client, |inventory| &inventory.items, items, capacity) }
}

/// As `zl_bag`, for what is worn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zl_equipment(
    client: *mut ZlClient,
    items: *mut ZlItem,
    capacity: usize,
) -> usize {
    // SAFETY: as the crate says.
    unsafe { copy_items(client, |inventory| &inventory.equipment, items, capacity) }
}

unsafe fn input(
    client: *mut ZlClient,
    send: impl FnOnce(Client) -> Result<u32, Error>,
) -> ZlStatus {
    let status =
        |sent: Result<u32, Error>| sent.map_or_else(|error| (&error).into(), |_| ZlStatus::Ok);
    // SAFETY: as the crate says.
    unsafe { with(client, ZlStatus::Invalid, |session| status(session.client().and_then(send))) }
}

unsafe fn copy_items(
    client: *mut ZlClient,
    pick: fn(&SInventorySnapshot) -> &Vec<InventoryItem>,
    out: *mut ZlItem,
    capacity: usize,
) -> usize {
    let convert = |item: InventoryItem| ZlItem {
        reserved: [0; 8],
        item_instance_id: item.item_instance_id,
        template_id: item.template_id,
        quantity: item.quantity,
        slot: item.slot_index,
        durability: item.durability,
        upgrade_level: item.upgrade_level,
        bound: item.bound,
    };
    let items = |client: Client| client.mirror(|mirror| pick(mirror.inventory()).clone());
    // SAFETY: as the crate says.
    unsafe {
        with(client, 0, |session| {
            copy(session.client().into_iter().flat_map(items).map(convert), out, capacity)
        })
    }
}

/// Returns how many values there were. With a null `out`, it only counts.
pub(crate) unsafe fn copy<T>(
    values: impl IntoIterator<Item = T>,
    out: *mut T,
    capacity: usize,
) -> usize {
    let mut count = 0;
    for value in values {
        if count < capacity && !out.is_null() {
            // SAFETY: the caller's buffer has room for `capacity` values.
            unsafe { out.add(count).write(value) };
        }
        count += 1;
    }
    count
}

/// Ends it with a NUL if it all fits, and returns its length without that.
pub(crate) unsafe fn copy_text(text: Option<String>, out: *mut c_char, capacity: usize) -> usize {
    let bytes = text.unwrap_or_default().into_bytes().into_iter().chain([0]);
    // SAFETY: the caller's buffer has room for `capacity` bytes.
    unsafe { copy(bytes.map(|byte| byte as c_char), out, capacity) - 1 }
}

/// Cut at a whole character, and ended with NUL.
fn fixed<const N: usize>(text: &str) -> [c_char; N] {
    let length = (0..N).rev().find(|&length| text.is_char_boundary(length)).unwrap_or(0);
    std::array::from_fn(|index| if index < length { text.as_bytes()[index] as c_char } else { 0 })
}
