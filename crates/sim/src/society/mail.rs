//! Requests about letters.

use zoneline_content::MailSettings;
use zoneline_model::prelude::*;
use zoneline_model::{
    Business, ErrorCode, HolderId, Inquiry, ItemId, Letter, MAX_LETTER_STACKS, NewLetter, Offer,
    Refusal, require,
};
use zoneline_proto::{CMailSendReq, CMailTakeReq};

use super::proposal::{Proposal, Proposed, Visitor, require_name};
use crate::attempt::Attempt;
use crate::chat;
use crate::event::Event;

pub(crate) struct MailRequests<'a> {
    visitor: Visitor<'a>,
    settings: &'a MailSettings,
}

impl<'a> MailRequests<'a> {
    pub(crate) fn of(visitor: Visitor<'a>) -> Result<Self, Refusal> {
        let settings = visitor.facts.content.society.mail()?;
        visitor.require_near(&settings.at).map(|()| Self { visitor, settings })
    }

    pub(crate) fn list(&self, after: u64) -> Inquiry {
        Inquiry::Letters { after: HolderId(after) }
    }

    pub(crate) fn send(&self, request: &CMailSendReq) -> Proposed {
        let (Self { visitor, settings }, player) = (self, self.visitor.player);
        let CMailSendReq { ref to, ref subject, ref text, ref items, money, price, .. } = *request;
        require_name(to).and(Letter::check_words(subject, text))?;
        require(
            items.len() <= MAX_LETTER_STACKS,
            ErrorCode::TooMany,
            "a letter holds up to 12 stacks",
        )?;
        chat::require_voice(visitor.facts, player)?;
        let templates = items.iter().map(|item| visitor.template_of(item.item_instance_id));
        let templates = templates.collect::<Result<Vec<_>, _>>()?;
        let letter = NewLetter {
            to: to.clone(),
            subject: subject.clone(),
            text: text.clone(),
            contents: Offer {
                items: items.iter().map(|it| (ItemId(it.item_instance_id), it.quantity)).collect(),
                money,
            },
            price,
            fee: u64::from(settings.fee) + u64::from(settings.stack_fee) * items.len() as u64,
            delay_ms: (settings.delay_seconds * 1000.0) as u64,
            lifetime_ms: (settings.days * 86_400_000.0) as u64,
            max_letters: settings.max_letters,
        };
        let attempt =
            Attempt::SendMail { to: to.clone(), templates: templates.clone(), money, price };
        let event = Event::MailSent { player, to: to.clone(), templates, money };
        Ok(Proposal::of(Business::SendLetter(letter), attempt, event)?.with_words(
            "mail",
            format!("{subject}\n{text}"),
            to,
        ))
    }

    pub(crate) fn take(
        &self,
        &CMailTakeReq { letter_id: letter, price, .. }: &CMailTakeReq,
    ) -> Proposed {
        let event = Event::MailTaken { player: self.visitor.player, letter };
        Proposal::of(
            Business::TakeLetter { letter: HolderId(letter), price },
            Attempt::TakeMail { letter, price },
            event,
        )
    }

    pub(crate) fn send_back(&self, letter: u64) -> Proposed {
        let event = Event::MailReturned { player: self.visitor.player, letter };
        Proposal::of(
            Business::ReturnLetter(HolderId(letter)),
            Attempt::ReturnMail { letter },
            event,
        )
    }
}
