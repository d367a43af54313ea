//! The lobby's tasks, when the database's reply to their COMMIT is lost.

use sha2::{Digest, Sha256};

use crate::harness::*;
use crate::resume::{enter, resume};

on_database_servers!(
    d14_registering_creating_entering_and_deleting_give_the_true_outcome,
    d14_a_ticket_and_a_resume_token_give_the_true_outcome,
);

const ACCOUNTS: &str = "UPDATE accounts SET created_at = created_at";
const CHARACTERS: &str = "UPDATE characters SET created_at = created_at";
const INVENTORIES: &str = "UPDATE character_inventories SET money = money";

/// Has a row for each connection that waits for a lock.
pub(crate) fn lock_waiters(backend: Backend) -> &'static str {
    match backend {
        Backend::Postgres => {
            "pg_locks JOIN pg_stat_activity USING (pid) WHERE NOT granted AND datname = current_database()"
        }
        _ => {
            "information_schema.processlist WHERE db = DATABASE() AND id <> CONNECTION_ID()
             AND info <> 'COMMIT' AND time_ms > 300"
        }
    }
}

struct Relayed {
    server: Server,
    proxy: Proxy,
}

impl Relayed {
    async fn on(backend: Backend) -> Self {
        let patch = "database = { workers = 1, timeout_ms = 30000, save_seconds = 3600 }
            accounts.new_characters_per_day = 2";
        let (server, proxy) = Server::behind_proxy(backend, patch).await;
        Self { server, proxy }
    }

    /// Loses the reply to the COMMIT of the first transaction of `request` that needs what `lock`
    /// takes. The only worker waits there, so no other COMMIT can come first.
    async fn losing<T>(&self, lock: &str, request: impl Future<Output = T>) -> T {
        let (mut holder, mut watcher) = (self.server.sql(), self.server.sql());
        holder.run(&format!("BEGIN; {lock}"));
        let waiters = lock_waiters(self.server.database.backend);
        let cut = async {
            eventually("the request waits", async || watcher.count(waiters) == 1).await;
            self.proxy.set(Fault::CutAfterCommit);
            holder.run("ROLLBACK");
        };
        let (outcome, ()) = tokio::join!(request, cut);
        assert_eq!(self.proxy.fault(), Fault::None, "the link was not cut");
        outcome
    }
}

async fn d14_registering_creating_entering_and_deleting_give_the_true_outcome(backend: Backend) {
    let relayed = Relayed::on(backend).await;
    let (server, mut sql) = (&relayed.server, relayed.server.sql());
    let ann = Client::connect(server.address()).await.unwrap().with_timeout(PATIENCE);
    let same_login = "INSERT INTO accounts (login) VALUES ('ann')";
    relayed.losing(same_login, ann.register("ann", "correct horse")).await.unwrap();

    let create =
        async |name: &str| ann.call(CCharacterCreateReq { character_name: name.into() }).await;
    let created = relayed.losing(ACCOUNTS, create("Ann")).await.unwrap().character.unwrap();
    assert_eq!(created.character_id.to_string(), sql.value("character_id", "characters"));
    assert_eq!(sql.count("item_instances"), 3);

    let delete = async { ann.call(CCharacterDeleteReq { character_name: "Ann".into() }).await };
    relayed.losing(INVENTORIES, delete).await.unwrap();
    assert_eq!((sql.count("characters"), sql.count("item_instances")), (0, 0));

    // The first counted once against the day's two.
    create("Anna").await.unwrap();
    relayed.losing(INVENTORIES, ann.enter("Anna", false)).await.unwrap();
    assert_eq!(sql.number("epoch", "characters"), 1.0);
    ann.operate(moving(&ann, 0, 9, 1)).await.unwrap();
    server.assert_clean_audit().await;
}

async fn d14_a_ticket_and_a_resume_token_give_the_true_outcome(backend: Backend) {
    let relayed = Relayed::on(backend).await;
    let (server, mut sql) = (&relayed.server, relayed.server.sql());
    // One lock holds up the punch, and the other the entering after it.
    for (name, lock) in [("Ann", CHARACTERS), ("Bob", INVENTORIES)] {
        let owner = logged_in(server.address(), name).await;
        let created = owner.call(CCharacterCreateReq { character_name: name.into() }).await;
        let id = created.unwrap().character.unwrap().character_id;
        let ticket = format!("t{id}.secret");
        sql.run(&format!(
            "UPDATE characters SET ticket_hash = '{}', ticket_until = {} WHERE character_id = {id}",
            hex::encode(Sha256::digest(&ticket)),
            i64::MAX
        ));
        let (mut raw, _) = relayed.losing(lock, resume(server, &ticket, 1)).await.unwrap();
        assert_eq!(resume(server, &ticket, 1).await.err(), Some(ErrorCode::ResumeExpired));
        raw.send(2, &CLogoutReq {}).await;
        assert!(matches!(raw.reply(2).await, ServerMessage::Done(_)));
        settle(&owner, name).await;
    }

    let (_playing, token) = enter(server, "Cid").await;
    eventually("Cid is saved", async || {
        sql.count("characters WHERE name = 'Cid' AND x IS NOT NULL") == 1
    })
    .await;
    let (_resumed, renewed) = relayed.losing(CHARACTERS, resume(server, &token, 1)).await.unwrap();
    assert!(resume(server, &renewed, 2).await.is_ok());
}

/// Deleting waits for the last save, which would otherwise meet the next lock.
async fn settle(owner: &Client, name: &str) {
    owner.call(CCharacterDeleteReq { character_name: name.into() }).await.unwrap();
}

#[tokio::test]
async fn kept_results_are_pruned_after_ten_minutes() {
    let mut server = Server::start("").await;
    server.player("Ann").await;
    let mut sql = server.sql();
    sql.run("UPDATE task_results SET created_at = created_at - 600001");
    let old = sql.count("task_results");
    server.player("Bob").await;
    let young = sql.count("task_results") - old;
    assert!(old > 0 && young > 0);
    server.crash_and_restart().await;
    eventually("the old ones are gone", async || sql.count("task_results") == young).await;
}
