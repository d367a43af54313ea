//! Opening a database: its migrations, and its copy of the item templates.

use std::collections::BTreeSet;
use std::path::Path;

use diesel::connection::SimpleConnection;
use diesel::migration::MigrationSource;
use diesel::prelude::*;
use diesel::sql_types::Text;
use diesel_migrations::{EmbeddedMigrations, MigrationHarness, embed_migrations};
use zoneline_model::{Catalog, TemplateId};

use super::connection::{Db, ROWS_A_STATEMENT, insert_all, on_backend};
use super::schema::{counters, item_instances, item_templates};
use super::{DatabaseUrl, StoreError};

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

/// Creates or upgrades the tables.
pub(super) fn open_to_serve(url: &DatabaseUrl) -> Result<(), StoreError> {
    let mut db = Db::connect(url)?;
    if matches!(db, Db::Sqlite(_)) {
        db.batch_execute("PRAGMA journal_mode = WAL")?;
    }
    // Nodes that start together take turns. The lock ends with the connection.
    if let Some(lock) = db.dialect().setup_lock {
        db.batch_execute(lock)?;
    }
    on_backend!(&mut db, |connection| connection.applied_migrations().map(drop))
        .map_err(StoreError::Migration)?;
    if !is_up_to_date(&mut db)? {
        let migrations = migrations(&db);
        on_backend!(&mut db, |connection| connection.run_pending_migrations(migrations).map(drop))
            .map_err(StoreError::Migration)?;
    }
    Ok(super::names::reserve_stored(&mut db)?)
}

/// Opens a database that a server has set up, and changes nothing.
pub(super) fn open_to_read(url: &DatabaseUrl) -> Result<Db, StoreError> {
    if matches!(url, DatabaseUrl::Sqlite(path) if !Path::new(path).exists()) {
        return Err(StoreError::Connect(
            "the file does not exist; the server creates it when it first starts".into(),
        ));
    }
    let mut db = Db::connect(url)?;
    if is_up_to_date(&mut db)? { Ok(db) } else { Err(StoreError::Older) }
}

/// Copies a SQLite database, as of one moment, to a new file.
pub(crate) fn back_up(url: &DatabaseUrl, target: &Path) -> Result<(), StoreError> {
    let mut db = open_to_read(url)?;
    if !matches!(db, Db::Sqlite(_)) {
        return Err(StoreError::BackupNeedsSqlite);
    }
    diesel::sql_query("VACUUM INTO ?")
        .bind::<Text, _>(target.to_string_lossy())
        .execute(&mut db)?;
    Ok(())
}

/// Fails for a database that has a migration unknown to this build.
fn is_up_to_date(db: &mut Db) -> Result<bool, StoreError> {
    #[derive(QueryableByName)]
    struct Applied {
        #[diesel(sql_type = Text)]
        version: String,
    }
    let applied: Vec<Applied> = diesel::sql_query("SELECT version FROM __diesel_schema_migrations")
        .load(db)
        .map_err(StoreError::NotZoneline)?;
    let known = MigrationSource::<diesel::sqlite::Sqlite>::migrations(&migrations(db))
        .map_err(StoreError::Migration)?;
    let known: BTreeSet<_> =
        known.iter().map(|migration| migration.name().version().to_string()).collect();
    match applied.iter().find(|applied| !known.contains(&applied.version)) {
        Some(unknown) => Err(StoreError::Newer(unknown.version.clone())),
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
