//! Parties and their invitations. They live in memory, for as long as their members are logged in.

use std::collections::{HashMap, VecDeque};

use crate::base::{CharacterId, ErrorCode, Refusal, require};

pub(super) const MAX_PARTY: usize = 8;
/// An older invitation gives way to a newer one.
const MAX_INVITATIONS: usize = 8;

#[derive(Default)]
pub(super) struct Society {
    /// The leader comes first.
    parties: HashMap<u64, Vec<CharacterId>>,
    party_of: HashMap<CharacterId, u64>,
    /// Who has invited each character.
    inviters: HashMap<CharacterId, VecDeque<CharacterId>>,
    last_party: u64,
}

impl Society {
    /// The character's party, and its members.
    pub(super) fn party(&self, member: CharacterId) -> Option<(u64, &[CharacterId])> {
        let party = *self.party_of.get(&member)?;
        Some((party, self.parties.get(&party)?))
    }

    pub(super) fn invite(
        &mut self,
        inviter: CharacterId,
        guest: CharacterId,
    ) -> Result<(), Refusal> {
        require(inviter != guest, ErrorCode::InvalidArgument, "nobody can invite themselves")?;
        self.require_place(inviter, guest)?;
        let inviters = self.inviters.entry(guest).or_default();
        inviters.retain(|&other| other != inviter);
        inviters.truncate(MAX_INVITATIONS - 1);
        inviters.push_front(inviter);
        Ok(())
    }

    /// Returns whose party has changed, as `remove` and `forget` do.
    pub(super) fn accept(
        &mut self,
        guest: CharacterId,
        inviter: CharacterId,
    ) -> Result<Vec<CharacterId>, Refusal> {
        let is_invited =
            self.inviters.get(&guest).is_some_and(|inviters| inviters.contains(&inviter));
        require(is_invited, ErrorCode::NoParty, "no such invitation")?;
        self.require_place(inviter, guest)?;
        self.inviters.remove(&guest);
        let party = *self.party_of.entry(inviter).or_insert_with(|| {
            self.last_party += 1;
            self.last_party
        });
        self.party_of.insert(guest, party);
        let members = self.parties.entry(party).or_insert_with(|| vec![inviter]);
        members.push(guest);
        Ok(members.clone())
    }

    pub(super) fn remove(
        &mut self,
        asker: CharacterId,
        member: CharacterId,
    ) -> Result<Vec<CharacterId>, Refusal> {
        let members = self
            .party(asker)
            .map(|(_, members)| members)
            .filter(|members| members.contains(&member));
        let leader = members.ok_or(Refusal::fixed(ErrorCode::NoParty, "not in the party"))?[0];
        require(
            asker == member || asker == leader,
            ErrorCode::NotLeader,
            "only the leader removes members",
        )?;
        Ok(self.forget(member))
    }

    pub(super) fn forget(&mut self, member: CharacterId) -> Vec<CharacterId> {
        self.inviters.remove(&member);
        let Some((party, before)) =
            self.party_of.remove(&member).and_then(|party| self.parties.remove_entry(&party))
        else {
            return Vec::new();
        };
        match before.iter().copied().filter(|&other| other != member).collect::<Vec<_>>() {
            rest if rest.len() > 1 => drop(self.parties.insert(party, rest)),
            rest => {
                for last in rest {
                    self.party_of.remove(&last);
                }
            }
        }
        before
    }

    fn require_place(&self, inviter: CharacterId, guest: CharacterId) -> Result<(), Refusal> {
        require(self.party(guest).is_none(), ErrorCode::AlreadyInParty, "already in a party")?;
        let Some((_, members)) = self.party(inviter) else { return Ok(()) };
        require(members[0] == inviter, ErrorCode::NotLeader, "only the leader invites")?;
        require(members.len() < MAX_PARTY, ErrorCode::PartyFull, "the party is full")
    }
}
