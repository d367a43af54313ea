//! Who is in a guild, at which rank, and who leads it.

use serde::{Deserialize, Serialize};
use zoneline_proto::{Admission, ErrorCode, Occasion};

use super::escrow::{Escrow, Side};
use super::{contacts, mail};
use crate::items::draft::Outcome;
use crate::items::holders::{Guild, GuildMember, HolderKind, Notice, Rank, Terms, Tie, TieKind};
use crate::prelude::*;
use crate::{CharacterId, HolderId, Refusal, require};

/// Open invitations, and applications, of one guild or of one character.
const MAX_CANDIDATES: usize = 100;
const MAX_FORMER: usize = 8;

pub(super) const NOT_ALLOWED: Refusal =
    Refusal::fixed(ErrorCode::NotAllowed, "your rank does not allow that");
const NO_SUCH_GUILD: Refusal = Refusal::fixed(ErrorCode::NoGuild, "no guild has that name");

#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum GuildBusiness {
    Found {
        name: String,
        fee: u64,
    },
    Invite {
        name: String,
        max_members: u32,
    },
    Join {
        guild: String,
        max_members: u32,
    },
    /// Without mail, the last member must empty the vault first.
    Leave {
        has_mail: bool,
    },
    Remove(String),
    Promote {
        name: String,
        rank: u32,
    },
    /// 0 and an empty list change nothing.
    Configure {
        admission: i32,
        ranks: Vec<Rank>,
    },
    SetMessage(String),
}

/// An open guild. Nothing of it is stored until it is closed.
pub(super) struct Hall {
    pub(super) id: HolderId,
    pub(super) guild: Box<Guild>,
}

pub(super) fn run(
    escrow: &mut Escrow<'_, '_>,
    business: &GuildBusiness,
) -> Result<Outcome, Refusal> {
    let mut hall = match business {
        GuildBusiness::Found { name, fee } => found(escrow, name, *fee)?,
        GuildBusiness::Join { guild, .. } => Hall::named(escrow, guild)?,
        _ => Hall::own(escrow)?,
    };
    match *business {
        GuildBusiness::Found { .. } => {}
        GuildBusiness::Invite { ref name, max_members } => {
            hall.invite(escrow, name, max_members)?
        }
        GuildBusiness::Join { max_members, .. } => hall.join(escrow, max_members)?,
        GuildBusiness::Leave { has_mail } => {
            let vault = escrow.holder(hall.id);
            let may_go = has_mail
                || hall.guild.members.len() > 1
                || (vault.items.is_empty() && vault.money == 0);
            require(may_go, ErrorCode::WrongState, "the last member must empty the vault first")?;
            return hall.see_off(escrow, Some(escrow.player())).map(|()| Outcome::default());
        }
        GuildBusiness::Remove(ref name) => hall.remove(escrow, name)?,
        GuildBusiness::Promote { ref name, rank } => hall.promote(escrow, name, rank as usize)?,
        GuildBusiness::Configure { admission, ref ranks } => {
            hall.configure(escrow, admission, ranks)?
        }
        GuildBusiness::SetMessage(ref text) => {
            hall.require_right(escrow, |rank| rank.may_set_message)?;
            hall.guild.message.clone_from(text);
        }
    }
    let id = hall.id;
    hall.tell_all(escrow);
    hall.close(escrow);
    Ok(Outcome::of_holder(id))
}

fn found(escrow: &mut Escrow<'_, '_>, name: &str, fee: u64) -> Result<Hall, Refusal> {
    let is_free = escrow.open_named(HolderKind::Guild, &Guild::key(name))?.is_none();
    require(is_free, ErrorCode::NameTaken, "a guild has that name, or one like it")?;
    escrow.burn(Side::Player, fee)?;
    let guild = Box::new(Guild::new(name.to_owned()));
    let mut hall = Hall { id: escrow.create(Terms::Guild(guild.clone())), guild };
    hall.take_in(escrow, escrow.player(), 1)?;
    hall.guild.members[0].rank = 0;
    Ok(hall)
}

impl Hall {
    fn named(escrow: &mut Escrow<'_, '_>, name: &str) -> Result<Self, Refusal> {
        match escrow.open_named(HolderKind::Guild, &Guild::key(name))? {
            Some((id, Terms::Guild(guild))) => Ok(Self { id, guild }),
            _ => Err(NO_SUCH_GUILD),
        }
    }

    pub(super) fn own(escrow: &mut Escrow<'_, '_>) -> Result<Self, Refusal> {
        let player = escrow.player();
        let mut ties = escrow.books().ties_of(player)?.into_iter();
        let id =
            HolderId(ties.find(|tie| tie.kind == TieKind::Member).ok_or(Refusal::NO_GUILD)?.other);
        match escrow.open(id)? {
            // It may have been removed before the lock was had.
            Some(Terms::Guild(guild)) if guild.member(player).is_some() => Ok(Self { id, guild }),
            _ => Err(Refusal::NO_GUILD),
        }
    }

    pub(super) fn close(self, escrow: &mut Escrow<'_, '_>) {
        escrow.holder(self.id).terms = Terms::Guild(self.guild);
    }

    /// Returns the player's rank, by its number and its terms.
    pub(super) fn require_right(
        &self,
        escrow: &Escrow<'_, '_>,
        has: fn(&Rank) -> bool,
    ) -> Result<(usize, Rank), Refusal> {
        let number = self.guild.member(escrow.player()).ok_or(Refusal::NO_GUILD)?.rank;
        let rank = self.guild.ranks.get(number).filter(|rank| has(rank)).ok_or(NOT_ALLOWED)?;
        Ok((number, rank.clone()))
    }

    /// The player leaves. If it was the last, the vault goes to `heir`, or else to a former member.
    pub(super) fn see_off(
        mut self,
        escrow: &mut Escrow<'_, '_>,
        heir: Option<CharacterId>,
    ) -> Result<(), Refusal> {
        let former = escrow.books().people(&self.guild.former)?;
        let former = self
            .guild
            .former
            .iter()
            .copied()
            .find(|&id| id != escrow.player() && former.iter().any(|it| it.id == id));
        self.take_out(escrow, escrow.player());
        if self.guild.members.is_empty() {
            for kind in [TieKind::Invited, TieKind::Applied] {
                let candidates = escrow.books().ties_to(kind, self.id.0, usize::MAX)?;
                escrow
                    .draft
                    .society()
                    .untied
                    .extend(candidates.into_iter().map(|of| self.tie(of, kind)));
            }
            return match heir.or(former) {
                Some(heir) => {
                    mail::forward(escrow, self.id, heir, Occasion::GuildEnded, &self.guild.name)
                }
                None => escrow.destroy(self.id),
            };
        }
        // Of equals, this gives the first, who has been there longest.
        let senior = self.guild.members.iter_mut().min_by_key(|member| member.rank);
        senior.into_iter().for_each(|member| member.rank = 0);
        self.tell_all(escrow);
        self.close(escrow);
        Ok(())
    }

    fn invite(
        &mut self,
        escrow: &mut Escrow<'_, '_>,
        name: &str,
        max_members: u32,
    ) -> Result<(), Refusal> {
        self.require_right(escrow, |rank| rank.may_invite)?;
        let guest = contacts::reachable(escrow, name)?;
        if escrow.books().has_tie(self.tie(guest, TieKind::Applied))? {
            return self.take_in(escrow, guest, max_members);
        }
        self.require_room(max_members)?;
        self.add_candidate(escrow, guest, TieKind::Invited)
    }

    fn join(&mut self, escrow: &mut Escrow<'_, '_>, max_members: u32) -> Result<(), Refusal> {
        let player = escrow.player();
        let is_invited = escrow.books().has_tie(self.tie(player, TieKind::Invited))?;
        match Admission::try_from(self.guild.admission).unwrap_or_default() {
            admission if is_invited || admission == Admission::Open => {
                self.take_in(escrow, player, max_members)
            }
            Admission::ByApplication => self.add_candidate(escrow, player, TieKind::Applied),
            _ => Err(Refusal::fixed(ErrorCode::NotAllowed, "that guild has not invited you")),
        }
    }

    fn add_candidate(
        &self,
        escrow: &mut Escrow<'_, '_>,
        id: CharacterId,
        kind: TieKind,
    ) -> Result<(), Refusal> {
        let (ties, tie) = (require_guildless(escrow, id)?, self.tie(id, kind));
        if !ties.contains(&tie) {
            let own = ties.iter().filter(|tie| tie.kind == kind).count();
            let most = own.max(escrow.books().ties_to(kind, self.id.0, MAX_CANDIDATES)?.len());
            require(
                most < MAX_CANDIDATES,
                ErrorCode::TooMany,
                "too many invitations or applications are open",
            )?;
            escrow.draft.society().tied.push(tie);
            escrow.draft.society().notices.push((id, Notice::Candidacy));
        }
        Ok(())
    }

    fn take_in(
        &mut self,
        escrow: &mut Escrow<'_, '_>,
        id: CharacterId,
        max_members: u32,
    ) -> Result<(), Refusal> {
        let ties = require_guildless(escrow, id)?.into_iter();
        self.require_room(max_members)?;
        self.guild.members.push(GuildMember {
            id,
            rank: self.guild.ranks.len() - 1,
            joined_ms: escrow.now_ms(),
        });
        let society = escrow.draft.society();
        society
            .untied
            .extend(ties.filter(|tie| matches!(tie.kind, TieKind::Invited | TieKind::Applied)));
        society.tied.push(self.tie(id, TieKind::Member));
        Ok(())
    }

    fn take_out(&mut self, escrow: &mut Escrow<'_, '_>, id: CharacterId) {
        self.guild.members.retain(|member| member.id != id);
        self.guild.former.insert(0, id);
        self.guild.former.truncate(MAX_FORMER);
        escrow.draft.society().untied.push(self.tie(id, TieKind::Member));
        escrow.draft.society().notices.push((id, Notice::Guild(None)));
    }

    fn remove(&mut self, escrow: &mut Escrow<'_, '_>, name: &str) -> Result<(), Refusal> {
        let other = contacts::another(escrow, name)?;
        let Some(member) = self.guild.member(other) else {
            self.require_right(escrow, |rank| rank.may_invite)?;
            for tie in [TieKind::Invited, TieKind::Applied].map(|kind| self.tie(other, kind)) {
                if escrow.books().has_tie(tie)? {
                    escrow.draft.society().untied.push(tie);
                    escrow.draft.society().notices.push((other, Notice::Candidacy));
                    return Ok(());
                }
            }
            return Err(Refusal::fixed(ErrorCode::NoGuild, "that character is not in the guild"));
        };
        let (own_rank, _) = self.require_right(escrow, |rank| rank.may_remove)?;
        (own_rank < member.rank).then(|| self.take_out(escrow, other)).ok_or(NOT_ALLOWED)
    }

    fn promote(&mut self, escrow: &Escrow<'_, '_>, name: &str, rank: usize) -> Result<(), Refusal> {
        let (own_rank, _) = self.require_right(escrow, |rank| rank.may_promote)?;
        let other = contacts::another(escrow, name)?;
        require(
            rank < self.guild.ranks.len(),
            ErrorCode::InvalidArgument,
            "the guild has no such rank",
        )?;
        let member = self.guild.members.iter_mut().find(|member| member.id == other);
        let member = member
            .ok_or(Refusal::fixed(ErrorCode::NoGuild, "that character is not in the guild"))?;
        if member.rank <= own_rank || (rank <= own_rank && own_rank > 0) {
            return Err(NOT_ALLOWED);
        }
        member.rank = rank;
        let old_leader =
            self.guild.members.iter_mut().find(|it| rank == 0 && it.id == escrow.player());
        old_leader.into_iter().for_each(|member| member.rank = 1);
        Ok(())
    }

    fn configure(
        &mut self,
        escrow: &Escrow<'_, '_>,
        admission: i32,
        ranks: &[Rank],
    ) -> Result<(), Refusal> {
        if self.require_right(escrow, |_| true)?.0 > 0 {
            return Err(NOT_ALLOWED);
        }
        if admission != 0 {
            self.guild.admission = admission;
        }
        if let [leader, others @ ..] = ranks {
            self.guild.ranks = [&[Rank::new(&leader.name, true)], others].concat();
            self.guild
                .members
                .iter_mut()
                .for_each(|member| member.rank = member.rank.min(others.len()));
        }
        Ok(())
    }

    fn require_room(&self, max_members: u32) -> Result<(), Refusal> {
        require(
            self.guild.members.len() < max_members as usize,
            ErrorCode::TooMany,
            "the guild is full",
        )
    }

    fn tell_all(&self, escrow: &mut Escrow<'_, '_>) {
        let notice =
            |member: &GuildMember| Notice::Guild(Some(self.guild.membership(self.id, member)));
        escrow
            .draft
            .society()
            .notices
            .extend(self.guild.members.iter().map(|member| (member.id, notice(member))));
    }

    fn tie(&self, of: CharacterId, kind: TieKind) -> Tie {
        Tie { of, kind, other: self.id.0 }
    }
}

/// Returns its ties.
fn require_guildless(escrow: &Escrow<'_, '_>, id: CharacterId) -> Result<Vec<Tie>, Refusal> {
    let ties = escrow.books().ties_of(id)?;
    let is_free = ties.iter().all(|tie| tie.kind != TieKind::Member);
    require(is_free, ErrorCode::AlreadyInGuild, "already in a guild").map(|()| ties)
}
