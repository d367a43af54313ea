//! A player's questions about mail, the market, guilds and friends. They change nothing.

use alloc::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use zoneline_proto as wire;
use zoneline_proto::frame::to_bytes;

use crate::items::{Books, Found, Guild, Holder, HolderKind, Person, Query, Read, Terms, TieKind};
use crate::prelude::*;
use crate::{CharacterId, ErrorCode, HolderId, Refusal, TemplateId};

const PAGE: usize = 50;
/// Up to this many templates are each looked up by their own index.
const FEW_TEMPLATES: usize = 12;
/// For more, this many of all offers are looked through, and then the page ends.
const MAX_SCANNED: usize = 2000;
const MAX_DAYS: usize = 90;
const MAX_NAMES: usize = 100;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum Inquiry {
    Letters { after: HolderId },
    Listings(Search),
    Orders(Search),
    Prices(TemplateId),
    /// With no name, the asker's own.
    Guild(String),
    Vault { slots: u32 },
    Contacts,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Search {
    /// `None` is any.
    pub templates: Option<BTreeSet<TemplateId>>,
    pub after: Vec<u8>,
    pub is_for_own: bool,
}

/// Who asks, when, and of which books.
pub struct Asker<'a> {
    pub id: CharacterId,
    pub now_ms: u64,
    pub books: &'a dyn Books,
    pub is_online: &'a dyn Fn(&Person) -> bool,
}

struct People(BTreeMap<CharacterId, Person>);

impl People {
    fn name(&self, id: impl Into<Option<CharacterId>>) -> String {
        id.into().and_then(|id| self.0.get(&id)).map(|person| person.name.clone()).unwrap_or_default()
    }

    fn names(&self, ids: &[CharacterId]) -> Vec<String> {
        ids.iter().filter_map(|id| Some(self.0.get(id)?.name.clone())).collect()
    }
}

impl Asker<'_> {
    /// Returns the frame that answers it.
    pub fn ask(&self, inquiry: &Inquiry, request_id: u32) -> Read<Vec<u8>> {
        Ok(match inquiry {
            Inquiry::Letters { after } => to_bytes(request_id, &self.letters(*after)?),
            Inquiry::Listings(search) => to_bytes(request_id, &self.listings(search)?),
            Inquiry::Orders(search) => to_bytes(request_id, &self.orders(search)?),
            Inquiry::Prices(template) => to_bytes(request_id, &wire::SMarketHistory { days: self.books.prices(*template, MAX_DAYS)? }),
            Inquiry::Guild(name) => to_bytes(request_id, &self.guild(name)?),
            Inquiry::Vault { slots } => to_bytes(request_id, &self.vault(*slots)?),
            Inquiry::Contacts => to_bytes(request_id, &self.contacts()?),
        })
    }

    /// The asker's own, with its vault.
    pub fn own_guild(&self) -> Read<Option<(Box<Guild>, Holder)>> {
        let ties = self.books.ties_of(self.id)?.into_iter().filter(|tie| tie.kind == TieKind::Member);
        let holder = self.books.holders(&Vec::from_iter(ties.map(|tie| HolderId(tie.other))))?.pop();
        Ok(holder.and_then(|holder| if let Terms::Guild(guild) = &holder.terms { Some((guild.clone(), holder)) } else { None }))
    }

    fn letters(&self, after: HolderId) -> Read<wire::SMailList> {
        let found = self.books.find(HolderKind::Letter, Query::Owned { by: self.id, after }, PAGE + 1)?;
        let (holders, people) = self.load(&found[..found.len().min(PAGE)])?;
        let letters = holders.iter().filter_map(|holder| {
            let Terms::Letter(letter) = &holder.terms else { return None };
            letter.is_there_for(self.id, self.now_ms).then(|| wire::Letter {
                letter_id: holder.id.0,
                from: people.name(letter.from) + &letter.signature,
                subject: letter.subject.clone(),
                text: letter.text.clone(),
                items: wire_items(holder),
                money: holder.money,
                price: letter.price,
                occasion: letter.occasion,
                sent_ms: letter.sent_ms,
                expires_ms: letter.expires_ms.unwrap_or(0),
            })
        });
        let next = if found.len() > PAGE { found[PAGE - 1].id.0 } else { 0 };
        Ok(wire::SMailList { letters: letters.collect(), next })
    }

    fn listings(&self, search: &Search) -> Read<wire::SMarketListings> {
        let (found, next) = self.search(HolderKind::Listing, search)?;
        let (holders, people) = self.load(&found)?;
        let listings = holders.iter().filter_map(|holder| {
            let Terms::Listing(listing) = &holder.terms else { return None };
            (self.now_ms < listing.expires_ms).then(|| wire::Listing {
                listing_id: holder.id.0,
                seller: people.name(listing.seller),
                item: wire_items(holder).pop(),
                price: listing.price,
                least_bid: listing.auction.map_or(0, |auction| auction.least_bid),
                bid: listing.lead().map_or(0, |(_, amount)| amount),
                is_own_bid: listing.lead().is_some_and(|(bidder, _)| bidder == self.id),
                expires_ms: listing.expires_ms,
            })
        });
        Ok(wire::SMarketListings { listings: listings.collect(), next })
    }

    fn orders(&self, search: &Search) -> Read<wire::SMarketOrders> {
        let (found, next) = self.search(HolderKind::Order, search)?;
        let (holders, people) = self.load(&found)?;
        let orders = holders.iter().filter_map(|holder| {
            let Terms::Order(order) = &holder.terms else { return None };
            (self.now_ms < order.expires_ms).then(|| wire::Order {
                order_id: holder.id.0,
                buyer: people.name(order.buyer),
                template_id: order.template.0,
                quantity: order.quantity,
                unit_price: order.unit_price,
                expires_ms: order.expires_ms,
            })
        });
        Ok(wire::SMarketOrders { orders: orders.collect(), next })
    }

    /// One page, and where the next begins. Its work does not grow with the market.
    fn search(&self, kind: HolderKind, search: &Search) -> Read<(Vec<Found>, Vec<u8>)> {
        let after = place_of(&search.after)?;
        let ranked = |template, most| self.books.find(kind, Query::Ranked { template, after }, most);
        let (mut found, mut scanned_to) = (Vec::new(), None);
        match &search.templates {
            _ if search.is_for_own => {
                found = self.books.find(kind, Query::Owned { by: self.id, after: HolderId(0) }, MAX_SCANNED)?;
                found.extend(self.books.find(kind, Query::WithOther(self.id), MAX_SCANNED)?);
                found.retain(|it| (it.rank, it.id) > after);
            }
            None => found = ranked(None, PAGE + 1)?,
            Some(few) if few.len() <= FEW_TEMPLATES => {
                few.iter().try_for_each(|&template| ranked(Some(template), PAGE + 1).map(|more| found.extend(more)))?
            }
            Some(many) => {
                found = ranked(None, MAX_SCANNED)?;
                scanned_to = found.get(MAX_SCANNED - 1).copied();
                found.retain(|it| it.template.is_some_and(|template| many.contains(&template)));
            }
        }
        found.sort_by(|one, other| one.rank.total_cmp(&other.rank).then(one.id.cmp(&other.id)));
        let last = if found.len() > PAGE { Some(found[PAGE - 1]) } else { scanned_to };
        found.truncate(PAGE);
        Ok((found, last.map(|it| [it.rank.to_le_bytes(), it.id.0.to_le_bytes()].concat()).unwrap_or_default()))
    }

    fn guild(&self, name: &str) -> Read<wire::SGuild> {
        let outline = |guild: &Guild| wire::SGuild { name: guild.name.clone(), admission: guild.admission, size: guild.members.len() as u32, ..Default::default() };
        let guilds = |ids: Vec<HolderId>| {
            let all = self.books.holders(&ids)?.into_iter();
            Read::Ok(Vec::from_iter(all.filter_map(|it| if let Terms::Guild(guild) = it.terms { Some(guild) } else { None })))
        };
        let own = self.own_guild()?;
        if !name.is_empty() && own.as_ref().is_none_or(|(own, _)| Guild::key(&own.name) != Guild::key(name)) {
            let found = self.books.find(HolderKind::Guild, Query::Named(&Guild::key(name)), 1)?;
            let guild = guilds(found.iter().map(|it| it.id).collect())?.pop();
            return guild.map(|guild| outline(&guild)).ok_or(Refusal::fixed(ErrorCode::NoGuild, "no guild has that name"));
        }
        let Some((guild, holder)) = own else {
            let invited = self.books.ties_of(self.id)?.into_iter().filter(|tie| tie.kind == TieKind::Invited);
            let invitations = guilds(invited.map(|tie| HolderId(tie.other)).collect())?.into_iter().map(|it| it.name);
            return Ok(wire::SGuild { invitations: invitations.collect(), ..Default::default() });
        };
        let applicants = self.books.ties_to(TieKind::Applied, holder.id.0, MAX_NAMES)?;
        let invited = self.books.ties_to(TieKind::Invited, holder.id.0, MAX_NAMES)?;
        let people = self.people(guild.members.iter().map(|it| it.id).chain(applicants.iter().chain(&invited).copied()))?;
        let members = guild.members.iter().map(|member| wire::GuildMember {
            name: people.name(member.id),
            rank: member.rank as u32,
            online: people.0.get(&member.id).is_some_and(self.is_online),
            joined_ms: member.joined_ms,
        });
        Ok(wire::SGuild {
            message: guild.message.clone(),
            ranks: guild.ranks.iter().cloned().map(Into::into).collect(),
            members: members.collect(),
            applicants: people.names(&applicants),
            invited: people.names(&invited),
            ..outline(&guild)
        })
    }

    fn vault(&self, capacity: u32) -> Read<wire::SGuildVault> {
        let (guild, holder) = self.own_guild()?.ok_or(Refusal::NO_GUILD)?;
        let people = self.people(guild.log.iter().filter_map(|moved| moved.by))?;
        let log = guild.log.iter().map(|moved| wire::VaultMove {
            name: people.name(moved.by),
            template_id: moved.template.0,
            change: moved.change,
            unix_ms: moved.unix_ms,
        });
        Ok(wire::SGuildVault { items: wire_items(&holder), money: holder.money, capacity, log: log.collect() })
    }

    fn contacts(&self) -> Read<wire::SContactList> {
        let circle = self.circle()?;
        let mut requests = self.books.ties_to(TieKind::Friend, self.id.0, MAX_SCANNED)?;
        requests.retain(|id| !circle.friends.contains(id) && !circle.blocked.contains(id));
        requests.truncate(MAX_NAMES);
        let people = self.people([&circle.friends, &circle.blocked, &requests].into_iter().flatten().copied())?;
        let friends = circle.friends.iter().filter_map(|id| people.0.get(id)).map(|person| {
            let mutual = circle.mutual.contains(&person.id);
            wire::Friend { name: person.name.clone(), mutual, online: mutual && (self.is_online)(person) }
        });
        Ok(wire::SContactList { friends: friends.collect(), blocked: people.names(&circle.blocked), requests: people.names(&requests) })
    }

    pub fn circle(&self) -> Read<Circle> {
        let ties = self.books.ties_of(self.id)?;
        let of = |kind| ties.iter().filter(|tie| tie.kind == kind).map(|tie| CharacterId(tie.other)).collect::<Vec<_>>();
        let (friends, blocked) = (of(TieKind::Friend), of(TieKind::Blocks));
        let mut mutual = if friends.is_empty() { Vec::new() } else { self.books.ties_to(TieKind::Friend, self.id.0, usize::MAX)? };
        mutual.retain(|id| friends.contains(id));
        let own = if of(TieKind::Member).is_empty() { None } else { self.own_guild()? };
        let guild = own.and_then(|(guild, _)| Some((guild.name.clone(), guild.member(self.id)?.rank as u32)));
        Ok(Circle { friends, mutual, blocked, guild })
    }

    /// In the order of `found`, with all whom they name.
    fn load(&self, found: &[Found]) -> Read<(Vec<Holder>, People)> {
        let ids: Vec<_> = found.iter().map(|it| it.id).collect();
        let mut holders = self.books.holders(&ids)?;
        holders.sort_by_key(|holder| ids.iter().position(|&id| id == holder.id));
        let named = holders.iter().map(|holder| holder.terms.index()).flat_map(|index| [index.owner, index.other]);
        let people = self.people(named.flatten())?;
        Ok((holders, people))
    }

    fn people(&self, ids: impl Iterator<Item = CharacterId>) -> Read<People> {
        let people = self.books.people(&Vec::from_iter(ids.collect::<BTreeSet<_>>()))?;
        Ok(People(people.into_iter().map(|person| (person.id, person)).collect()))
    }
}

/// Whom a character has to do with, as a node remembers it while the character plays.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Circle {
    pub friends: Vec<CharacterId>,
    /// Those of them who have named it too.
    pub mutual: Vec<CharacterId>,
    pub blocked: Vec<CharacterId>,
    /// With the number of its rank.
    pub guild: Option<(String, u32)>,
}

fn wire_items(holder: &Holder) -> Vec<wire::InventoryItem> {
    (0..).zip(&holder.items).map(|(slot, item)| item.to_wire(slot)).collect()
}

fn place_of(cursor: &[u8]) -> Read<(f64, HolderId)> {
    match cursor.as_chunks() {
        ([], []) => Ok((f64::MIN, HolderId(0))),
        (&[rank, id], []) if f64::from_le_bytes(rank).is_finite() => Ok((f64::from_le_bytes(rank), HolderId(u64::from_le_bytes(id)))),
        _ => Err(Refusal::fixed(ErrorCode::InvalidArgument, "`after` is not the `next` of a page")),
    }
}
