//! A logged-in character: what travels between zones, and which of it still needs saving.

use zoneline_model::{CharacterId, Inventory, Outcome, Participant, Progress, Vec2};

use super::stats::Condition;

/// What lives in memory between saves.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Vitals {
    pub(crate) zone: String,
    pub(crate) position: Vec2,
    pub(crate) health: u32,
}

/// Some of a character's saved fields.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Fields {
    pub(crate) zone: Option<String>,
    pub(crate) position: Option<Vec2>,
    pub(crate) health: Option<u32>,
    /// As JSON.
    pub(crate) progress: Option<String>,
    pub(crate) resume_until_ms: Option<u64>,
    pub(crate) whereabouts: Option<Whereabouts>,
}

/// In a cluster: which node has the character, or expects it with a ticket.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Whereabouts {
    pub(crate) node: Option<String>,
    pub(crate) ticket: Option<Ticket>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Ticket {
    pub(crate) hash: String,
    pub(crate) until_ms: u64,
    /// From [`Character::pack`].
    pub(crate) baggage: String,
}

#[derive(Clone, Debug)]
pub(crate) struct Save {
    pub(crate) character: CharacterId,
    pub(crate) epoch: u64,
    /// Rises with each write of this login. The store refuses one that has been overtaken.
    pub(crate) sequence: u64,
    pub(crate) fields: Fields,
}

impl Save {
    /// What must be stored in the same commit as an operation of `participant`, if anything.
    pub(crate) fn along_with(participant: &Participant, outcome: Outcome) -> Option<Self> {
        let stamp = participant.stamp.as_ref()?;
        let health = (outcome.heal > 0)
            .then(|| stamp.health.saturating_add(outcome.heal).min(stamp.max_health));
        let fields = Some(Fields { health, progress: stamp.progress.clone(), ..Fields::default() })
            .filter(|fields| *fields != Fields::default())?;
        Some(Self {
            character: participant.character,
            epoch: participant.epoch?,
            sequence: stamp.save_sequence,
            fields,
        })
    }
}

pub(crate) struct Character {
    pub(crate) id: CharacterId,
    pub(crate) name: String,
    pub(crate) epoch: u64,
    pub(crate) vitals: Vitals,
    pub(crate) progress: Progress,
    pub(crate) inventory: Inventory,
    /// When its resume token expires. `None` for a login that has none.
    pub(crate) resume_until_ms: Option<u64>,
    /// `None` unless a cluster has something to record.
    pub(crate) whereabouts: Option<Whereabouts>,
    pub(crate) muted_until_ms: u64,
    pub(super) has_seen_inventory: bool,
    /// Between zones, with its deadlines counted from the moment of leaving.
    pub(super) condition: Condition,
    /// How many `S_ZoneEntered` this login has been sent.
    pub(crate) visit: u32,
    sequence: u64,
    /// The fields whose stored value is certain.
    stored: Fields,
    /// The fields of the latest save, until it is confirmed.
    sent: Fields,
}

impl Character {
    pub(crate) fn loaded(
        name: String,
        epoch: u64,
        vitals: Vitals,
        progress: Progress,
        inventory: Inventory,
    ) -> Self {
        let Vitals { zone, position, health } = vitals.clone();
        let stored = Fields {
            zone: Some(zone),
            position: Some(position),
            health: Some(health),
            progress: Some(progress.to_json()),
            ..Fields::default()
        };
        let (id, sent) = (inventory.owner, Fields::default());
        Self {
            id,
            name,
            epoch,
            vitals,
            progress,
            inventory,
            resume_until_ms: None,
            whereabouts: None,
            muted_until_ms: 0,
            has_seen_inventory: false,
            condition: Condition::default(),
            visit: 0,
            sequence: 0,
            stored,
            sent,
        }
    }

    /// A field stays in every save until one of them is confirmed, so a lost save loses nothing.
    pub(crate) fn save(&mut self) -> Option<Save> {
        fn changed<T: Clone + PartialEq>(stored: &mut Option<T>, now: &T) -> Option<T> {
            stored.take_if(|stored| stored != now);
            stored.is_none().then(|| now.clone())
        }
        self.sent = Fields {
            zone: changed(&mut self.stored.zone, &self.vitals.zone),
            position: changed(&mut self.stored.position, &self.vitals.position),
            health: changed(&mut self.stored.health, &self.vitals.health),
            progress: changed(&mut self.stored.progress, &self.progress.to_json()),
            resume_until_ms: self
                .resume_until_ms
                .and_then(|until| changed(&mut self.stored.resume_until_ms, &until)),
            whereabouts: self
                .whereabouts
                .as_ref()
                .and_then(|now| changed(&mut self.stored.whereabouts, now)),
        };
        let fields = Some(self.sent.clone()).filter(|fields| *fields != Fields::default())?;
        Some(Save { character: self.id, epoch: self.epoch, sequence: self.next_sequence(), fields })
    }

    /// The latest save has landed.
    pub(crate) fn confirm_save(&mut self) {
        let Fields { zone, position, health, progress, resume_until_ms, whereabouts } =
            std::mem::take(&mut self.sent);
        self.stored.zone = zone.or(self.stored.zone.take());
        self.stored.position = position.or(self.stored.position);
        self.stored.health = health.or(self.stored.health);
        self.stored.progress = progress.or(self.stored.progress.take());
        self.stored.whereabouts = whereabouts.or(self.stored.whereabouts.take());
        self.stored.resume_until_ms = resume_until_ms.or(self.stored.resume_until_ms);
    }

    /// Keeps the resume token good until `wanted_ms` at least, by extending it now and then.
    pub(crate) fn keep_resumable(&mut self, wanted_ms: u64, spare_ms: u64) {
        if let Some(until_ms) = self.resume_until_ms.as_mut().filter(|until| **until < wanted_ms) {
            *until_ms = wanted_ms + spare_ms;
        }
    }

    pub(super) fn next_sequence(&mut self) -> u64 {
        self.sequence += 1;
        self.sequence
    }

    /// An item transaction wrote the health.
    pub(super) fn forget_stored_health(&mut self) {
        (self.stored.health, self.sent.health) = (None, None);
    }

    /// An item transaction wrote the progress.
    pub(super) fn forget_stored_progress(&mut self) {
        (self.stored.progress, self.sent.progress) = (None, None);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_save_holds_the_changed_fields_until_it_is_confirmed() {
        let vitals = Vitals { zone: "town".into(), position: Vec2::ZERO, health: 50 };
        let inventory = Inventory::empty(CharacterId(1), 40, 0);
        let mut character =
            Character::loaded("Ann".into(), 1, vitals, Progress::default(), inventory);
        assert!(character.save().is_none());

        character.vitals.health = 40;
        let first = character.save().unwrap();
        assert_eq!(first.fields, Fields { health: Some(40), ..Fields::default() });

        // Back at the loaded value, but the first save may yet land.
        character.vitals.health = 50;
        character.vitals.position = Vec2::ONE;
        let second = character.save().unwrap();
        assert_eq!(
            second.fields,
            Fields { health: Some(50), position: Some(Vec2::ONE), ..Fields::default() }
        );
        assert!(second.sequence > first.sequence);

        character.confirm_save();
        assert!(character.save().is_none());
    }
}
