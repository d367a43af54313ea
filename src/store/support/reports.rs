//! Players' reports of each other, which wait for a moderator.

use diesel::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::json;
use zoneline_model::{AccountId, CharacterId, ErrorCode, Refusal, require};

use super::json::parse;
use crate::store::Store;
use crate::store::connection::Db;
use crate::store::flows::DAY_MS;
use crate::store::job::{Failure, Session};
use crate::store::ledger::names_of;
use crate::store::schema::{accounts, reports};

const MAX_OPEN: i64 = 10_000;
const MAX_OPEN_OF_AN_ACCOUNT: i64 = 10;
const SHOWN_ROWS: i64 = 200;
/// After it was closed.
const DAYS_KEPT: i64 = 180;
const OPEN: i64 = 0;

/// Something that a player said.
#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct ChatLine {
    pub(crate) at: u64,
    pub(crate) channel: Channel,
    pub(crate) from_id: CharacterId,
    pub(crate) from: String,
    /// Of a whisper.
    pub(crate) to: Option<String>,
    pub(crate) text: String,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Channel {
    Nearby,
    Zone,
    World,
    Party,
    Guild,
    Whisper,
}

pub(crate) struct NewReport {
    pub(crate) reporter: (AccountId, CharacterId),
    pub(crate) accused: (AccountId, CharacterId),
    pub(crate) zone: String,
    pub(crate) text: String,
    pub(crate) chat: Vec<ChatLine>,
}

#[derive(Queryable)]
struct Row {
    id: i64,
    created_at: i64,
    reporter_id: i64,
    accused_id: i64,
    accused_account: i64,
    zone: String,
    text: String,
    closed_at: i64,
    closed_by: Option<String>,
    note: String,
}

#[derive(Serialize)]
pub(crate) struct Report {
    pub(super) id: i64,
    pub(super) created_at: i64,
    /// A character's name, unless it has been deleted.
    reporter: Option<String>,
    pub(super) accused: Option<String>,
    /// The login, which outlasts the character.
    accused_account: Option<String>,
    zone: String,
    pub(super) text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    chat: Option<Vec<ChatLine>>,
    pub(super) closed_at: Option<i64>,
    closed_by: Option<String>,
    pub(super) note: String,
}

impl Store {
    pub(crate) async fn file_report(&self, report: NewReport) -> Result<(), Refusal> {
        self.run_once(move |session| {
            let NewReport { reporter, accused, zone, text, chat } = &report;
            let account = reporter.0.0.cast_signed();
            // The lock keeps an account's characters from passing its limit together.
            diesel::update(accounts::table.find(account))
                .set(accounts::created_at.eq(accounts::created_at))
                .execute(session.db)?;
            let own = reports::reporter_account.eq(account).and(reports::closed_at.eq(OPEN));
            require(
                reports::table.filter(own).count().get_result::<i64>(session.db)?
                    < MAX_OPEN_OF_AN_ACCOUNT,
                ErrorCode::RateLimited,
                "ten reports of yours are waiting for a moderator",
            )?;
            let has_room = count_open(session.db)? < MAX_OPEN;
            require(
                has_room,
                ErrorCode::RateLimited,
                "too many reports are waiting; try again later",
            )?;
            let row = (
                reports::created_at.eq(session.now_ms.cast_signed()),
                reports::reporter_account.eq(account),
                reports::reporter_id.eq(reporter.1.0.cast_signed()),
                reports::accused_account.eq(accused.0.0.cast_signed()),
                reports::accused_id.eq(accused.1.0.cast_signed()),
                reports::zone.eq(zone),
                reports::complaint.eq(text),
                reports::chat.eq(json!(chat).to_string()),
                reports::note.eq(""),
            );
            diesel::insert_into(reports::table).values(row).execute(session.db)?;
            Ok(())
        })
        .await
    }

    pub(crate) async fn close_report(
        &self,
        id: i64,
        by: String,
        note: String,
    ) -> Result<(), Refusal> {
        self.run_once(move |session| {
            let closing = (
                reports::closed_at.eq(session.now_ms.cast_signed()),
                reports::closed_by.eq(&by),
                reports::note.eq(&note),
            );
            let open = reports::table.find(id).filter(reports::closed_at.eq(OPEN));
            let was_open = diesel::update(open).set(closing).execute(session.db)? == 1;
            Ok(require(was_open, ErrorCode::InvalidArgument, "no open report has that number")?)
        })
        .await
    }

    /// How many are open, and the oldest of those, or the last that were closed.
    pub(crate) async fn reports(&self, are_open: bool) -> Result<(i64, Vec<Report>), Refusal> {
        use reports::{closed_at, report_id, table};
        self.inspect(move |db| {
            let ids = table.select(report_id).limit(SHOWN_ROWS);
            let ids = match are_open {
                true => ids.filter(closed_at.eq(OPEN)).order(report_id).load(db)?,
                false => ids.filter(closed_at.gt(OPEN)).order(closed_at.desc()).load(db)?,
            };
            let mut found = load(db, ids)?;
            for report in &mut found {
                report.chat = Some(chat_of(db, report.id)?);
            }
            Ok((count_open(db)?, found))
        })
        .await
    }
}

/// The latest, newest first.
pub(super) fn against(db: &mut Db, account: AccountId) -> QueryResult<Vec<Report>> {
    let own = reports::table.filter(reports::accused_account.eq(account.0.cast_signed()));
    let ids = own.select(reports::report_id).order(reports::report_id.desc()).limit(SHOWN_ROWS);
    let ids = ids.load(db)?;
    load(db, ids)
}

/// All that it made or is the subject of, each with whether it made it.
pub(super) fn involving(db: &mut Db, account: AccountId) -> QueryResult<Vec<(bool, Report)>> {
    use reports::{accused_account, report_id, reporter_account, table};
    let account = account.0.cast_signed();
    let own = table.filter(reporter_account.eq(account).or(accused_account.eq(account)));
    let own = own.select((reporter_account, report_id)).order(report_id.desc()).limit(MAX_OPEN);
    let (reporters, ids): (Vec<_>, _) = own.load::<(i64, i64)>(db)?.into_iter().unzip();
    Ok(reporters.into_iter().map(|reporter| reporter == account).zip(load(db, ids)?).collect())
}

pub(super) fn chat_of(db: &mut Db, id: i64) -> QueryResult<Vec<ChatLine>> {
    parse(&reports::table.find(id).select(reports::chat).get_result::<String>(db)?)
}

/// Returns whether there may be more.
pub(in crate::store) fn prune(session: &mut Session<'_>) -> Result<bool, Failure> {
    use reports::{closed_at, report_id, table};
    let old = closed_at.between(OPEN + 1, session.now_ms.cast_signed() - DAYS_KEPT * DAY_MS);
    let ids: Vec<i64> = table.filter(old).select(report_id).limit(SHOWN_ROWS).load(session.db)?;
    Ok(diesel::delete(table.filter(report_id.eq_any(ids))).execute(session.db)? > 0)
}

pub(super) fn count_open(db: &mut Db) -> QueryResult<i64> {
    reports::table.filter(reports::closed_at.eq(OPEN)).count().get_result(db)
}

fn load(db: &mut Db, ids: Vec<i64>) -> QueryResult<Vec<Report>> {
    use reports::{
        accused_account, accused_id, closed_at, closed_by, complaint, created_at, note, report_id,
        reporter_id, table, zone,
    };
    let columns = (
        report_id,
        created_at,
        reporter_id,
        accused_id,
        accused_account,
        zone,
        complaint,
        closed_at,
        closed_by,
        note,
    );
    let report = |id| {
        let row: Row = table.find(id).select(columns).get_result(db)?;
        let names = names_of(db, [row.reporter_id, row.accused_id])?;
        let login = accounts::table.find(row.accused_account).select(accounts::login);
        Ok(Report {
            id: row.id,
            created_at: row.created_at,
            reporter: names.get(&row.reporter_id).cloned(),
            accused: names.get(&row.accused_id).cloned(),
            accused_account: login.get_result(db).optional()?,
            zone: row.zone,
            text: row.text,
            chat: None,
            closed_at: Some(row.closed_at).filter(|&at| at != OPEN),
            closed_by: row.closed_by,
            note: row.note,
        })
    };
    ids.into_iter().map(report).collect()
}
