//! Entities, events and outputs in a person's words.

use zoneline_model::{EntityId, TemplateId};
use zoneline_proto::frame::Frame;
use zoneline_proto::{Kind, json};
use zoneline_sim::{Action, Event, Field, Output, Scene, View};

pub(super) fn entity(id: EntityId, scene: &Scene) -> String {
    scene.name_of(id).map_or_else(|| format!("#{id}"), |name| format!("{name} #{id}"))
}

pub(super) fn event(event: &Event, view: View<'_>) -> String {
    let [actor, target] = [event.actor(), event.target()].map(|id| entity(id, view.scene()));
    let item = |&template: &u32| item(TemplateId(template), view);
    match event {
        Event::Entered { .. } => format!("{actor} enters"),
        Event::Leaving { .. } => format!("{actor} leaves"),
        Event::Hit { damage, critical: true, .. } => {
            format!("{actor} hits {target} for {damage}, critically")
        }
        Event::Hit { damage, .. } => format!("{actor} hits {target} for {damage}"),
        Event::Died { .. } => format!("{target} dies, killed by {actor}"),
        Event::Killed { npc, .. } => format!("{actor} has a share in killing {npc}"),
        Event::Cast { spell, .. } => format!("{actor} casts {spell} at {target}"),
        Event::Gathered { template, .. } => {
            format!("{actor} gathers {} from {target}", item(template))
        }
        Event::Talked { npc, .. } => format!("{actor} talks to {npc}"),
        Event::Used { template, .. } => format!("{actor} uses {}", item(template)),
        Event::Bought { template, quantity, .. } => {
            format!("{actor} buys {quantity} {}", item(template))
        }
        Event::Crafted { recipe, .. } => format!("{actor} crafts {recipe}"),
        Event::Traded { .. } => format!("{actor} completes a trade"),
        Event::ReelPlayed { reel, .. } => format!("{actor} has watched reel {reel}"),
        Event::LevelReached { level, .. } => format!("{actor} reaches level {level}"),
        Event::Achieved { achievement, .. } => format!("{actor} earns {achievement}"),
        Event::QuestFinished { quest, .. } => format!("{actor} finishes the quest {quest}"),
        other => {
            let (name, fields) = Event::KINDS[other.kind()];
            let values = other.fields().map(|field| match field {
                Field::Entity(id) => entity(id, view.scene()),
                Field::Flag(flag) => flag.to_string(),
                Field::Number(number) => number.to_string(),
                Field::Text(text) => format!("{text:?}"),
                Field::None | Field::Numbers(_) => String::new(),
            });
            let fields =
                fields.iter().zip(values).map(|(field, value)| format!(", {field} {value}"));
            name.replace('_', " ") + &fields.collect::<String>()
        }
    }
}

pub(super) fn item(template: TemplateId, view: View<'_>) -> String {
    view.content()
        .catalog
        .get(template)
        .map_or_else(|| format!("item {template}"), |known| known.name.clone())
}

pub(super) fn action(action: &Action, scene: &Scene) -> String {
    match action {
        Action::MoveTo([x, y]) | Action::MoveToFloor([x, y, _]) => {
            format!("walking to {x:.2}, {y:.2}")
        }
        Action::Follow(target) => format!("following {}", entity(*target, scene)),
        Action::Orbit { target, .. } => format!("circling {}", entity(*target, scene)),
        Action::Attack(target) => format!("attacking {}", entity(*target, scene)),
        Action::Gather(node) => format!("gathering from {}", entity(*node, scene)),
        Action::UsePortal(zone) => format!("going to {zone}"),
        other => format!("{other:?}"),
    }
}

/// What sort of output it is, and for whom.
pub(super) fn gist(output: &Output, scene: &Scene) -> String {
    let name = |&id: &EntityId| entity(id, scene);
    let kind = |bytes| {
        parse(bytes).and_then(|frame| Kind::of(frame.opcode)).map_or("a message", |kind| kind.name)
    };
    match output {
        Output::Frame(to, bytes) => format!("{} to {}", kind(bytes), name(to)),
        Output::Broadcast(to, bytes) => match &to[..] {
            [one] => format!("{} to {}", kind(bytes), name(one)),
            many => format!("{} to {} players", kind(bytes), many.len()),
        },
        Output::Notice(place, _) => format!("S_Notice to those near {place}"),
        Output::Entered(player) => format!("a player enters as #{player}"),
        Output::Left(_, character) => format!("{} leaves", character.name),
        Output::ViewReset(player) => format!("{} is sent the zone anew", name(player)),
        Output::Transact(players, transaction) => {
            format!(
                "the transaction `{}` of {}",
                transaction.reason,
                players.iter().map(name).collect::<Vec<_>>().join(" and ")
            )
        }
        Output::Unblocked(player) => format!("the requests of {} go on", name(player)),
        Output::Kick(player, why) => format!("{} is disconnected ({why})", name(player)),
        Output::Portal { player, zone, .. } => {
            format!("{} takes the portal to {zone}", name(player))
        }
        Output::NpcLeaves { migrant, zone, .. } => format!("{} leaves for {zone}", migrant.name),
        Output::FindPath(search) => {
            format!("{} looks for a way to {}", name(&search.entity), search.to)
        }
        Output::Social { player, .. } => {
            format!("a request of {} that reaches beyond the zone", name(player))
        }
        Output::Said { player, .. } => format!("{} speaks", name(player)),
        Output::Ask(..) => "a question for the database".into(),
        Output::Subscribe(topic) => format!("a subscription to {topic:?}"),
        Output::Publish(publication) => format!("a message on {:?}", publication.topic),
        Output::Announce(_) => "an announcement to the world".into(),
        Output::Diagnostic(diagnostic) => format!("an error or a line of {}", diagnostic.script),
        Output::Happened(event) => format!("an event of {}", name(&event.actor())),
    }
}

/// With all that it holds.
pub(super) fn output(output: &Output, view: View<'_>) -> String {
    let details = match output {
        Output::Happened(happened) => return event(happened, view),
        Output::Frame(_, bytes) | Output::Broadcast(_, bytes) => {
            parse(bytes).and_then(json::from_frame).unwrap_or_default()
        }
        Output::Transact(_, transaction) => {
            format!("{:?}, with the seed {}", transaction.plan, transaction.seed)
        }
        other => format!("{other:?}"),
    };
    format!("{}: {details}", gist(output, view.scene()))
}

fn parse(bytes: &[u8]) -> Option<Frame<'_>> {
    Frame::parse(bytes, usize::MAX).ok()?
}
