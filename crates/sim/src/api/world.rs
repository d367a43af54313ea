//! What the rules see where there is no layer: in creating a character, and in an operator's call.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;

use zoneline_content::Content;
use zoneline_model::prelude::*;
use zoneline_model::{
    ErrorCode, Plan, Progress, Record, RecordWrite, Refusal, Spot, TemplateId, Transaction, Vec3,
    Vitals, require,
};

use crate::commit::Commit;
use crate::door::{Diagnostic, Publication};
use crate::exchange::Exchanged;
use crate::growth::Growth;
use crate::parcels::Mail;

const MAX_STATS: usize = 256;

/// What a server or a sandbox does for a [`World`]. These may block.
#[allow(missing_docs)]
pub trait WorldAccess {
    fn content(&self) -> &Arc<Content>;
    fn unix_ms(&self) -> u64;
    fn random(&mut self) -> f64;
    fn publish(&mut self, publication: Publication) -> Result<(), Refusal>;
    fn read_record(&mut self, key: &str) -> Result<Record, Refusal>;
    fn write_record(&mut self, write: RecordWrite) -> Result<(), Refusal>;
    /// Returns whether its key had been used before.
    fn commit(&mut self, transaction: Transaction) -> Result<bool, Refusal>;
    fn report(&mut self, diagnostic: Diagnostic);
}

/// The world as a whole, for hooks that have no layer. They run one at a time on each node, on no
/// thread that serves players, so these methods return their results.
pub struct World<'a>(#[doc(hidden)] pub &'a mut dyn WorldAccess);

impl World<'_> {
    /// Seconds since 1970.
    pub fn utc(&self) -> f64 {
        self.0.unix_ms() as f64 / 1000.0
    }

    /// From 0 up to 1.
    pub fn random(&mut self) -> f64 {
        self.0.random()
    }

    /// As [`Zone::publish`](crate::Zone::publish).
    pub fn publish(&mut self, topic: &str, body: &str) -> Result<(), Refusal> {
        self.0.publish(Publication::new(topic, body)?)
    }

    /// As [`Zone::read_record`](crate::Zone::read_record).
    pub fn read_record(&mut self, key: &str) -> Result<Record, Refusal> {
        Record::check_key(key)?;
        self.0.read_record(key)
    }

    /// As [`Zone::write_record`](crate::Zone::write_record).
    pub fn write_record(&mut self, key: &str, value: &str, revision: u64) -> Result<(), Refusal> {
        let write = RecordWrite { key: key.to_owned(), value: value.to_owned(), revision };
        RecordWrite::check(core::slice::from_ref(&write))?;
        self.0.write_record(write)
    }

    /// As [`Zone::mail`](crate::Zone::mail).
    pub fn mail(&mut self, mail: Mail) -> Result<Exchanged, Refusal> {
        let seed = self.0.random().to_bits();
        let transaction = mail.into_transaction(self.0.content(), seed)?;
        self.0.commit(transaction).map(|duplicate| Exchanged { duplicate })
    }

    /// As [`Zone::commit`](crate::Zone::commit).
    pub fn commit(&mut self, commit: Commit) -> Result<Exchanged, Refusal> {
        let seed = self.0.random().to_bits();
        let transaction = commit.into_transaction(self.0.content(), self.0.unix_ms(), seed)?;
        self.0.commit(transaction).map(|duplicate| Exchanged { duplicate })
    }
}

/// What a character starts with. It comes filled in from `[characters]`.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct NewCharacter {
    /// Templates and quantities.
    pub items: Vec<(u32, u32)>,
    /// What is in its purse.
    pub money: u64,
    /// The name of the zone where it starts.
    pub zone: String,
    /// Where in it, or `None` for the spawn.
    pub position: Option<Spot>,
    /// Added to its stats for good.
    pub stats: BTreeMap<String, i32>,
    /// Those that it knows, besides those of its level.
    pub spells: Vec<String>,
    /// What [`Zone::state`](crate::Zone::state) will give, such as its class.
    pub state: BTreeMap<String, String>,
}

/// A [`NewCharacter`] that has been checked, as it is stored.
#[allow(missing_docs)]
pub struct Start {
    pub outfit: Plan,
    pub vitals: Vitals,
    pub progress: Progress,
}

impl NewCharacter {
    pub(super) fn stock(content: &Content) -> Self {
        let items = content.characters.starting_items().into_iter();
        Self {
            items: items.map(|(template, quantity)| (template.0, quantity)).collect(),
            money: content.characters.money.into(),
            zone: content.zone(content.start_zone).name.clone(),
            ..Self::default()
        }
    }

    /// Whether its items exist and fit is for the store to find.
    pub(super) fn check(self, content: &Content) -> Result<Start, Refusal> {
        let Self { items, money, zone, position, stats, spells, state } = self;
        let check = |holds, rule| require(holds, ErrorCode::Internal, rule);
        let unknown = |what, name: &str| {
            Refusal::new(
                ErrorCode::Internal,
                format!("the rules give the character the unknown {what} `{name}`"),
            )
        };
        let terrain =
            &content.zone(content.zone_named(&zone).ok_or_else(|| unknown("zone", &zone))?).terrain;
        let floor = position.and_then(|spot| terrain.floor(spot));
        check(
            floor.is_some() == position.is_some(),
            "the rules start the character where nobody can stand",
        )?;
        if let Some(spell) = spells.iter().find(|&spell| !content.combat.spell.contains_key(spell))
        {
            return Err(unknown("spell", spell));
        }
        check(stats.len() <= MAX_STATS, "the rules give the character too many stats")?;
        let (growth, mut progress) = (
            Growth { spells, state: state.into_iter().collect(), ..Growth::default() },
            Progress { stats, ..Progress::default() },
        );
        growth.require_room(&progress)?;
        growth.apply(&mut progress);
        let items = items.into_iter().map(|(template, quantity)| (TemplateId(template), quantity));
        // More health than any maximum, which depends on stats: it enters whole.
        let vitals = Vitals { zone, position: floor.unwrap_or(Vec3::NAN), health: u32::MAX };
        Ok(Start { outfit: Plan::Outfit { items: items.collect(), money }, vitals, progress })
    }
}
