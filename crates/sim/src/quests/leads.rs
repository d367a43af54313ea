//! Where a player must go for a quest's step, and what to do there.

use zoneline_content::{Command, Goal, Payment, Quest, Source};
use zoneline_model::prelude::*;
use zoneline_model::{QuestRecord, Spot, TemplateId};
use zoneline_proto::{Lead, LeadKind};

use super::situation::Situation;

const MAX_RECIPE_DEPTH: u32 = 6;

pub(super) fn for_step(
    quest: &Quest,
    record: &QuestRecord,
    situation: Situation<'_>,
) -> Option<Lead> {
    let content = situation.content;
    if let Some((zone, place)) = record.escort.as_ref().and_then(|escort| escort.waits_at.as_ref())
    {
        return Some(to(LeadKind::Place, "", zone, Some((*place).into()), situation));
    }
    let to_place = |zone, place| Some(to(LeadKind::Place, "", zone, place, situation));
    let to_squad = |kind, wanted: Option<&String>| {
        let mut alive = record.spawned.iter().filter(|(_, squad)| squad.alive > 0);
        alive.find_map(|(&step, _)| match &quest.steps.get(step)?.command {
            Command::Spawn { npc, zone, .. } if wanted.is_none_or(|it| it == npc) => {
                Some(to(kind, npc, zone, None, situation))
            }
            _ => None,
        })
    };
    let to_prey = || to_npc(LeadKind::Kill, content.atlas.easy_prey.as_ref()?, situation);
    let goal = match &quest.steps.get(record.step)?.command {
        Command::Goal(goal) => goal,
        Command::Spawn { zone, .. } => return to_place(zone, None),
        _ => {
            return quest.payments_from(record.step).find_map(|payment| match *payment {
                Payment::HandIn(count, item) => to_lacking(item, count, 0, situation),
                _ => None,
            });
        }
    };
    match *goal {
        Goal::Enter(ref zone) => to_place(zone, None),
        Goal::Reach { point, ref zone } => to_place(zone, Some(point.into())),
        Goal::Visit { ref place, ref zone } => to_place(
            zone,
            content.zone(content.zone_named(zone)?).places.get(place).map(|&it| it.into()),
        ),
        Goal::TalkTo(ref npc)
            if record.escort.as_ref().is_some_and(|escort| escort.npc == *npc) =>
        {
            Some(to(LeadKind::Talk, npc, &situation.scene.zone().name, None, situation))
        }
        Goal::TalkTo(ref npc) => {
            to_squad(LeadKind::Talk, Some(npc)).or_else(|| to_npc(LeadKind::Talk, npc, situation))
        }
        Goal::Kill(_, ref npc) => {
            to_squad(LeadKind::Kill, Some(npc)).or_else(|| to_npc(LeadKind::Kill, npc, situation))
        }
        Goal::KillSpawned => to_squad(LeadKind::Kill, None),
        Goal::Gather(count, item) => to_source(
            item,
            count.saturating_sub(record.count),
            |it| it.kind == LeadKind::Gather,
            situation,
        ),
        Goal::Buy(count, item) => to_source(
            item,
            count.saturating_sub(record.count),
            |it| it.kind == LeadKind::Buy,
            situation,
        ),
        Goal::Collect(count, item) => to_lacking(item, count, 0, situation),
        Goal::Use(_, item) | Goal::Equip(item) => to_lacking(item, 1, 0, situation),
        Goal::Craft(_, ref recipe) => to_craft(recipe, 0, situation),
        Goal::Cast(_, ref spell) => {
            content.combat.spell.get(spell).filter(|it| it.is_harmful()).and_then(|_| to_prey())
        }
        Goal::Level(_) => to_prey(),
        Goal::Reel(_) | Goal::Wait { .. } => None,
    }
}

pub(super) fn to_npc(kind: LeadKind, npc: &str, situation: Situation<'_>) -> Option<Lead> {
    let home = nearest(situation.content.atlas.homes(npc).iter(), situation)?;
    Some(Lead { kind: kind.into(), ..at(home, situation) })
}

/// `None` too if the player has enough.
fn to_lacking(item: TemplateId, count: u32, depth: u32, situation: Situation<'_>) -> Option<Lead> {
    let lacking =
        u64::from(count).checked_sub(situation.inventory.units(item)).filter(|&it| it > 0)? as u32;
    let is_affordable = |source: &Source| source.is_affordable(situation.inventory);
    let recipe = situation.content.atlas.recipe_for(item).filter(|_| depth < MAX_RECIPE_DEPTH);
    to_source(item, lacking, is_affordable, situation)
        .or_else(|| to_craft(recipe?, depth + 1, situation))
        .or_else(|| to_source(item, lacking, |_| true, situation))
}

fn to_craft(name: &str, depth: u32, situation: Situation<'_>) -> Option<Lead> {
    let mut inputs = situation.content.economy.recipes.get(name)?.inputs.iter();
    match inputs.find(|input| situation.inventory.units(input.template()) < input.quantity.into()) {
        Some(input) => to_lacking(input.template(), input.quantity, depth, situation),
        None => {
            Some(Lead { kind: LeadKind::Craft.into(), name: name.to_owned(), ..Lead::default() })
        }
    }
}

fn to_source(
    item: TemplateId,
    quantity: u32,
    will_do: impl Fn(&Source) -> bool,
    situation: Situation<'_>,
) -> Option<Lead> {
    let source =
        nearest(situation.content.atlas.sources(item).iter().filter(|it| will_do(it)), situation)?;
    Some(Lead { template_id: item.0, quantity, ..at(source, situation) })
}

/// The first in this zone, or else the first that portals lead to.
fn nearest<'a>(
    sources: impl Iterator<Item = &'a Source>,
    situation: Situation<'_>,
) -> Option<&'a Source> {
    sources.min_by_key(|it| {
        (it.zone != situation.scene.zone().id, situation.ways[it.zone.0].is_none())
    })
}

fn at(source: &Source, situation: Situation<'_>) -> Lead {
    to(
        source.kind,
        &source.name,
        &situation.content.zone(source.zone).name,
        Some(source.place.into()),
        situation,
    )
}

fn to(
    kind: LeadKind,
    name: &str,
    zone: &str,
    place: Option<Spot>,
    Situation { content, ways, .. }: Situation<'_>,
) -> Lead {
    let id = content.zone_named(zone);
    let (via, is_level) = (
        id.and_then(|id| ways[id.0]),
        id.is_some_and(|id| content.zone(id).terrain.level().is_some()),
    );
    Lead {
        kind: kind.into(),
        name: name.to_owned(),
        zone: zone.to_owned(),
        place: place.map(|at| Spot { z: at.z.filter(|_| is_level), ..at }.into()),
        via: via.map(|id| content.zone(id).name.clone()).unwrap_or_default(),
        ..Lead::default()
    }
}
