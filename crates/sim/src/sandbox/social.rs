//! The sandbox's side of requests that reach beyond a layer.

use zoneline_content::Content;
use zoneline_model::prelude::*;
use zoneline_model::{Asker, ErrorCode, Notice, Notices, Refusal};
use zoneline_proto::{ChatChannel, SChat, SDone, frame};

use super::memory_store::MemoryStore;
use crate::door::SocialRequest;

/// Each with the place of its player in the store.
pub(super) type Frames = Vec<(usize, Vec<u8>)>;

/// Returns the reply, and what others are sent.
pub(super) fn answer(
    store: &MemoryStore,
    content: &Content,
    (asker, request_id): (usize, u32),
    request: SocialRequest,
    now_ms: u64,
) -> Frames {
    let character = store.load(asker);
    let own = Asker { id: character.id, now_ms, books: &store.books, is_online: &|_| true };
    let frames = match request {
        SocialRequest::Inquire(inquiry, language) => {
            content.answer(&own, &inquiry, &language, request_id).map(|reply| vec![(asker, reply)])
        }
        SocialRequest::TellGuild(text) => own.guild_members().map(|members| {
            let chat = frame::to_bytes(
                0,
                &SChat { channel: ChatChannel::Guild.into(), from: character.name, text },
            );
            let heard =
                members.into_iter().map(|member| (MemoryStore::place_of(member), chat.clone()));
            heard.chain([(asker, frame::to_bytes(request_id, &SDone {}))]).collect()
        }),
        _ => Err(Refusal::fixed(
            ErrorCode::WrongState,
            "the sandbox has no party invitations, whispers or world chat",
        )),
    };
    frames.unwrap_or_else(|refusal| vec![(asker, frame::to_bytes(request_id, &refusal.to_wire()))])
}

/// Does all that has come due, as a server does within a second.
pub(super) fn sweep(store: &mut MemoryStore, content: &Content, now_ms: u64) -> Notices {
    let (mut notices, mut failed) = (Notices::new(), Vec::new());
    while content.society.mail.is_some() {
        let next = store.books.due_by(now_ms).find(|(id, _)| !failed.contains(id));
        let Some((id, terms)) = next else { break };
        notices.extend(terms.reader_to_tell().map(|reader| (reader, Notice::Mail)));
        let transaction = terms.maturing(id, id.0 ^ now_ms);
        failed.extend(store.transact(&transaction, now_ms).verdict.is_err().then_some(id));
    }
    notices
}
