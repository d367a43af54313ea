//! Packed blows. A game gets them as the notices and the healths that they stand for.

use std::collections::BTreeSet;

use zoneline_proto::{Blows, Health, NoticeKind, SNotice, SWorldUpdate};

use crate::Mirror;

/// Each blow's target and amount.
pub(crate) fn damages(blows: &Blows) -> impl Iterator<Item = (u32, u32)> {
    let targets = blows.target_steps.iter().scan(0u32, |target, &step| {
        *target = target.wrapping_add(step);
        Some(*target)
    });
    targets.zip(blows.amounts.iter().copied())
}

/// Puts an update that `mirror` includes into the plain form, and returns the notices to go before it.
pub(crate) fn unpack(update: &mut SWorldUpdate, mirror: &Mirror) -> Vec<SNotice> {
    let own_id = mirror.me().map(|me| me.entity_id);
    let place = |id| Some(mirror.position_at(mirror.entity(id)?, mirror.tick() as f64));
    let is_in_earshot = |([x, y], [own_x, own_y]): ([f32; 2], [f32; 2])| {
        (x - own_x).hypot(y - own_y) <= mirror.zone().view_radius / 2.0
    };
    let (mut notices, mut hurt) = (Vec::new(), BTreeSet::new());
    for blows in std::mem::take(&mut update.blows) {
        for ((target, amount), &source) in damages(&blows).zip(&blows.sources) {
            hurt.insert(target);
            let is_own = [source, target].map(Some).contains(&own_id);
            if !is_own && place(target).zip(own_id.and_then(place)).is_some_and(is_in_earshot) {
                let (kind, spell, critical) =
                    (NoticeKind::Hit.into(), blows.spell.clone(), blows.critical);
                notices.push(SNotice {
                    kind,
                    source,
                    target,
                    amount,
                    critical,
                    spell,
                    ..SNotice::default()
                });
            }
        }
    }
    update.healths.iter().for_each(|told| _ = hurt.remove(&told.entity_id));
    update.healths.extend(hurt.into_iter().filter_map(|entity_id| {
        let entity = mirror.entity(entity_id)?;
        Some(Health { entity_id, health: entity.health, max_health: entity.max_health })
    }));
    notices
}
