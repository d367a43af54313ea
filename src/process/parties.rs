//! Parties and their invitations. They live in memory, for as long as their members are logged in.
//!
//! The same changes in the same order give the same parties, so a cluster's nodes each keep a copy.

use std::collections::{HashMap, VecDeque};

use serde::{Deserialize, Serialize};
use zoneline_model::{AccountId, CharacterId, ErrorCode, Refusal, names, require};

pub(super) const MAX_PARTY: usize = 8;
/// An older invitation gives way to a newer one.
const MAX_INVITATIONS: usize = 8;

/// Whose instance a layer is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub(crate) enum Group {
    Party(u64),
    Solo(CharacterId),
    /// Players whom the rules have sent in together.
    Chosen(u64),
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub(crate) struct Member {
    pub(crate) id: CharacterId,
    pub(crate) account: AccountId,
    pub(crate) name: String,
}

#[derive(Clone, Deserialize, Serialize)]
pub(crate) enum PartyChange {
    Invite {
        inviter: Member,
        guest: CharacterId,
    },
    Accept {
        guest: Member,
        inviter: CharacterId,
    },
    /// Removes the member of this name, or with none the asker.
    Remove {
        asker: CharacterId,
        name: String,
    },
    /// The character has left the game.
    Forget(CharacterId),
    Rename(Member),
}

#[derive(Clone, Default, Deserialize, Serialize)]
pub(crate) struct Parties {
    /// The leader comes first.
    parties: HashMap<u64, Vec<Member>>,
    #[serde(skip)]
    party_of: HashMap<CharacterId, u64>,
    /// Who has invited each character.
    inviters: HashMap<CharacterId, VecDeque<Member>>,
    /// For each character that all the others have left, the last party in which that happened.
    left_alone: HashMap<CharacterId, u64>,
    last_party: u64,
    /// How many changes it has taken.
    pub(crate) version: u64,
}

impl Parties {
    /// The character's party, and its members.
    pub(crate) fn party(&self, member: CharacterId) -> Option<(u64, &[Member])> {
        let party = *self.party_of.get(&member)?;
        Some((party, self.parties.get(&party)?))
    }

    /// Whether the party ended because all the others left.
    pub(crate) fn is_last_of(&self, member: CharacterId, party: u64) -> bool {
        self.left_alone.get(&member) == Some(&party)
    }

    /// The character's party, if that is `party` or has its last member.
    pub(crate) fn carrying_on(&self, party: u64, member: CharacterId) -> Option<u64> {
        let (own, members) = self.party(member)?;
        (own == party || members.iter().any(|other| self.is_last_of(other.id, party)))
            .then_some(own)
    }

    /// Everyone of whom it holds anything.
    pub(crate) fn characters(&self) -> Vec<CharacterId> {
        self.party_of
            .keys()
            .chain(self.inviters.keys())
            .chain(self.left_alone.keys())
            .copied()
            .collect()
    }

    /// Returns whose party has changed.
    pub(crate) fn apply(&mut self, change: PartyChange) -> Result<Vec<CharacterId>, Refusal> {
        let affected = match change {
            PartyChange::Invite { inviter, guest } => {
                self.invite(inviter, guest).map(|()| Vec::new())
            }
            PartyChange::Accept { guest, inviter } => self.accept(guest, inviter),
            PartyChange::Remove { asker, name } => self.remove(asker, &name),
            PartyChange::Forget(member) => {
                self.left_alone.remove(&member);
                Ok(self.take_out(member))
            }
            PartyChange::Rename(renamed) => Ok(self.rename(&renamed)),
        }?;
        self.version += 1;
        Ok(affected.into_iter().map(|member| member.id).collect())
    }

    /// Becomes a copy that came from another node. Returns whose party has changed.
    pub(crate) fn replace(&mut self, mut copy: Self) -> Vec<CharacterId> {
        let members = copy
            .parties
            .iter()
            .flat_map(|(&party, members)| members.iter().map(move |member| (member.id, party)));
        copy.party_of = members.collect();
        let old = std::mem::replace(self, copy);
        let all = old.party_of.keys().chain(self.party_of.keys()).copied();
        all.filter(|&member| old.party(member) != self.party(member)).collect()
    }

    fn invite(&mut self, inviter: Member, guest: CharacterId) -> Result<(), Refusal> {
        require(inviter.id != guest, ErrorCode::InvalidArgument, "nobody can invite themselves")?;
        self.require_place(inviter.id, guest)?;
        let inviters = self.inviters.entry(guest).or_default();
        inviters.retain(|other| *other != inviter);
        inviters.truncate(MAX_INVITATIONS - 1);
        inviters.push_front(inviter);
        Ok(())
    }

    fn accept(&mut self, guest: Member, inviter: CharacterId) -> Result<Vec<Member>, Refusal> {
        let mut inviters = self.inviters.get(&guest.id).into_iter().flatten();
        let inviter = inviters.find(|member| member.id == inviter).cloned();
        let inviter = inviter.ok_or(Refusal::fixed(ErrorCode::NoParty, "no such invitation"))?;
        self.require_place(inviter.id, guest.id)?;
        self.inviters.remove(&guest.id);
        let party = *self.party_of.entry(inviter.id).or_insert_with(|| {
            self.last_party += 1;
            self.last_party
        });
        self.party_of.insert(guest.id, party);
        let members = self.parties.entry(party).or_insert_with(|| vec![inviter]);
        members.push(guest);
        Ok(members.clone())
    }

    fn remove(&mut self, asker: CharacterId, name: &str) -> Result<Vec<Member>, Refusal> {
        let is_meant = |member: &&Member| match name {
            "" => member.id == asker,
            _ => names::keys(name).any(|key| key == names::key(&member.name)),
        };
        let members = self.party(asker).map_or(&[][..], |(_, members)| members);
        let member = members.iter().find(is_meant);
        let member = member.ok_or(Refusal::fixed(ErrorCode::NoParty, "not in the party"))?.id;
        let may_remove = asker == member || asker == members[0].id;
        require(may_remove, ErrorCode::NotLeader, "only the leader removes members")?;
        Ok(self.take_out(member))
    }

    fn take_out(&mut self, member: CharacterId) -> Vec<Member> {
        self.inviters.remove(&member);
        let Some((party, before)) =
            self.party_of.remove(&member).and_then(|party| self.parties.remove_entry(&party))
        else {
            return Vec::new();
        };
        match before.iter().filter(|other| other.id != member).cloned().collect::<Vec<_>>() {
            rest if rest.len() > 1 => drop(self.parties.insert(party, rest)),
            rest => {
                for last in rest {
                    self.party_of.remove(&last.id);
                    self.left_alone.insert(last.id, party);
                }
            }
        }
        before
    }

    fn rename(&mut self, renamed: &Member) -> Vec<Member> {
        let members =
            self.parties.values_mut().flatten().chain(self.inviters.values_mut().flatten());
        members
            .filter(|member| member.id == renamed.id)
            .for_each(|member| member.clone_from(renamed));
        self.party(renamed.id).map(|(_, members)| members.to_vec()).unwrap_or_default()
    }

    fn require_place(&self, inviter: CharacterId, guest: CharacterId) -> Result<(), Refusal> {
        require(self.party(guest).is_none(), ErrorCode::AlreadyInParty, "already in a party")?;
        let Some((_, members)) = self.party(inviter) else { return Ok(()) };
        require(members[0].id == inviter, ErrorCode::NotLeader, "only the leader invites")?;
        require(members.len() < MAX_PARTY, ErrorCode::PartyFull, "the party is full")
    }
}
