//! Requests about guilds and their vaults.

use zoneline_content::GuildSettings;
use zoneline_model::prelude::*;
use zoneline_model::{
    Business, ErrorCode, GuildBusiness, Inquiry, ItemId, Refusal, VaultBusiness, VaultTerms, names,
    require,
};
use zoneline_proto::{
    Admission, CGuildConfigureReq, CGuildDepositReq, CGuildPromoteReq, CGuildWithdrawReq,
};

use super::proposal::{Proposal, Proposed, Visitor, require_name};
use crate::attempt::Attempt;
use crate::chat;
use crate::event::Event;

const MAX_RANKS: usize = 10;
const MAX_RANK_CHARS: usize = 30;
const MAX_MESSAGE_CHARS: usize = 500;
/// Of a name that is looked for.
const MAX_NAME_BYTES: usize = 200;

pub(crate) struct GuildRequests<'a> {
    visitor: Visitor<'a>,
    settings: &'a GuildSettings,
}

impl<'a> GuildRequests<'a> {
    pub(crate) fn of(visitor: Visitor<'a>) -> Result<Self, Refusal> {
        Ok(Self { visitor, settings: visitor.facts.content.society.guilds()? })
    }

    pub(crate) fn look(&self, name: String) -> Result<Inquiry, Refusal> {
        require_guild_name(&name).map(|()| Inquiry::Guild(name))
    }

    pub(crate) fn open_vault(&self) -> Result<Inquiry, Refusal> {
        self.visitor
            .require_near(&self.settings.at)
            .map(|()| Inquiry::Vault { slots: self.settings.vault_slots })
    }

    pub(crate) fn found(&self, name: &str) -> Proposed {
        self.visitor.require_near(&self.settings.at)?;
        let guild = names::for_guild(name)?;
        let business = GuildBusiness::Found { name: guild.clone(), fee: self.settings.fee.into() };
        let event = Event::GuildFounded { player: self.visitor.player, guild: guild.clone() };
        Proposal::of(Business::Guild(business), Attempt::FoundGuild { guild }, event)
    }

    pub(crate) fn invite(&self, name: String) -> Proposed {
        require_name(&name).and(chat::require_voice(self.visitor.facts, self.visitor.player))?;
        self.manage(
            GuildBusiness::Invite { name: name.clone(), max_members: self.settings.max_members },
            "invite",
            name,
        )
    }

    pub(crate) fn join(&self, guild: String) -> Proposed {
        require_guild_name(&guild)?;
        let business =
            GuildBusiness::Join { guild: guild.clone(), max_members: self.settings.max_members };
        Proposal::of(Business::Guild(business), Attempt::JoinGuild { guild }, None)
    }

    pub(crate) fn leave(&self) -> Proposed {
        let has_mail = self.visitor.facts.content.society.mail.is_some();
        Proposal::of(
            Business::Guild(GuildBusiness::Leave { has_mail }),
            Attempt::LeaveGuild {},
            None,
        )
    }

    pub(crate) fn remove(&self, name: String) -> Proposed {
        require_name(&name)?;
        self.manage(GuildBusiness::Remove(name.clone()), "remove", name)
    }

    pub(crate) fn promote(
        &self,
        CGuildPromoteReq { character_name: name, rank }: CGuildPromoteReq,
    ) -> Proposed {
        require_name(&name)?;
        self.manage(GuildBusiness::Promote { name: name.clone(), rank }, "promote", name)
    }

    pub(crate) fn configure(
        &self,
        CGuildConfigureReq { admission, ranks }: CGuildConfigureReq,
    ) -> Proposed {
        let check = |holds, rule| require(holds, ErrorCode::InvalidArgument, rule);
        check(Admission::try_from(admission).is_ok(), "no such admission")?;
        check(ranks.len() != 1 && ranks.len() <= MAX_RANKS, "a guild has 2 to 10 ranks")?;
        check(ranks.iter().all(|rank| !rank.name.trim().is_empty()), "a rank needs a name")?;
        ranks.iter().try_for_each(|rank| names::require_line(&rank.name, MAX_RANK_CHARS))?;
        let words = Vec::from_iter(ranks.iter().map(|rank| rank.name.as_str())).join("\n");
        let business = GuildBusiness::Configure {
            admission,
            ranks: ranks.into_iter().map(Into::into).collect(),
        };
        Ok(self.manage(business, "configure", String::new())?.with_words("guild_ranks", words, ""))
    }

    pub(crate) fn set_message(&self, text: String) -> Proposed {
        names::require_prose(&text, MAX_MESSAGE_CHARS)?;
        chat::require_voice(self.visitor.facts, self.visitor.player)?;
        Ok(self
            .manage(GuildBusiness::SetMessage(text.clone()), "message", String::new())?
            .with_words("guild_message", text, ""))
    }

    pub(crate) fn deposit(&self, request: &CGuildDepositReq) -> Proposed {
        let CGuildDepositReq { item_instance_id: item, quantity, money, .. } = *request;
        let business = self.vault(true, (item, quantity), money)?;
        let (template, quantity) =
            if item == 0 { (0, 0) } else { (self.visitor.template_of(item)?, quantity) };
        let event = Event::Deposited { player: self.visitor.player, template, quantity, money };
        Proposal::of(business, Attempt::Deposit { template, quantity, money }, event)
    }

    pub(crate) fn withdraw(&self, request: &CGuildWithdrawReq) -> Proposed {
        let CGuildWithdrawReq { item_instance_id: item, quantity, money, .. } = *request;
        let business = self.vault(false, (item, quantity), money)?;
        let event =
            Event::Withdrew { player: self.visitor.player, template: 0, quantity: 0, money };
        Proposal::of(
            business,
            Attempt::Withdraw { quantity: if item == 0 { 0 } else { quantity }, money },
            event,
        )
    }

    fn vault(
        &self,
        is_deposit: bool,
        (item, quantity): (u64, u32),
        money: u64,
    ) -> Result<Business, Refusal> {
        self.visitor.require_near(&self.settings.at)?;
        let facts = self.visitor.facts;
        let day = facts.content.quest_settings.end_of_day(facts.clock.unix_ms());
        let terms = VaultTerms { slots: self.settings.vault_slots, day };
        Ok(Business::Vault(VaultBusiness {
            is_deposit,
            stack: (item != 0).then_some((ItemId(item), quantity)),
            money,
            terms,
        }))
    }

    fn manage(&self, business: GuildBusiness, action: &str, name: String) -> Proposed {
        let event = Event::GuildManaged {
            player: self.visitor.player,
            action: action.to_owned(),
            name: name.clone(),
        };
        Proposal::of(
            Business::Guild(business),
            Attempt::ManageGuild { action: action.to_owned(), name },
            event,
        )
    }
}

fn require_guild_name(name: &str) -> Result<(), Refusal> {
    require(name.len() <= MAX_NAME_BYTES, ErrorCode::NoGuild, "no guild has that name")
}
