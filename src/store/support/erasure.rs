//! Removing an account, and every trace of its names. The ledger keeps its numbers.

use std::sync::Arc;

use diesel::connection::SimpleConnection;
use diesel::prelude::*;
use zoneline_model::{AccountId, Guild, HolderId, Notices, Refusal, Terms};

use super::orders::edit_maintenance;
use super::records::{AccountRow, NO_SUCH_ACCOUNT};
use super::scrubber::{ERASED, Scrubber};
use crate::store::connection::Db;
use crate::store::holders::rows as holder_rows;
use crate::store::job::{Failure, Session};
use crate::store::once::task_results;
use crate::store::schema::{
    accounts, admin_actions, backend_events, former_names, holders, item_instances, records,
    reports,
};
use crate::store::{Store, characters, listing, rows};

const ROWS_A_PAGE: i64 = 200;
const EDITS_A_STEP: usize = 100;
/// An action is recorded a moment after the rename that it made.
const RECORDING_MS: i64 = 60_000;

type Edit = Box<dyn Fn(&mut Db) -> QueryResult<usize> + Send + Sync>;

/// Adds an edit for each row of `$rows` whose `$text` holds a name.
macro_rules! find_names {
    ($db:ident, $scrubber:ident, $edits:ident, $rows:expr, $id:path: $id_type:ty, $time:path, $text:path) => {
        let mut after = <$id_type>::default();
        loop {
            let page = $rows.filter($id.gt(after)).order($id).limit(ROWS_A_PAGE);
            let page: Vec<($id_type, i64, String)> = page.select(($id, $time, $text)).load($db)?;
            let Some((last, ..)) = page.last() else { break };
            after = last.to_owned();
            for (id, written_ms, text) in page {
                let clean = $scrubber.scrub(&text, written_ms);
                if clean != text {
                    $edits.push(Box::new(move |db| {
                        diesel::update($rows.filter($id.eq(&id))).set($text.eq(&clean)).execute(db)
                    }));
                }
            }
        }
    };
}

impl Store {
    /// Returns how many characters it had, and whom to tell. The names go first, so that a second try can finish
    /// what a failure has left.
    pub(crate) async fn erase(&self, account: AccountId) -> Result<(usize, Notices), Refusal> {
        let found = self.inspect(move |db| {
            let Some(scrubber) = names_of(db, account)?.map(Arc::new) else { return Ok(None) };
            Ok(Some((find_traces(db, &scrubber)?, scrubber)))
        });
        let (mut edits, scrubber) = found.await?.ok_or(NO_SUCH_ACCOUNT)?;
        while !edits.is_empty() {
            let step = edits.split_off(edits.len().saturating_sub(EDITS_A_STEP));
            self.run(move |session| {
                Ok(step.iter().try_for_each(|edit| edit(session.db).map(drop))?)
            })
            .await?;
        }
        let erased = self.run_once(move |session| remove(session, account, &scrubber)).await?;
        // SQLite's log still holds the old pages. If it is too busy now, it overwrites them soon.
        let _ = self
            .inspect(|db| match db {
                Db::Sqlite(_) => Ok(db.batch_execute(
                    "COMMIT; PRAGMA busy_timeout = 40; PRAGMA wal_checkpoint(TRUNCATE)",
                )?),
                #[cfg(any(feature = "mariadb", feature = "postgres"))]
                _ => Ok(()),
            })
            .await;
        Ok(erased)
    }
}

fn names_of(db: &mut Db, id: AccountId) -> QueryResult<Option<Scrubber>> {
    let Some(AccountRow { login, .. }) = AccountRow::of(db, id)? else { return Ok(None) };
    let mut scrubber = Scrubber::default();
    for character in listing::list(db, id)? {
        scrubber.add(&character.name, i64::MAX);
    }
    let is_anothers = |db: &mut Db, name: &str| {
        QueryResult::Ok(listing::find(db, name)?.is_some_and(|bearer| bearer.account != id))
    };
    for former in crate::store::former_names::of(db, id)? {
        let has_passed_on = is_anothers(db, &former.name)?;
        scrubber
            .add(&former.name, if has_passed_on { former.until + RECORDING_MS } else { i64::MAX });
    }
    scrubber.add(&format!("account:{login}"), i64::MAX);
    // A subject such as `42` would take every such number with it.
    let subject =
        login.strip_prefix("token:").filter(|subject| subject.contains(char::is_alphabetic));
    for name in [login.as_str()].into_iter().chain(subject) {
        if !is_anothers(db, name)? {
            scrubber.add(name, i64::MAX);
        }
    }
    Ok(Some(scrubber))
}

/// In all text that people wrote, or that the server wrote about them.
fn find_traces(db: &mut Db, scrubber: &Arc<Scrubber>) -> QueryResult<Vec<Edit>> {
    use {admin_actions as log, reports as report, task_results as task};
    let mut edits: Vec<Edit> = Vec::new();
    find_names!(db, scrubber, edits, log::table, log::action_id: i64, log::created_at, log::arguments);
    find_names!(db, scrubber, edits, log::table, log::action_id: i64, log::created_at, log::message);
    find_names!(db, scrubber, edits, report::table, report::report_id: i64, report::created_at, report::complaint);
    find_names!(db, scrubber, edits, report::table, report::report_id: i64, report::created_at, report::chat);
    find_names!(db, scrubber, edits, report::table, report::report_id: i64, report::created_at, report::note);
    find_names!(db, scrubber, edits, task::table, task::task_id: String, task::created_at, task::result);
    find_names!(db, scrubber, edits, records::table, records::record_key: String, records::written_at, records::value);
    let banned = accounts::table.filter(accounts::ban_reason.ne(""));
    find_names!(db, scrubber, edits, banned, accounts::account_id: i64, accounts::created_at, accounts::ban_reason);
    use backend_events as event;
    find_names!(db, scrubber, edits, event::table, event::event_id: i64, event::created_at, event::data);
    find_inscriptions(db, scrubber, &mut edits)?;
    find_in_holders(db, scrubber, &mut edits)?;
    Ok(edits)
}

/// Letters, and what guilds say of themselves.
fn find_in_holders(
    db: &mut Db,
    scrubber: &Arc<Scrubber>,
    edits: &mut Vec<Edit>,
) -> QueryResult<()> {
    use holders::{holder_id, table, template_id, terms, written_at};
    let mut after = 0;
    loop {
        let page = table.filter(holder_id.gt(after)).order(holder_id).limit(10 * ROWS_A_PAGE);
        let page: Vec<(i64, i64, Option<i32>, String)> =
            page.select((holder_id, written_at, template_id, terms)).load(db)?;
        let Some(&(last, ..)) = page.last() else { return Ok(()) };
        after = last;
        // What is on the market has no text.
        for (id, written_ms, _, json) in
            page.into_iter().filter(|(_, _, template, _)| template.is_none())
        {
            let (id, scrubber) = (HolderId(id.cast_unsigned()), scrubber.clone());
            if scrub_terms(&mut holder_rows::parse(&json)?, id, &scrubber, written_ms) {
                edits.push(Box::new(move |db| {
                    let Some(mut holder) = holder_rows::lock(db, &[id])?.pop() else {
                        return Ok(0);
                    };
                    scrub_terms(&mut holder.terms, id, &scrubber, written_ms);
                    holder_rows::update(db, &holder, written_ms.cast_unsigned())
                }));
            }
        }
    }
}

/// Returns whether they held a name.
fn scrub_terms(terms: &mut Terms, id: HolderId, scrubber: &Scrubber, written_ms: i64) -> bool {
    let before = terms.clone();
    terms.texts_mut().into_iter().for_each(|text| *text = scrubber.scrub_text(text, written_ms));
    if let Terms::Guild(guild) = terms
        && scrubber.scrub_text(&guild.name, written_ms) != guild.name
    {
        guild.name = Guild::name_in_place_of_erased(id, ERASED);
    }
    *terms != before
}

/// Such as a maker's name on a sword that someone else now has.
fn find_inscriptions(
    db: &mut Db,
    scrubber: &Arc<Scrubber>,
    edits: &mut Vec<Edit>,
) -> QueryResult<()> {
    use item_instances::{created_at, item_instance_id, item_text, table};
    let mut after = 0;
    loop {
        let page = table.filter(item_text.is_not_null().and(item_instance_id.gt(after)));
        let page = page.order(item_instance_id).limit(ROWS_A_PAGE);
        let page: Vec<(i64, i64, String)> =
            page.select((item_instance_id, created_at, item_text.assume_not_null())).load(db)?;
        let Some(&(last, ..)) = page.last() else { return Ok(()) };
        after = last;
        for (id, made_ms, _) in
            page.into_iter().filter(|(_, ms, text)| scrubber.scrub(text, *ms) != *text)
        {
            let scrubber = scrubber.clone();
            // An item that moves between the reading and the writing is read again.
            let reword =
                move |db: &mut Db| rows::reword(db, id, |text| scrubber.scrub(text, made_ms));
            edits.push(Box::new(move |db| if reword(db)? == 0 { reword(db) } else { Ok(1) }));
        }
    }
}

fn remove(
    session: &mut Session<'_>,
    id: AccountId,
    scrubber: &Scrubber,
) -> Result<(usize, Notices), Failure> {
    let account = id.0.cast_signed();
    // The lock keeps it from making another character meanwhile.
    let row = accounts::table.find(account);
    diesel::update(row).set(accounts::created_at.eq(accounts::created_at)).execute(session.db)?;
    let login = AccountRow::of(session.db, id)?.ok_or(NO_SUCH_ACCOUNT)?.login;
    let listed = listing::list(session.db, id)?;
    let mut notices = Notices::new();
    for character in &listed {
        notices.extend(characters::remove(session, character.id)?);
    }

    let (db, now_ms) = (&mut *session.db, session.now_ms.cast_signed());
    diesel::delete(former_names::table.filter(former_names::account_id.eq(account))).execute(db)?;
    let involved = reports::reporter_account.eq(account).or(reports::accused_account.eq(account));
    diesel::delete(reports::table.filter(involved)).execute(db)?;
    edit_maintenance(db, |terms| {
        terms.accounts.retain(|other| *other != login);
        terms.message = scrubber.scrub_text(&terms.message, now_ms);
    })?;
    diesel::delete(row).execute(db)?;
    Ok((listed.len(), notices))
}
