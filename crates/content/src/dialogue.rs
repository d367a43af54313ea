//! What an NPC says, what a player may answer, and on which conditions.

use alloc::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use toml::Spanned;
use zoneline_model::prelude::*;

use crate::economy::ItemCount;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dialogue {
    /// The first whose condition holds is said. With none, the NPC's `greeting` is.
    pub start: Vec<Opening>,
    pub lines: BTreeMap<String, Line>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Opening {
    pub line: Spanned<String>,
    #[serde(default, rename = "if")]
    pub condition: Requirement,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Line {
    pub text: Spanned<String>,
    #[serde(default)]
    pub answers: Vec<Reply>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reply {
    pub text: Spanned<String>,
    /// What the rules know it by.
    id: Option<String>,
    #[serde(default, rename = "if")]
    pub condition: Requirement,
    /// What the NPC says next. With none, the dialogue ends.
    pub line: Option<Spanned<String>>,
    pub start_quest: Option<Spanned<String>>,
    #[serde(default)]
    pub set_state: BTreeMap<String, String>,
}

/// All that it names must hold.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Requirement {
    pub finished: Option<Spanned<String>>,
    pub active: Option<Spanned<String>>,
    pub chose: Option<Chose>,
    pub level: u32,
    pub has: Option<ItemCount>,
    pub money: u64,
    pub faction: Option<Spanned<String>>,
    /// An empty value stands for a key that is not set.
    pub state: BTreeMap<String, String>,
    pub not: Option<Box<Requirement>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Chose {
    pub quest: Spanned<String>,
    pub option: Spanned<String>,
}

impl Line {
    /// Each with its id. `name` is the line's own.
    pub fn answers<'a>(&'a self, name: &'a str) -> impl Iterator<Item = (String, &'a Reply)> {
        let id = move |number, reply: &Reply| {
            reply.id.clone().unwrap_or_else(|| format!("{name}.{number}"))
        };
        (1..).zip(&self.answers).map(move |(number, reply)| (id(number, reply), reply))
    }
}

impl Dialogue {
    pub fn replies(&self) -> impl Iterator<Item = &Reply> {
        self.lines.values().flat_map(|line| &line.answers)
    }

    /// The lines that can follow `first`, and `first` itself, by answers that are `open`.
    pub fn lines_from<'a>(
        &'a self,
        first: impl IntoIterator<Item = &'a str>,
        is_open: impl Fn(&Reply) -> bool,
    ) -> BTreeSet<&'a str> {
        let (mut unexplored, mut reached) = (Vec::from_iter(first), BTreeSet::new());
        while let Some(name) = unexplored.pop() {
            let line = self.lines.get(name).filter(|_| reached.insert(name));
            let open = line.into_iter().flat_map(|line| &line.answers).filter(|it| is_open(it));
            unexplored
                .extend(open.filter_map(|reply| Some(reply.line.as_ref()?.get_ref().as_str())));
        }
        reached
    }
}
