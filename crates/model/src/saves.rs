//! What of a character the database still lacks, and the order of one login's writes.

use core::mem;

use crate::character::{Character, Vitals};
use crate::items::{Outcome, Participant, Transaction};
use crate::prelude::*;
use crate::progress::Progress;
use crate::{CharacterId, Vec3};

/// Some of a character's saved fields.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SavedFields {
    pub zone: Option<String>,
    pub position: Option<Vec3>,
    pub health: Option<u32>,
    /// As JSON.
    pub progress: Option<String>,
    pub resume_until_ms: Option<u64>,
    pub whereabouts: Option<Whereabouts>,
}

/// In a cluster: which node has the character, or expects it with a ticket.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Whereabouts {
    pub node: Option<String>,
    pub ticket: Option<Ticket>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Ticket {
    pub hash: String,
    pub until_ms: u64,
    /// From [`Character::pack`].
    pub baggage: String,
}

#[derive(Clone, Debug)]
pub struct Save {
    pub character: CharacterId,
    pub epoch: u64,
    /// Rises with each write of this login. The store refuses one that has been overtaken.
    pub sequence: u64,
    pub fields: SavedFields,
}

impl Save {
    /// What must be stored in the same commit as an operation of `participant`, if anything.
    pub fn along_with(participant: &Participant, outcome: Outcome) -> Option<Self> {
        let stamp = participant.stamp.as_ref()?;
        let health = (outcome.heal > 0)
            .then(|| stamp.health.saturating_add(outcome.heal).min(stamp.max_health));
        let fields =
            SavedFields { health, progress: stamp.progress.clone(), ..SavedFields::default() };
        (fields != SavedFields::default()).then_some(Self {
            character: participant.character,
            epoch: participant.epoch?,
            sequence: stamp.save_sequence,
            fields,
        })
    }
}

/// One login's account of what it has stored.
pub struct SaveTracker {
    /// When its resume token expires. `None` for a login that has none.
    pub resume_until_ms: Option<u64>,
    /// `None` unless a cluster has something to record.
    pub whereabouts: Option<Whereabouts>,
    character: CharacterId,
    epoch: u64,
    sequence: u64,
    /// The fields whose stored value is certain.
    stored: SavedFields,
    /// The fields of the latest save, until it is confirmed.
    sent: SavedFields,
}

impl SaveTracker {
    /// For a character that has just been loaded by the login of `epoch`.
    pub fn new(character: &Character, epoch: u64, resume_until_ms: Option<u64>) -> Self {
        let Vitals { zone, position, health } = character.vitals.clone();
        let stored = SavedFields {
            zone: Some(zone),
            position: Some(position),
            health: Some(health),
            progress: Some(character.progress.to_json()),
            ..SavedFields::default()
        };
        let (character, sent) = (character.id, SavedFields::default());
        Self { resume_until_ms, whereabouts: None, character, epoch, sequence: 0, stored, sent }
    }

    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    /// A field stays in every save until one of them is confirmed, so a lost save loses nothing.
    /// No transaction may be in flight: this could overwrite what that stores.
    pub fn save(&mut self, vitals: &Vitals, progress: &Progress) -> Option<Save> {
        fn changed<T: Clone + PartialEq>(stored: &mut Option<T>, now: &T) -> Option<T> {
            stored.take_if(|stored| stored != now);
            stored.is_none().then(|| now.clone())
        }
        let stored = &mut self.stored;
        self.sent = SavedFields {
            zone: changed(&mut stored.zone, &vitals.zone),
            position: changed(&mut stored.position, &vitals.position),
            health: changed(&mut stored.health, &vitals.health),
            progress: changed(&mut stored.progress, &progress.to_json()),
            resume_until_ms: self
                .resume_until_ms
                .and_then(|until| changed(&mut stored.resume_until_ms, &until)),
            whereabouts: self
                .whereabouts
                .as_ref()
                .and_then(|now| changed(&mut stored.whereabouts, now)),
        };
        let fields = Some(self.sent.clone()).filter(|fields| *fields != SavedFields::default())?;
        Some(Save {
            character: self.character,
            epoch: self.epoch,
            sequence: self.next_sequence(),
            fields,
        })
    }

    /// The latest save has landed.
    pub fn confirm(&mut self) {
        let SavedFields { zone, position, health, progress, resume_until_ms, whereabouts } =
            mem::take(&mut self.sent);
        self.stored.zone = zone.or(self.stored.zone.take());
        self.stored.position = position.or(self.stored.position);
        self.stored.health = health.or(self.stored.health);
        self.stored.progress = progress.or(self.stored.progress.take());
        self.stored.whereabouts = whereabouts.or(self.stored.whereabouts.take());
        self.stored.resume_until_ms = resume_until_ms.or(self.stored.resume_until_ms);
    }

    /// Keeps the resume token good until `wanted_ms` at least, by extending it now and then.
    pub fn keep_resumable(&mut self, wanted_ms: u64, spare_ms: u64) {
        if let Some(until_ms) = self.resume_until_ms.as_mut().filter(|until| **until < wanted_ms) {
            *until_ms = wanted_ms + spare_ms;
        }
    }

    /// Makes the character's part in `transaction` this login's, so that a newer login fences it
    /// off. What it may store along with the items is no longer certain.
    pub fn sign(&mut self, transaction: &mut Transaction) {
        let mut participants = transaction.participants.iter_mut();
        let Some(own) = participants.find(|other| other.character == self.character) else {
            return;
        };
        own.epoch = Some(self.epoch);
        let Some(stamp) = &mut own.stamp else { return };
        stamp.save_sequence = self.next_sequence();
        if transaction.plan.may_heal() {
            (self.stored.health, self.sent.health) = (None, None);
        }
        if stamp.progress.is_some() {
            (self.stored.progress, self.sent.progress) = (None, None);
        }
    }

    fn next_sequence(&mut self) -> u64 {
        self.sequence += 1;
        self.sequence
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Inventory, ItemId, OperationKey, Plan, SaveStamp};

    fn ann() -> (Character, SaveTracker) {
        let vitals = Vitals { zone: "town".into(), position: Vec3::ZERO, health: 50 };
        let inventory = Inventory::empty(CharacterId(1), 40, 0);
        let character = Character::loaded("Ann".into(), vitals, Progress::default(), inventory);
        let tracker = SaveTracker::new(&character, 1, None);
        (character, tracker)
    }

    #[test]
    fn a_save_holds_the_changed_fields_until_it_is_confirmed() {
        let (Character { mut vitals, progress, .. }, mut tracker) = ann();
        assert!(tracker.save(&vitals, &progress).is_none());

        vitals.health = 40;
        let first = tracker.save(&vitals, &progress).unwrap();
        assert_eq!(first.fields, SavedFields { health: Some(40), ..SavedFields::default() });

        // Back at the loaded value, but the first save may yet land.
        (vitals.health, vitals.position) = (50, Vec3::ONE);
        let second = tracker.save(&vitals, &progress).unwrap();
        assert_eq!(
            second.fields,
            SavedFields { health: Some(50), position: Some(Vec3::ONE), ..SavedFields::default() }
        );
        assert!(second.sequence > first.sequence);

        tracker.confirm();
        assert!(tracker.save(&vitals, &progress).is_none());
    }

    #[test]
    fn health_that_a_potion_stored_is_saved_again_even_at_its_old_value() {
        let (Character { id, vitals, progress, .. }, mut tracker) = ann();
        let stamp = SaveStamp { save_sequence: 0, health: 50, max_health: 99, progress: None };
        let drinker = Participant {
            stamp: Some(stamp),
            ..Participant::of_server(id, OperationKey::for_grant("", &[]))
        };
        let plan = Plan::Consume { item: ItemId(1), slot: 0 };
        let mut drink = Transaction {
            records: Vec::new(),
            reason: "use".into(),
            participants: [drinker].into(),
            seed: 0,
            plan,
        };
        tracker.sign(&mut drink);
        let healed =
            Save::along_with(&drink.participants[0], Outcome { heal: 30, ..Outcome::default() })
                .unwrap();
        let wounded = tracker.save(&vitals, &progress).unwrap();
        assert_eq!([healed.fields.health, wounded.fields.health], [Some(80), Some(50)]);
        assert!(healed.epoch == 1 && healed.sequence < wounded.sequence);
    }
}
