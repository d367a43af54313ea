//! Opening a database: its migrations, and its copy of the item templates.

use std::collections::BTreeSet;
use std::time::Duration;

use diesel::connection::SimpleConnection;
use diesel::migration::MigrationSource;
use diesel::prelude::*;
use diesel::sql_types::Text;
use diesel_migrations::{EmbeddedMigrations, MigrationHarness, embed_migrations};
use zoneline_model::{Catalog, TemplateId};

use super::connection::{Db, ROWS_A_STATEMENT, insert_all, on_backend};
use super::link::Links;
use super::schema::{counters, item_instances, item_templates};
use super::sqlite_file::SetUpLock;
use super::{DatabaseUrl, StoreError, probe};

const SQLITE: EmbeddedMigrations = embed_migrations!("migrations/sqlite");
#[cfg(feature = "mariadb")]
const MARIADB: EmbeddedMigrations = embed_migrations!("migrations/mariadb");
#[cfg(feature = "postgres")]
const POSTGRES: EmbeddedMigrations = embed_migrations!("migrations/postgres");

fn migrations(db: &Db) -> EmbeddedMigrations {
    match db {
        Db::Sqlite(_) => SQLITE,
        #[cfg(feature = "mariadb")]
        Db::Mariadb(_) => MARIADB,
        #[cfg(feature = "postgres")]
        Db::Postgres(_) => POSTGRES,
    }
}

/// Creates or upgrades the tables. Servers that start together take turns.
pub(super) fn open_to_serve(url: &DatabaseUrl) -> Result<(), StoreError> {
    let server = match url {
        DatabaseUrl::Sqlite(path) => return set_up_file(path),
        DatabaseUrl::Server(server) => server,
    };
    // A migration takes as long as it takes.
    let attempt = || Links::to(url).connect()?.call(Duration::MAX, set_up_server)?;
    let judge = |error| match error {
        StoreError::Newer(_) => Err(error),
        _ if matches!(error, StoreError::Silent) || !probe::is_up(server) => {
            Err(StoreError::NotUp(error.to_string()))
        }
        _ => Ok(error),
    };
    let Err(first) = attempt() else { return Ok(()) };
    judge(first)?;
    // It may have come up just after the first attempt.
    attempt().or_else(|second| Err(judge(second)?))
}

fn set_up_file(path: &str) -> Result<(), StoreError> {
    let lock = SetUpLock::take(path.as_ref())?;
    let mut db = Db::open_or_create(path)?;
    // A server that already runs on the file may keep it busy.
    db.batch_execute("PRAGMA busy_timeout = 60000; PRAGMA journal_mode = WAL")?;
    set_up(&mut db)?;
    Ok(lock.note_world()?)
}

/// The idle timeouts free the lock of a node that vanishes while it has it.
fn set_up_server(db: &mut Db) -> Result<(), StoreError> {
    #[cfg(feature = "mariadb")]
    if matches!(db, Db::Mariadb(_)) {
        // The lock ends with the connection.
        db.batch_execute(
            "SET SESSION wait_timeout = 20; DO GET_LOCK(CONCAT('zoneline.', DATABASE()), 604800)",
        )?;
        return set_up(db);
    }
    // The lock ends with the transaction, since a pooler's connection outlives its client.
    db.transaction(|db| {
        db.batch_execute(
            "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = 0;
             SET LOCAL idle_in_transaction_session_timeout = '20s'; SELECT pg_advisory_xact_lock(7777)",
        )?;
        set_up(db)
    })
}

fn set_up(db: &mut Db) -> Result<(), StoreError> {
    on_backend!(&mut *db, |connection| connection.applied_migrations().map(drop))
        .map_err(StoreError::Migration)?;
    if !is_up_to_date(db)? {
        let migrations = migrations(db);
        on_backend!(&mut *db, |connection| connection.run_pending_migrations(migrations).map(drop))
            .map_err(StoreError::Migration)?;
    }
    super::names::reserve_stored(db)?;
    // A database that takes no writes fails the start here, where the cause is known.
    Ok(write_heartbeat(db)?)
}

pub(super) fn write_heartbeat(db: &mut Db) -> QueryResult<()> {
    let counter = counters::table.find("heartbeat");
    diesel::update(counter).set(counters::value.eq(counters::value + 1)).execute(db).map(drop)
}

/// Opens a database that a server has set up, and changes nothing.
pub(super) fn open_to_read(url: &DatabaseUrl) -> Result<Db, StoreError> {
    let mut db = Db::connect(url)?;
    if is_up_to_date(&mut db)? { Ok(db) } else { Err(StoreError::Older) }
}

pub(super) fn applied_migrations(db: &mut Db) -> Result<Vec<String>, StoreError> {
    #[derive(QueryableByName)]
    struct Applied {
        #[diesel(sql_type = Text)]
        version: String,
    }
    let applied: Vec<Applied> = diesel::sql_query("SELECT version FROM __diesel_schema_migrations")
        .load(db)
        .map_err(StoreError::NotZoneline)?;
    Ok(applied.into_iter().map(|applied| applied.version).collect())
}

/// Fails for a database that has a migration unknown to this build.
fn is_up_to_date(db: &mut Db) -> Result<bool, StoreError> {
    let applied = applied_migrations(db)?;
    let known = MigrationSource::<diesel::sqlite::Sqlite>::migrations(&migrations(db))
        .map_err(StoreError::Migration)?;
    let known: BTreeSet<_> =
        known.iter().map(|migration| migration.name().version().to_string()).collect();
    match applied.iter().find(|applied| !known.contains(*applied)) {
        Some(unknown) => Err(StoreError::Newer(unknown.clone())),
        None => Ok(applied.len() == known.len()),
    }
}

#[derive(PartialEq, Insertable, Queryable)]
#[diesel(table_name = item_templates, treat_none_as_default_value = false)]
struct TemplateRow {
    template_id: i32,
    name: String,
    max_stack: i32,
    usable: i32,
    effect_type: i32,
    effect_value: i32,
}

/// Fails if `catalog` lacks a template of which an item exists.
pub(super) fn check_templates(db: &mut Db, catalog: &Catalog) -> Result<(), StoreError> {
    let stored: Vec<i32> = item_templates::table.select(item_templates::template_id).load(db)?;
    let is_gone = |id: &i32| catalog.get(TemplateId(id.cast_unsigned())).is_none();
    let gone: Vec<_> = stored.into_iter().filter(is_gone).collect();
    for gone in gone.chunks(ROWS_A_STATEMENT) {
        let owned = item_instances::table.filter(item_instances::template_id.eq_any(gone));
        if let Some(id) = owned.select(item_instances::template_id).first::<i32>(db).optional()? {
            return Err(StoreError::TemplateInUse(TemplateId(id.cast_unsigned())));
        }
    }
    Ok(())
}

pub(super) fn sync_templates(db: &mut Db, catalog: &Catalog) -> Result<(), StoreError> {
    // The counter's row lock keeps two nodes from rewriting the table at once.
    let counter = counters::table.find("next_item_id");
    diesel::update(counter).set(counters::value.eq(counters::value)).execute(db)?;
    let rows = catalog.iter().map(|template| TemplateRow {
        template_id: template.id.0.cast_signed(),
        name: template.name.clone(),
        max_stack: template.max_stack.cast_signed(),
        usable: template.usable.into(),
        effect_type: template.effect_type.cast_signed(),
        effect_value: template.effect_value.cast_signed(),
    });
    let rows: Vec<_> = rows.collect();
    let stored: Vec<TemplateRow> =
        item_templates::table.order(item_templates::template_id).load(db)?;
    if stored == rows {
        return Ok(());
    }
    check_templates(db, catalog)?;
    diesel::delete(item_templates::table).execute(db)?;
    Ok(insert_all!(db, item_templates::table, rows)?)
}
