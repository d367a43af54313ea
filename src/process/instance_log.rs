//! Which instances each account has entered in the last hour, so that no trick buys it more.
//!
//! A character carries its own visits, which outlast a restart and reach every node. This adds
//! those that the account's other characters have made here.

use std::collections::HashMap;
use std::sync::Mutex;

use serde::{Deserialize, Serialize};
use zoneline_content::ZoneTemplate;
use zoneline_model::{AccountId, Character, ErrorCode, InstanceVisit, Refusal};
use zoneline_sim::Together;

use crate::clock::now_ms;
use crate::sync::lock;

const HOUR_MS: u64 = 3_600_000;
/// Beyond this, only a character's own visits count.
const MAX_ACCOUNTS: usize = 100_000;
const SWEEP_INTERVAL_MS: u64 = 60_000;

/// On what terms a player gets an instance.
#[derive(Clone, Deserialize, Serialize)]
pub(crate) enum Booking {
    /// By its own doing, so these visits of its character count against it.
    Own(Vec<InstanceVisit>),
    /// By an operator, or by the server.
    Sent,
    /// By the rules.
    Together(Together),
}

impl Booking {
    pub(crate) fn own(character: &Character) -> Self {
        Self::Own(character.progress.instances.clone())
    }

    pub(crate) fn together(&self) -> Option<u64> {
        if let Self::Together(together) = self { Some(together.number()) } else { None }
    }

    pub(super) fn key(&self) -> Option<String> {
        if let Self::Together(together) = self { together.key() } else { None }
    }
}

#[derive(Default)]
pub(super) struct InstanceLog(Mutex<Visits>);

#[derive(Default)]
struct Visits {
    by_account: HashMap<AccountId, Vec<InstanceVisit>>,
    sweep_due_ms: u64,
}

impl InstanceLog {
    /// `own` are the character's visits, and `instance` is `None` for one that has yet to open.
    pub(super) fn admit(
        &self,
        (account, own): (AccountId, &[InstanceVisit]),
        zone: &ZoneTemplate,
        instance: Option<u64>,
    ) -> Result<(), Refusal> {
        let (visits, now_ms) = (lock(&self.0), now_ms());
        let all = visits.by_account.get(&account).into_iter().flatten().chain(own);
        let all = all.filter(|visit| visit.zone == zone.name);
        let is_known = all.clone().any(|visit| Some(visit.instance) == instance);
        if is_known || !zone.instanced || zone.instances_per_hour == 0 {
            return Ok(());
        }
        let recent = all.filter(|visit| counts(visit, now_ms));
        let recent: HashMap<_, _> = recent.map(|visit| (visit.instance, visit.unix_ms)).collect();
        let mut times = Vec::from_iter(recent.into_values());
        times.sort_unstable();
        let Some(index) = times.len().checked_sub(zone.instances_per_hour as usize) else {
            return Ok(());
        };
        let minutes = (times[index] + HOUR_MS - now_ms).div_ceil(60_000);
        let why = format!("too many instances of {} in an hour; wait {minutes} min", zone.name);
        Err(Refusal::new(ErrorCode::RateLimited, why))
    }

    pub(super) fn note(&self, account: AccountId, zone: &ZoneTemplate, instance: u64) {
        let (visits, unix_ms) = (&mut *lock(&self.0), now_ms());
        if visits.sweep_due_ms <= unix_ms {
            visits.sweep_due_ms = unix_ms + SWEEP_INTERVAL_MS;
            visits.by_account.retain(|_, own| own.iter().any(|visit| counts(visit, unix_ms)));
        }
        let has_room = visits.by_account.len() < MAX_ACCOUNTS;
        if zone.instances_per_hour > 0 && (has_room || visits.by_account.contains_key(&account)) {
            let visit = InstanceVisit { zone: zone.name.clone(), instance, unix_ms };
            add_visit(visits.by_account.entry(account).or_default(), visit);
        }
    }
}

/// Puts it last, with the time of the first visit, and forgets those that no longer count.
pub(crate) fn add_visit(visits: &mut Vec<InstanceVisit>, visit: InstanceVisit) {
    let earlier = visits.iter().position(|other| other.instance == visit.instance);
    let (visit, now_ms) = (earlier.map_or(visit, |index| visits.remove(index)), now_ms());
    visits.retain(|other| counts(other, now_ms));
    visits.push(visit);
}

fn counts(visit: &InstanceVisit, now_ms: u64) -> bool {
    now_ms < visit.unix_ms + HOUR_MS
}
