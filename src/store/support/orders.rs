//! What operators have ordered for the whole world: drained zones, maintenance, and who is staff.

use std::collections::BTreeMap;
use std::sync::Arc;

use diesel::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::json;
use zoneline_model::{ErrorCode, Refusal, names, require};

use super::json::parse;
use crate::store::Store;
use crate::store::connection::Db;
use crate::store::schema::{staff_tokens, standing_orders};

const DRAIN: &str = "drain:";
const MAINTENANCE: &str = "maintenance";
const MAX_STAFF: usize = 1000;

#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Maintenance {
    pub(crate) message: String,
    /// The logins that still get in.
    pub(crate) accounts: Vec<String>,
}

impl Maintenance {
    pub(crate) fn refusal(&self) -> Refusal {
        Refusal::new(ErrorCode::Maintenance, self.message.clone())
    }
}

#[derive(Insertable, Queryable, Serialize)]
#[diesel(table_name = staff_tokens)]
pub(crate) struct StaffToken {
    pub(crate) name: String,
    pub(crate) role: String,
    #[serde(skip)]
    pub(crate) token_hash: String,
    pub(crate) created_at: i64,
}

#[derive(Default)]
pub(crate) struct Orders {
    /// Each zone, with where its players were sent.
    pub(crate) drained: BTreeMap<String, Option<String>>,
    pub(crate) maintenance: Option<Arc<Maintenance>>,
    pub(crate) staff: Arc<[StaffToken]>,
    /// It rides along, so that the status view never waits for the database.
    pub(crate) open_reports: i64,
}

impl Store {
    pub(crate) async fn orders(&self) -> Result<Orders, Refusal> {
        self.inspect(|db| {
            let mut all = BTreeMap::from_iter(standing_orders::table.load::<(String, String)>(db)?);
            let maintenance = all.remove(MAINTENANCE).map(|terms| parse(&terms)).transpose()?;
            let drained = all.iter().filter_map(|(name, terms)| {
                let zone = name.strip_prefix(DRAIN)?;
                Some(parse(terms).map(|to| (zone.to_owned(), to)))
            });
            Ok(Orders {
                drained: drained.collect::<Result<_, _>>()?,
                maintenance,
                staff: staff_tokens::table.order(staff_tokens::name).load(db)?.into(),
                open_reports: super::reports::count_open(db)?,
            })
        })
        .await
    }

    pub(crate) async fn drain(&self, zone: &str, to: Option<String>) -> Result<(), Refusal> {
        let name = format!("{DRAIN}{zone}");
        self.run(move |session| Ok(set(session.db, &name, Some(&to))?)).await
    }

    pub(crate) async fn undrain(&self, zone: &str) -> Result<(), Refusal> {
        let name = format!("{DRAIN}{zone}");
        self.run(move |session| Ok(set(session.db, &name, None::<&()>)?)).await
    }

    pub(crate) async fn set_maintenance(&self, terms: Option<Maintenance>) -> Result<(), Refusal> {
        self.run(move |session| Ok(set(session.db, MAINTENANCE, terms.as_ref())?)).await
    }

    pub(crate) async fn add_staff_token(&self, token: StaffToken) -> Result<(), Refusal> {
        self.run_once(move |session| {
            let staff: Vec<String> =
                staff_tokens::table.select(staff_tokens::name).load(session.db)?;
            require(
                staff.iter().all(|name| names::key(name) != names::key(&token.name)),
                ErrorCode::NameTaken,
                "there is a token of that name; revoke it first",
            )?;
            require(staff.len() < MAX_STAFF, ErrorCode::InvalidArgument, "there are 1,000 tokens")?;
            diesel::insert_into(staff_tokens::table).values(&token).execute(session.db)?;
            Ok(())
        })
        .await
    }

    pub(crate) async fn remove_staff_token(&self, name: String) -> Result<(), Refusal> {
        self.run_once(move |session| {
            let staff: Vec<String> =
                staff_tokens::table.select(staff_tokens::name).load(session.db)?;
            let found = staff.iter().find(|other| names::key(other) == names::key(&name));
            let missing = Refusal::fixed(ErrorCode::InvalidArgument, "no token has that name");
            diesel::delete(staff_tokens::table.find(found.ok_or(missing)?)).execute(session.db)?;
            Ok(())
        })
        .await
    }
}

/// Changes the terms of maintenance, if it is on.
pub(super) fn edit_maintenance(
    db: &mut Db,
    edit: impl FnOnce(&mut Maintenance),
) -> QueryResult<()> {
    let stored = standing_orders::table.find(MAINTENANCE).select(standing_orders::terms);
    let Some(terms) = stored.get_result::<String>(db).optional()? else { return Ok(()) };
    let mut terms = parse(&terms)?;
    edit(&mut terms);
    set(db, MAINTENANCE, Some(&terms))
}

fn set(db: &mut Db, name: &str, terms: Option<&impl Serialize>) -> QueryResult<()> {
    diesel::delete(standing_orders::table.find(name)).execute(db)?;
    let Some(terms) = terms else { return Ok(()) };
    let row = (standing_orders::name.eq(name), standing_orders::terms.eq(json!(terms).to_string()));
    diesel::insert_into(standing_orders::table).values(row).execute(db).map(drop)
}
