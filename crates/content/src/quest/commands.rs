//! The stock commands: how each is written, and what it means.

use zoneline_model::prelude::*;
use zoneline_model::{TemplateId, Vec2};

use super::mistake::Mistake;

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    /// Waits for the player.
    Goal(Goal),
    /// Commits together with the payments next to it.
    Payment(Payment),
    Say {
        speaker: String,
        text: String,
    },
    /// Waits until the player is in `zone`.
    Spawn {
        count: u32,
        npc: String,
        offset: Vec2,
        zone: String,
    },
    Despawn,
    StartQuest(String),
    /// Waits for the player to take one of the options at these steps.
    Choose {
        text: String,
        options: Vec<usize>,
    },
    /// Begins a branch. `end` is the step at which the choice's branches meet again.
    Option {
        name: String,
        text: String,
        end: usize,
    },
    EndChoice,
    /// Sets the seconds until the quest fails, or lifts the limit.
    TimeLimit(Option<f64>),
    /// This NPC follows the player from now on, and must not die. With none, it goes.
    Escort(Option<String>),
    /// One that a studio has registered.
    Custom,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Goal {
    Reel(u32),
    Reach { point: Vec2, zone: String },
    Visit { place: String, zone: String },
    Enter(String),
    TalkTo(String),
    Kill(u32, String),
    KillSpawned,
    Gather(u32, TemplateId),
    Collect(u32, TemplateId),
    Craft(u32, String),
    Equip(TemplateId),
    Use(u32, TemplateId),
    Buy(u32, TemplateId),
    Cast(u32, String),
    Level(u32),
    Wait { seconds: f64 },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Payment {
    HandIn(u32, TemplateId),
    Item(u32, TemplateId),
    Money(u32),
    Experience(u32),
    Spell(String),
    Skill(String),
}

pub(super) enum Parsed {
    Step(Command),
    Title(String),
    Giver(String),
    After(String),
    Automatic,
    Repeatable(Repeat),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repeat {
    Never,
    Daily,
    Always,
}

/// What stood in the place of one of a form's capitals.
#[derive(Clone, Debug)]
pub struct Argument {
    /// The capitals, such as `COUNT`.
    pub(super) kind: String,
    pub text: String,
    /// Its value if it is a number, and its template if it is an item.
    pub number: f64,
    pub(super) line: usize,
    pub(super) column: usize,
}

impl Argument {
    pub(super) fn mistake(&self, message: String) -> Mistake {
        Mistake { line: self.line, column: self.column, message }
    }

    fn count(&self) -> u32 {
        self.number as u32
    }

    fn item(&self) -> TemplateId {
        TemplateId(self.count())
    }

    fn name(&self) -> String {
        self.text.clone()
    }
}

fn point(x: &Argument, y: &Argument) -> Vec2 {
    Vec2::new(x.number as f32, y.number as f32)
}

/// One way to write a command. Words in capitals stand for arguments.
#[derive(Clone, Copy)]
pub struct Form<'a> {
    pub(super) pattern: &'a str,
    pub(super) build: fn(&[Argument]) -> Parsed,
}

impl<'a> Form<'a> {
    pub fn custom(pattern: &'a str) -> Self {
        Self { pattern, build: |_| Parsed::Step(Command::Custom) }
    }

    pub fn has_a_stock_name(&self) -> bool {
        STOCK.iter().any(|stock| stock.name() == self.name())
    }

    /// Every form of a world with these patterns of its own.
    pub(super) fn all_with(patterns: &'a [String]) -> Vec<Self> {
        let first_word = |form: &Self| form.pattern.split_whitespace().next().unwrap_or_default();
        let custom: Vec<_> = patterns.iter().map(|pattern| Self::custom(pattern)).collect();
        let is_free = |form: &&Self| {
            custom.iter().all(|own| !first_word(own).eq_ignore_ascii_case(first_word(form)))
        };
        STOCK.iter().chain(YIELDING.iter().filter(is_free)).chain(&custom).copied().collect()
    }

    /// The words before its first argument.
    pub fn name(&self) -> String {
        self.pattern
            .split_whitespace()
            .take_while(|word| !is_placeholder(word))
            .collect::<Vec<_>>()
            .join(" ")
    }
}

pub(super) fn is_placeholder(word: &str) -> bool {
    word.chars().all(|letter| letter.is_ascii_uppercase())
}

const fn form(pattern: &'static str, build: fn(&[Argument]) -> Parsed) -> Form<'static> {
    Form { pattern, build }
}

fn goal(goal: Goal) -> Parsed {
    Parsed::Step(Command::Goal(goal))
}

fn pay(payment: Payment) -> Parsed {
    Parsed::Step(Command::Payment(payment))
}

const STOCK: &[Form<'static>] = &[
    form("title TEXT", |a| Parsed::Title(a[0].name())),
    form("given_by NPC", |a| Parsed::Giver(a[0].name())),
    form("after QUEST", |a| Parsed::After(a[0].name())),
    form("automatic", |_| Parsed::Automatic),
    form("show reel N", |a| goal(Goal::Reel(a[0].count()))),
    form("show text TEXT", |a| {
        Parsed::Step(Command::Say { speaker: String::new(), text: a[0].name() })
    }),
    form("say NPC TEXT", |a| {
        Parsed::Step(Command::Say { speaker: a[0].name(), text: a[1].name() })
    }),
    form("flyto X Y insys ZONE", |a| {
        goal(Goal::Reach { point: point(&a[0], &a[1]), zone: a[2].name() })
    }),
    form("goto PLACE insys ZONE", |a| goal(Goal::Visit { place: a[0].name(), zone: a[1].name() })),
    form("enter ZONE", |a| goal(Goal::Enter(a[0].name()))),
    form("talk_to NPC", |a| goal(Goal::TalkTo(a[0].name()))),
    form("kill COUNT NPC", |a| goal(Goal::Kill(a[0].count(), a[1].name()))),
    form("kill_spawned", |_| goal(Goal::KillSpawned)),
    form("gather COUNT ITEM", |a| goal(Goal::Gather(a[0].count(), a[1].item()))),
    form("collect COUNT ITEM", |a| goal(Goal::Collect(a[0].count(), a[1].item()))),
    form("craft COUNT RECIPE", |a| goal(Goal::Craft(a[0].count(), a[1].name()))),
    form("equip ITEM", |a| goal(Goal::Equip(a[0].item()))),
    form("use COUNT ITEM", |a| goal(Goal::Use(a[0].count(), a[1].item()))),
    form("buy COUNT ITEM", |a| goal(Goal::Buy(a[0].count(), a[1].item()))),
    form("cast COUNT SPELL", |a| goal(Goal::Cast(a[0].count(), a[1].name()))),
    form("reach_level COUNT", |a| goal(Goal::Level(a[0].count()))),
    form("wait SECONDS", |a| goal(Goal::Wait { seconds: a[0].number })),
    form("spawn_oku ship COUNT NPC near_user DX DY insys ZONE", |a| {
        Parsed::Step(Command::Spawn {
            count: a[0].count(),
            npc: a[1].name(),
            offset: point(&a[2], &a[3]),
            zone: a[4].name(),
        })
    }),
    form("despawn", |_| Parsed::Step(Command::Despawn)),
    form("start_quest QUEST", |a| Parsed::Step(Command::StartQuest(a[0].name()))),
    form("hand_in COUNT ITEM", |a| pay(Payment::HandIn(a[0].count(), a[1].item()))),
    form("reward item COUNT ITEM", |a| pay(Payment::Item(a[0].count(), a[1].item()))),
    form("reward money COUNT", |a| pay(Payment::Money(a[0].count()))),
    form("reward experience COUNT", |a| pay(Payment::Experience(a[0].count()))),
    form("reward spell SPELL", |a| pay(Payment::Spell(a[0].name()))),
    form("reward skill SKILL", |a| pay(Payment::Skill(a[0].name()))),
];

/// A studio's own command that starts with the same word takes the place of one of these.
const YIELDING: &[Form<'static>] = &[
    form("repeatable", |_| Parsed::Repeatable(Repeat::Always)),
    form("repeatable daily", |_| Parsed::Repeatable(Repeat::Daily)),
    form("choose TEXT", |a| {
        Parsed::Step(Command::Choose { text: a[0].name(), options: Vec::new() })
    }),
    form("option NAME TEXT", |a| {
        Parsed::Step(Command::Option { name: a[0].name(), text: a[1].name(), end: 0 })
    }),
    form("end_choice", |_| Parsed::Step(Command::EndChoice)),
    form("time_limit SECONDS", |a| Parsed::Step(Command::TimeLimit(Some(a[0].number)))),
    form("end_time_limit", |_| Parsed::Step(Command::TimeLimit(None))),
    form("escort NPC", |a| Parsed::Step(Command::Escort(Some(a[0].name())))),
    form("end_escort", |_| Parsed::Step(Command::Escort(None))),
];
