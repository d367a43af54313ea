//! A player's questions about mail, the market, guilds and friends. They change nothing.

use alloc::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use zoneline_proto as wire;
use zoneline_proto::frame::to_bytes;

use crate::circle::Circle;
use crate::items::{
    Board, Books, Found, Guild, Holder, HolderKind, Person, Query, Read, Terms, TieKind,
};
use crate::market_search::{ItemNames, PAGE, Search};
use crate::prelude::*;
use crate::{CharacterId, ErrorCode, HolderId, Placing, Refusal, TemplateId};

const MAX_DAYS: usize = 90;
const MAX_NAMES: usize = 100;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum Inquiry {
    Letters {
        after: HolderId,
    },
    Listings(Search),
    Orders(Search),
    Prices(TemplateId),
    /// With no name, the asker's own.
    Guild(String),
    Vault {
        slots: u32,
    },
    Contacts,
    Leaderboard {
        board: Board,
        is_around_me: bool,
    },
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
        id.into()
            .and_then(|id| self.0.get(&id))
            .map(|person| person.name.clone())
            .unwrap_or_default()
    }

    fn names(&self, ids: &[CharacterId]) -> Vec<String> {
        ids.iter().filter_map(|id| Some(self.0.get(id)?.name.clone())).collect()
    }
}

impl Asker<'_> {
    /// Returns the frame that answers it.
    pub fn ask(&self, inquiry: &Inquiry, request_id: u32, names: ItemNames<'_>) -> Read<Vec<u8>> {
        Ok(match inquiry {
            Inquiry::Letters { after } => to_bytes(request_id, &self.letters(*after)?),
            Inquiry::Listings(search) => to_bytes(request_id, &self.listings(search, names)?),
            Inquiry::Orders(search) => to_bytes(request_id, &self.orders(search, names)?),
            Inquiry::Prices(template) => to_bytes(
                request_id,
                &wire::SMarketHistory { days: self.books.prices(*template, MAX_DAYS)? },
            ),
            Inquiry::Guild(name) => to_bytes(request_id, &self.guild(name)?),
            Inquiry::Vault { slots } => to_bytes(request_id, &self.vault(*slots)?),
            Inquiry::Contacts => to_bytes(request_id, &self.contacts()?),
            Inquiry::Leaderboard { board, is_around_me } => {
                let all =
                    Placing::read(self.books, board, is_around_me.then_some(self.id))?.into_iter();
                let placings = all.map(|Placing { place, name, score, .. }| wire::Placing {
                    place,
                    name,
                    score,
                });
                to_bytes(
                    request_id,
                    &wire::SLeaderboard { placings: placings.collect(), ends_ms: board.ends_ms },
                )
            }
        })
    }

    /// The asker's own, with its vault.
    pub fn own_guild(&self) -> Read<Option<(Box<Guild>, Holder)>> {
        let ties =
            self.books.ties_of(self.id)?.into_iter().filter(|tie| tie.kind == TieKind::Member);
        let holder =
            self.books.holders(&Vec::from_iter(ties.map(|tie| HolderId(tie.other))))?.pop();
        Ok(holder.and_then(|holder| {
            if let Terms::Guild(guild) = &holder.terms {
                Some((guild.clone(), holder))
            } else {
                None
            }
        }))
    }

    fn letters(&self, after: HolderId) -> Read<wire::SMailList> {
        let found =
            self.books.find(HolderKind::Letter, Query::Owned { by: self.id, after }, PAGE + 1)?;
        let (mut holders, people) = self.load(&found[..found.len().min(PAGE)])?;
        // Each database worker has ids of its own, so those are only roughly in the order of time.
        holders.sort_by_key(|holder| {
            if let Terms::Letter(letter) = &holder.terms { letter.arrives_ms } else { 0 }
        });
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

    fn listings(&self, search: &Search, names: ItemNames<'_>) -> Read<wire::SMarketListings> {
        let (found, next) = search.page(HolderKind::Listing, self.id, self.books, names)?;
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

    fn orders(&self, search: &Search, names: ItemNames<'_>) -> Read<wire::SMarketOrders> {
        let (found, next) = search.page(HolderKind::Order, self.id, self.books, names)?;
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

    fn guild(&self, name: &str) -> Read<wire::SGuild> {
        let outline = |guild: &Guild| wire::SGuild {
            name: guild.name.clone(),
            admission: guild.admission,
            size: guild.members.len() as u32,
            ..Default::default()
        };
        let guilds = |ids: Vec<HolderId>| {
            let all = self.books.holders(&ids)?.into_iter();
            Read::Ok(Vec::from_iter(all.filter_map(|it| {
                if let Terms::Guild(guild) = it.terms { Some(guild) } else { None }
            })))
        };
        let own = self.own_guild()?;
        if !name.is_empty()
            && own.as_ref().is_none_or(|(own, _)| Guild::key(&own.name) != Guild::key(name))
        {
            let found = self.books.find(HolderKind::Guild, Query::Named(&Guild::key(name)), 1)?;
            let guild = guilds(found.iter().map(|it| it.id).collect())?.pop();
            return guild
                .map(|guild| outline(&guild))
                .ok_or(Refusal::fixed(ErrorCode::NoGuild, "no guild has that name"));
        }
        let Some((guild, holder)) = own else {
            let invited =
                self.books.ties_of(self.id)?.into_iter().filter(|tie| tie.kind == TieKind::Invited);
            let invitations = guilds(invited.map(|tie| HolderId(tie.other)).collect())?
                .into_iter()
                .map(|it| it.name);
            return Ok(wire::SGuild { invitations: invitations.collect(), ..Default::default() });
        };
        let applicants = self.books.ties_to(TieKind::Applied, holder.id.0, MAX_NAMES)?;
        let invited = self.books.ties_to(TieKind::Invited, holder.id.0, MAX_NAMES)?;
        let people = self.people(
            guild.members.iter().map(|it| it.id).chain(applicants.iter().chain(&invited).copied()),
        )?;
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
        Ok(wire::SGuildVault {
            items: wire_items(&holder),
            money: holder.money,
            capacity,
            log: log.collect(),
        })
    }

    fn contacts(&self) -> Read<wire::SContactList> {
        let circle = self.circle()?;
        let mutual = self.mutual_friends(&circle)?;
        let mut requests = self.books.ties_to(TieKind::Friend, self.id.0, 20 * MAX_NAMES)?;
        requests.retain(|id| !circle.friends.contains(id) && !circle.blocked.contains(id));
        requests.truncate(MAX_NAMES);
        let people = self
            .people([&circle.friends, &circle.blocked, &requests].into_iter().flatten().copied())?;
        let friends = circle.friends.iter().filter_map(|id| people.0.get(id)).map(|person| {
            let mutual = mutual.contains(&person.id);
            wire::Friend {
                name: person.name.clone(),
                mutual,
                online: mutual && (self.is_online)(person),
            }
        });
        Ok(wire::SContactList {
            friends: friends.collect(),
            blocked: people.names(&circle.blocked),
            requests: people.names(&requests),
        })
    }

    /// Those whom it has named as friends, and who have named it too.
    pub fn mutual_friends(&self, circle: &Circle) -> Read<Vec<CharacterId>> {
        self.books.befriending(self.id, &circle.friends)
    }

    pub fn circle(&self) -> Read<Circle> {
        let mut circle = Circle::default();
        let ties = self.books.ties_of(self.id)?;
        ties.iter().for_each(|&tie| circle.set_tie(tie, true));
        if ties.iter().any(|tie| tie.kind == TieKind::Member) {
            let own = self.own_guild()?;
            circle.guild = own.and_then(|(guild, holder)| {
                Some(guild.membership(holder.id, guild.member(self.id)?))
            });
        }
        Ok(circle)
    }

    pub fn guild_members(&self) -> Read<Vec<CharacterId>> {
        let mut ties = self.books.ties_of(self.id)?.into_iter();
        let own = ties.find(|tie| tie.kind == TieKind::Member).ok_or(Refusal::NO_GUILD)?;
        self.books.ties_to(TieKind::Member, own.other, usize::MAX)
    }

    pub fn has_mail(&self) -> Read<bool> {
        Ok(!self.letters(HolderId(0))?.letters.is_empty())
    }

    /// In the order of `found`, with all whom they name.
    fn load(&self, found: &[Found]) -> Read<(Vec<Holder>, People)> {
        let ids: Vec<_> = found.iter().map(|it| it.id).collect();
        let mut holders = self.books.holders(&ids)?;
        holders.sort_by_key(|holder| ids.iter().position(|&id| id == holder.id));
        let named = holders
            .iter()
            .map(|holder| holder.terms.index())
            .flat_map(|index| [index.owner, index.other]);
        let people = self.people(named.flatten())?;
        Ok((holders, people))
    }

    fn people(&self, ids: impl Iterator<Item = CharacterId>) -> Read<People> {
        let people = self.books.people(&Vec::from_iter(ids.collect::<BTreeSet<_>>()))?;
        Ok(People(people.into_iter().map(|person| (person.id, person)).collect()))
    }
}

fn wire_items(holder: &Holder) -> Vec<wire::InventoryItem> {
    (0..).zip(&holder.items).map(|(slot, item)| item.to_wire(slot)).collect()
}
