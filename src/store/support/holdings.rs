//! Letters, listings, guilds and chests, as support staff and a player's export see them.

use std::collections::BTreeMap;

use diesel::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};
use zoneline_model::{
    Asker, Books, CharacterId, ErrorCode, Found, Guild, Holder, HolderId, HolderKind, Query, Read,
    Refusal, TemplateId, Terms,
};

use crate::store::Store;
use crate::store::backend_events::WaitingEvent;
use crate::store::connection::Db;
use crate::store::holders::SqlBooks;
use crate::store::schema::{backend_events, scores};

const PAGE: usize = 50;
/// Of each kind. It bounds the memory that an export takes.
const MAX_EXPORTED: usize = 20_000;

/// Of `character`, `from`, `template` and `name`, the first that is set counts.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct HolderSearch {
    kind: HolderKind,
    /// A letter's reader, a seller, a buyer, or a guild's member.
    character: Option<String>,
    /// A letter's sender, or the leading bidder.
    from: Option<String>,
    template: Option<TemplateId>,
    /// Of a guild or a chest.
    name: Option<String>,
    /// The `next` of the page before.
    after: Option<String>,
}

impl Store {
    pub(crate) async fn holders(&self, search: HolderSearch) -> Result<Value, Refusal> {
        self.consult(move |books, _| page(books, &search)).await
    }

    pub(crate) async fn circle_record(&self, id: CharacterId) -> Result<Value, Refusal> {
        self.consult(move |books, now_ms| {
            let circle = Asker { id, now_ms, books, is_online: &|_| false }.circle()?;
            let names = |ids| Read::Ok(Vec::from_iter(books.people(ids)?.into_iter().map(|person| person.name)));
            let (guild, rank) = circle.guild.clone().map(|own| (own.name, own.rank)).unzip();
            Ok(json!({ "guild": guild, "rank": rank, "friends": names(&circle.friends)?, "blocked": names(&circle.blocked)? }))
        })
        .await
    }
}

fn page(books: &dyn Books, search: &HolderSearch) -> Read<Value> {
    let HolderSearch { kind, ref character, ref from, template, ref name, ref after } = *search;
    let id_of =
        |name: &str| Read::Ok(books.person_named(name)?.ok_or(Refusal::NO_SUCH_CHARACTER)?.id);
    let ids = |query, most| {
        Read::Ok(Vec::from_iter(books.find(kind, query, most)?.iter().map(|found| found.id)))
    };
    let (rank, after) = place_in_order(after.as_deref().unwrap_or("0"))?;
    let mut found = if let Some(character) = character {
        let id = id_of(character)?;
        match kind {
            HolderKind::Guild => Vec::from_iter(
                Asker { id, now_ms: 0, books, is_online: &|_| false }
                    .own_guild()?
                    .map(|(_, it)| it.id),
            ),
            _ => ids(Query::Owned { by: id, after }, PAGE + 1)?,
        }
    } else if let Some(from) = from {
        ids(Query::WithOther { other: id_of(from)?, after }, PAGE + 1)?
    } else if let Some(name) = name.as_ref().filter(|_| template.is_none()) {
        let key = if kind == HolderKind::Guild { Guild::key(name) } else { name.clone() };
        books.find(kind, Query::Named(&key), 1)?.iter().map(|found| found.id).collect()
    } else {
        ids(Query::Ranked { template, after: (rank, after) }, PAGE + 1)?
    };
    let has_more = found.len() > PAGE;
    found.truncate(PAGE);
    let mut holders = books.holders(&found)?;
    holders.sort_by_key(|holder| found.iter().position(|&id| id == holder.id));
    let last = holders.last().filter(|_| has_more);
    let next = last.map(|holder| format!("{}_{}", holder.id.0, holder.terms.index().rank));
    let mut named = Vec::new();
    for holder in &holders {
        let index = holder.terms.index();
        named.extend(index.owner.into_iter().chain(index.other));
        if let Terms::Guild(guild) = &holder.terms {
            named.extend(
                guild.members.iter().map(|it| it.id).chain(guild.log.iter().filter_map(|it| it.by)),
            );
        }
    }
    named.sort_unstable();
    named.dedup();
    let names: BTreeMap<_, _> =
        books.people(&named)?.into_iter().map(|person| (person.id.0, person.name)).collect();
    Ok(
        json!({ "holders": holders.iter().map(show).collect::<Value>(), "names": names, "next": next }),
    )
}

/// A `next` has its holder's rank too, since the holder may be gone by the time of the next page.
fn place_in_order(next: &str) -> Read<(f64, HolderId)> {
    let (id, rank) = next.split_once('_').map_or((next, None), |(id, rank)| (id, Some(rank)));
    let rank = rank.map_or(Some(f64::MIN), |it| it.parse().ok().filter(|it: &f64| it.is_finite()));
    let invalid = Refusal::fixed(ErrorCode::InvalidArgument, "`after` takes the `next` of a page");
    rank.zip(id.parse().ok().map(HolderId)).ok_or(invalid)
}

fn show(Holder { id, money, items, terms }: &Holder) -> Value {
    let kind = json!(terms.index().kind);
    let terms = json!(terms)[kind.as_str().unwrap_or_default()].take();
    json!({ "id": id, "kind": kind, "money": money, "items": items, "terms": terms })
}

/// Like the rest of an export, it names nobody else, and has nothing that others have written.
pub(super) fn export(db: &mut Db, id: CharacterId) -> QueryResult<Value> {
    let read = SqlBooks::reading(db, |books| {
        let load = |kind, query| {
            let found = books.find(kind, query, MAX_EXPORTED)?;
            books.holders(&Vec::from_iter(found.iter().map(|found: &Found| found.id)))
        };
        let (own, others) = (
            Query::Owned { by: id, after: HolderId(0) },
            Query::WithOther { other: id, after: HolderId(0) },
        );
        let letters = |query| {
            let mut letters = load(HolderKind::Letter, query)?;
            for holder in &mut letters {
                if let Terms::Letter(letter) = &mut holder.terms
                    && letter.author().is_some_and(|author| author != id)
                {
                    (letter.subject, letter.text) = Default::default();
                }
            }
            Read::Ok(letters.iter().map(show).collect::<Value>())
        };
        let offers = |kind, query| Read::Ok(load(kind, query)?.iter().map(show).collect::<Value>());
        let asker = Asker { id, now_ms: 0, books, is_online: &|_| false };
        let guild = asker.own_guild()?.map(|(guild, _)| {
            let moves = Vec::from_iter(guild.log.iter().filter(|moved| moved.by == Some(id)));
            json!({ "name": guild.name, "member": guild.member(id), "vault_moves": moves })
        });
        Read::Ok(json!({
            "letters": letters(own)?,
            "letters_sent": letters(others)?,
            "listings": offers(HolderKind::Listing, own)?,
            "bids": offers(HolderKind::Listing, others)?,
            "orders": offers(HolderKind::Order, own)?,
            "guild": guild,
            "ties": books.ties_of(id)?,
        }))
    })?;
    let mut data = read.unwrap_or_default();
    let own = scores::table.filter(scores::character_id.eq(id.0.cast_signed()));
    let rows: Vec<(String, i32, f64, i64)> = own
        .select((scores::board, scores::direction, scores::sort_key, scores::ends_at))
        .load(db)?;
    let score = |(board, direction, key, ends_at)| json!({ "board": board, "score": f64::from(direction) * key, "ends_at": ends_at });
    data["scores"] = rows.into_iter().map(|row: (String, i32, f64, i64)| score(row)).collect();
    let events = backend_events::table.filter(backend_events::character_id.eq(id.0.cast_signed()));
    data["backend_events"] = json!(events.load::<WaitingEvent>(db)?);
    Ok(data)
}
