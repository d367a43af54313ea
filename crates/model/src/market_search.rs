//! One page of listings or orders. The work does not grow with the market.

use alloc::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::items::{Books, Catalog, Found, HolderKind, ItemTemplate, Query, Read};
use crate::prelude::*;
use crate::{CharacterId, ErrorCode, HolderId, Refusal, TemplateId};

pub(crate) const PAGE: usize = 50;
/// Up to this many templates are each looked up by their own index.
const FEW_TEMPLATES: usize = 12;
/// For more, this many of all offers are looked through first.
const MAX_SCANNED: usize = 2000;
/// If that fills no page, up to this many are looked up after all. For more, the page ends there.
const MAX_LOOKUPS: usize = 100;

/// An empty text, and a 0, ask for nothing.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Search {
    pub template: u32,
    pub name: String,
    pub kind: String,
    pub min_level: u32,
    pub max_level: u32,
    pub after: Vec<u8>,
    pub is_for_own: bool,
}

/// The items, and what the asker calls them.
#[derive(Clone, Copy)]
pub struct ItemNames<'a> {
    pub catalog: &'a Catalog,
    pub translate: &'a dyn Fn(&'a str) -> &'a str,
}

impl Search {
    /// Also returns where the next page begins.
    pub(crate) fn page(
        &self,
        kind: HolderKind,
        asker: CharacterId,
        books: &dyn Books,
        names: ItemNames<'_>,
    ) -> Read<(Vec<Found>, Vec<u8>)> {
        let after = place_of(&self.after)?;
        let ranked = |template, most| books.find(kind, Query::Ranked { template, after }, most);
        let each = |templates: &BTreeSet<TemplateId>| {
            let pages = templates.iter().map(|&template| ranked(Some(template), PAGE + 1));
            Read::Ok(pages.collect::<Read<Vec<_>>>()?.concat())
        };
        let mut scanned_to = None;
        let mut found = match self.templates(names) {
            _ if self.is_for_own => {
                let queries = [
                    Query::Owned { by: asker, after: HolderId(0) },
                    Query::WithOther { other: asker, after: HolderId(0) },
                ];
                let own = queries.map(|query| books.find(kind, query, MAX_SCANNED));
                let own = own.into_iter().collect::<Read<Vec<_>>>()?.concat();
                own.into_iter().filter(|it| (it.rank, it.id) > after).collect()
            }
            None => ranked(None, PAGE + 1)?,
            Some(few) if few.len() <= FEW_TEMPLATES => each(&few)?,
            Some(many) => {
                let mut found = ranked(None, MAX_SCANNED)?;
                let last = found.get(MAX_SCANNED - 1).copied();
                found.retain(|it| it.template.is_some_and(|template| many.contains(&template)));
                match last.filter(|_| found.len() <= PAGE) {
                    Some(_) if many.len() <= MAX_LOOKUPS => found = each(&many)?,
                    last => scanned_to = last,
                }
                found
            }
        };
        found.sort_by(|one, other| one.rank.total_cmp(&other.rank).then(one.id.cmp(&other.id)));
        let last = if found.len() > PAGE { Some(found[PAGE - 1]) } else { scanned_to };
        found.truncate(PAGE);
        let next = last.map(|it| [it.rank.to_le_bytes(), it.id.0.to_le_bytes()].concat());
        Ok((found, next.unwrap_or_default()))
    }

    /// `None` is any.
    fn templates<'a>(
        &self,
        ItemNames { catalog, translate }: ItemNames<'a>,
    ) -> Option<BTreeSet<TemplateId>> {
        let [name, kind] = [&self.name, &self.kind].map(|text| text.trim().to_lowercase());
        let forms = |text: &'a str| [text, translate(text)].into_iter().map(str::to_lowercase);
        let levels = self.min_level..=if self.max_level == 0 { u32::MAX } else { self.max_level };
        let is_meant = |item: &&'a ItemTemplate| {
            levels.contains(&item.required_level)
                && (kind.is_empty() || forms(&item.kind).any(|form| form == kind))
                && (name.is_empty() || forms(&item.name).any(|form| form.contains(&name)))
        };
        if self.template != 0 {
            return Some(
                catalog
                    .get(TemplateId(self.template))
                    .filter(is_meant)
                    .map(|it| it.id)
                    .into_iter()
                    .collect(),
            );
        }
        let is_any = name.is_empty() && kind.is_empty() && levels == (0..=u32::MAX);
        (!is_any).then(|| catalog.iter().filter(is_meant).map(|item| item.id).collect())
    }
}

fn place_of(cursor: &[u8]) -> Read<(f64, HolderId)> {
    match cursor.as_chunks() {
        ([], []) => Ok((f64::MIN, HolderId(0))),
        (&[rank, id], []) if f64::from_le_bytes(rank).is_finite() => {
            Ok((f64::from_le_bytes(rank), HolderId(u64::from_le_bytes(id))))
        }
        _ => Err(Refusal::fixed(ErrorCode::InvalidArgument, "`after` is not the `next` of a page")),
    }
}
