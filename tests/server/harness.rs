//! A server process on the test world, and direct access to its database.

use std::net::SocketAddr;
use std::process::{ExitStatus, Output, Stdio};
use std::sync::{Arc, Mutex};

use diesel::connection::SimpleConnection;
use diesel::prelude::*;
use serde_json::Value;
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, Command};
use tokio::task::JoinHandle;
pub(crate) use zoneline_client::proto::*;
pub(crate) use zoneline_client::{Client, Error};
pub(crate) use zoneline_test_support::*;

pub(crate) const ADMIN_TOKEN: &str = "the tests' admin token";

pub(crate) fn zoneline(arguments: &[&str]) -> Command {
    prepare(Command::new(env!("CARGO_BIN_EXE_zoneline")), arguments)
}

/// Run by a shell script, in which it is `"$0" "$@"`.
pub(crate) fn zoneline_within(script: &str, arguments: &[&str]) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_zoneline")]);
    prepare(shell, arguments)
}

fn prepare(mut command: Command, arguments: &[&str]) -> Command {
    command
        .args(arguments)
        .env_remove("ZONELINE_DATABASE_URL")
        .env("RUST_LOG", "info")
        .env("ZONELINE_CACHE", env!("CARGO_TARGET_TMPDIR"))
        .kill_on_drop(true);
    command.env("ZONELINE_JWT_SECRET", JWT_SECRET).env("ZONELINE_ADMIN_TOKEN", ADMIN_TOKEN);
    command
}

/// Runs a command to its end, and returns its exit status and all that it printed.
pub(crate) async fn run(arguments: &[&str]) -> (i32, String) {
    let output = tokio::time::timeout(PATIENCE, zoneline(arguments).output()).await;
    let Output { status, stdout, stderr } = output.expect("the command did not end").unwrap();
    (status.code().unwrap(), String::from_utf8([stdout, stderr].concat()).unwrap())
}

pub(crate) async fn run_json(arguments: &[&str]) -> (i32, Value) {
    let (status, output) = run(&[arguments, &["--json"]].concat()).await;
    (status, serde_json::from_str(&output).unwrap_or_else(|_| panic!("not JSON: {output}")))
}

pub(crate) struct Process {
    pub(crate) child: Child,
    /// By the endpoint's name in the log.
    pub(crate) endpoints: std::collections::BTreeMap<String, SocketAddr>,
    pub(crate) pin: String,
    log: Arc<Mutex<Vec<Value>>>,
    pub(crate) log_reader: JoinHandle<()>,
}

impl Process {
    /// On free loopback ports, except for the addresses that `command` names.
    pub(crate) async fn start(command: Command) -> Self {
        Self::spawn(command).started().await
    }

    /// It has no endpoints until it has [`started`](Self::started).
    pub(crate) fn spawn(mut command: Command) -> Self {
        for flag in ["--listen", "--http", "--admin"] {
            if !command.as_std().get_args().any(|argument| argument == flag) {
                command.args([flag, "127.0.0.1:0"]);
            }
        }
        command.args(["--log-format", "json"]).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
        let log = Arc::<Mutex<Vec<_>>>::default();
        let shared = log.clone();
        let log_reader = tokio::spawn(async move {
            while let Ok(Some(line)) = lines.next_line().await {
                println!("server: {line}");
                shared.lock().unwrap().push(serde_json::from_str(&line).unwrap_or(line.into()));
            }
        });
        Self { child, endpoints: Default::default(), pin: String::new(), log, log_reader }
    }

    pub(crate) async fn started(mut self) -> Self {
        self.await_log("the world is running").await;
        for entry in self.log.lock().unwrap().iter() {
            assert!(entry.is_object() && entry["level"] != "ERROR", "{entry}");
            if let Some(pin) = entry["pin"].as_str() {
                self.pin = pin.into();
                break;
            }
            if let Some((name, address)) = entry["endpoint"].as_str().zip(entry["address"].as_str())
            {
                self.endpoints.insert(name.into(), address.parse().unwrap());
            }
        }
        self
    }

    pub(crate) async fn await_log(&self, words: &str) {
        eventually(&format!("the log has {words:?}"), async || {
            let (has_ended, has_words) =
                (self.log_reader.is_finished(), !self.logged(words).is_empty());
            assert!(has_words || !has_ended, "the server has ended: {}", self.whole_log());
            has_words
        })
        .await;
    }

    /// Waits until `/readyz` has this status, and returns its whole answer.
    pub(crate) async fn await_readiness(&self, status: u16) -> String {
        let mut answer = String::new();
        eventually(&format!("/readyz says {status}"), async || {
            answer = http(self.endpoints["admin"], "GET /readyz").await;
            answer.split(' ').nth(1) == Some(&status.to_string())
        })
        .await;
        answer
    }

    /// The value of a metric that has no labels.
    pub(crate) async fn metric(&self, name: &str) -> f64 {
        let metrics = http(self.endpoints["admin"], "GET /metrics").await;
        metrics.lines().find_map(|line| line.strip_prefix(name)?.trim().parse().ok()).unwrap()
    }

    pub(crate) fn whole_log(&self) -> String {
        Value::from(self.log.lock().unwrap().clone()).to_string()
    }

    /// The entries of the log so far whose message has these words.
    pub(crate) fn logged(&self, words: &str) -> Vec<Value> {
        let has_words =
            |entry: &&Value| entry["message"].as_str().is_some_and(|text| text.contains(words));
        self.log.lock().unwrap().iter().filter(has_words).cloned().collect()
    }

    pub(crate) async fn send_signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.id().unwrap());
        assert!(Command::new("sh").args(["-c", &kill]).status().await.unwrap().success());
    }

    pub(crate) async fn admin(&self, arguments: &[&str]) -> (i32, Value) {
        run_json(&[&["admin", "--admin", &self.endpoints["admin"].to_string()], arguments].concat())
            .await
    }

    /// An action that must work. Returns its answer.
    pub(crate) async fn order(&self, arguments: &[&str]) -> Value {
        let (status, answer) = self.admin(arguments).await;
        assert_eq!(status, 0, "{arguments:?}: {answer}");
        answer
    }

    /// An action that must fail. Returns why.
    pub(crate) async fn refused(&self, arguments: &[&str]) -> String {
        let (status, answer) = self.admin(arguments).await;
        assert_eq!(status, 1, "{arguments:?}: {answer}");
        answer["errors"][0]["message"].as_str().unwrap().into()
    }

    /// Signals it, and waits for its end.
    pub(crate) async fn signal(&mut self, name: &str) -> ExitStatus {
        self.send_signal(name).await;
        tokio::time::timeout(PATIENCE, self.child.wait())
            .await
            .expect("the server did not stop")
            .unwrap()
    }
}

pub(crate) struct Server {
    pub(crate) process: Process,
    pub(crate) database: Database,
    pub(crate) world: TempDir,
    /// The way by which the server reaches the database.
    url: String,
}

impl Server {
    /// On SQLite. `patch` is merged into the test world's `world.toml`.
    pub(crate) async fn start(patch: &str) -> Self {
        Self::on(Backend::Sqlite, patch).await
    }

    pub(crate) async fn on(backend: Backend, patch: &str) -> Self {
        Self::with(backend, patch, &[]).await
    }

    #[cfg(any(feature = "mariadb", feature = "postgres"))]
    pub(crate) async fn behind_proxy(backend: Backend, patch: &str) -> (Self, Proxy) {
        let database = Database::new(backend);
        let direct = database.address.unwrap();
        let proxy = Proxy::to(direct).await;
        let url = database.url.replace(&direct.to_string(), &proxy.address.to_string());
        (Self::launch(url, database, patch, &[]).await, proxy)
    }

    /// With further flags.
    pub(crate) async fn with(backend: Backend, patch: &str, flags: &[&str]) -> Self {
        let database = Database::new(backend);
        Self::launch(database.url.clone(), database, patch, flags).await
    }

    pub(crate) async fn launch(
        url: String,
        database: Database,
        patch: &str,
        flags: &[&str],
    ) -> Self {
        let world = write_world(patch);
        let arguments = ["--config", world.path().to_str().unwrap(), "--database", &url];
        let process = Process::start(zoneline(&[&arguments, flags].concat())).await;
        Self { process, database, world, url }
    }

    pub(crate) fn arguments(&self) -> [&str; 4] {
        ["--config", self.world.path().to_str().unwrap(), "--database", &self.url]
    }

    /// Another process on the same world and database.
    pub(crate) async fn twin(&self) -> Process {
        Process::start(zoneline(&self.arguments())).await
    }

    /// `kill -9`, unless it has already ended, and a new start.
    pub(crate) async fn crash_and_restart(&mut self) {
        self.process.child.kill().await.ok();
        self.process = self.twin().await;
    }

    /// A new start on the ports of the process that has ended, so that its clients can resume.
    pub(crate) async fn restart_in_place(&mut self) {
        let [game, http] = ["game", "http"].map(|name| self.process.endpoints[name].to_string());
        let mut command = zoneline(&self.arguments());
        command.args(["--listen", &game, "--http", &http]);
        self.process = Process::start(command).await;
    }

    /// Writes a file of the world.
    pub(crate) fn write(&self, file: &str, text: &str) {
        let path = self.world.path().join(file);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    pub(crate) fn read(&self, file: &str) -> String {
        std::fs::read_to_string(self.world.path().join(file)).unwrap()
    }

    /// Writes `world.toml` anew, as the test world with `patch`.
    pub(crate) fn patch(&self, patch: &str) {
        self.write(
            "world.toml",
            &std::fs::read_to_string(write_world(patch).path().join("world.toml")).unwrap(),
        );
    }

    pub(crate) fn route(&self, transport: Transport) -> Route {
        let is_http = matches!(transport, Transport::Ws | Transport::Wss | Transport::Json);
        let address = self.process.endpoints[if is_http { "http" } else { "game" }];
        let certificate =
            self.sql().value("value", "secrets WHERE name = 'development_certificate'");
        Route { transport, address, certificate }
    }

    pub(crate) fn address(&self) -> SocketAddr {
        self.process.endpoints["game"]
    }

    pub(crate) async fn player(&self, name: &str) -> Client {
        player(self.address(), name).await
    }

    /// Creates a character, and changes its row before it first enters.
    pub(crate) async fn player_with(&self, name: &str, assignments: &str) -> Client {
        let client = logged_in(self.address(), name).await;
        client.call(CCharacterCreateReq { character_name: name.into() }).await.unwrap();
        self.sql().run(&format!("UPDATE characters SET {assignments} WHERE name = '{name}'"));
        client.enter(name, false).await.unwrap();
        client
    }

    pub(crate) async fn admin(&self, arguments: &[&str]) -> (i32, Value) {
        self.process.admin(arguments).await
    }

    /// Grants, and waits for the player to hear of it.
    pub(crate) async fn grant(&self, client: &Client, template: u32, count: u32) {
        let name = client.mirror(|mirror| mirror.me().unwrap().name.clone());
        let (status, reply) =
            self.admin(&["grant", &name, &template.to_string(), &count.to_string()]).await;
        assert_eq!(status, 0, "{reply}");
        client.wait_until(|mirror| reply["revision"] == mirror.inventory().revision).await.unwrap();
    }

    /// Waits until so many jobs wait for a database worker.
    pub(crate) async fn await_queue(&self, length: u64) {
        eventually("the queue has its length", async || {
            self.admin(&["status"]).await.1["database_queue"] == length
        })
        .await;
    }

    pub(crate) async fn audit(&self, more: &[&str]) -> (i32, Value) {
        run_json(&[&["audit", "--database", &self.database.url], more].concat()).await
    }

    pub(crate) async fn assert_clean_audit(&self) {
        let (status, report) = self.audit(&[]).await;
        assert_eq!((status, &report["differences"]), (0, &serde_json::json!([])), "{report}");
    }

    pub(crate) fn sql(&self) -> Sql {
        Sql::connect(&self.database)
    }

    pub(crate) async fn metric(&self, name: &str) -> f64 {
        self.process.metric(name).await
    }

    /// Keeps the server from writing any character until the result is dropped.
    pub(crate) fn hold_writes(&self) -> Sql {
        let mut sql = self.sql();
        sql.run("BEGIN; UPDATE characters SET created_at = created_at");
        sql
    }
}

#[derive(diesel::MultiConnection)]
pub(crate) enum Sql {
    Sqlite(diesel::SqliteConnection),
    #[cfg(feature = "mariadb")]
    Mariadb(diesel::MariadbConnection),
    #[cfg(feature = "postgres")]
    Postgres(diesel::PgConnection),
}

impl Sql {
    pub(crate) fn connect(database: &Database) -> Self {
        Self::at(database.backend, &database.url)
    }

    pub(crate) fn at(backend: Backend, url: &str) -> Self {
        match backend {
            #[cfg(feature = "mariadb")]
            Backend::Mariadb => Self::Mariadb(Connection::establish(url).unwrap()),
            #[cfg(feature = "postgres")]
            Backend::Postgres => Self::Postgres(Connection::establish(url).unwrap()),
            _ => {
                let mut sql =
                    Self::Sqlite(Connection::establish(&url["sqlite://".len()..]).unwrap());
                sql.run("PRAGMA busy_timeout = 60000");
                sql
            }
        }
    }

    pub(crate) fn run(&mut self, statements: &str) {
        self.batch_execute(statements).unwrap();
    }

    /// The one value of `SELECT expression FROM rest`, as text.
    pub(crate) fn value(&mut self, expression: &str, rest: &str) -> String {
        #[derive(QueryableByName)]
        struct Row {
            #[diesel(sql_type = diesel::sql_types::Text)]
            answer: String,
        }
        let query = format!("SELECT CAST({expression} AS VARCHAR(2000)) AS answer FROM {rest}");
        diesel::sql_query(query).get_result::<Row>(self).unwrap().answer
    }

    pub(crate) fn number(&mut self, expression: &str, rest: &str) -> f64 {
        self.value(expression, rest).parse().unwrap()
    }

    pub(crate) fn count(&mut self, rest: &str) -> u64 {
        self.number("COUNT(*)", rest) as u64
    }
}

pub(crate) fn inventory(client: &Client) -> SInventorySnapshot {
    client.mirror(|mirror| mirror.inventory().clone())
}

/// Slot, template and quantity of each stack.
pub(crate) fn layout(items: &[InventoryItem]) -> Vec<(u32, u32, u32)> {
    items.iter().map(|item| (item.slot_index, item.template_id, item.quantity)).collect()
}

pub(crate) fn bag(client: &Client) -> Vec<(u32, u32, u32)> {
    layout(&inventory(client).items)
}

pub(crate) fn item_at(client: &Client, slot: u32) -> InventoryItem {
    inventory(client)
        .items
        .into_iter()
        .find(|item| item.slot_index == slot)
        .expect("the slot is empty")
}

pub(crate) fn id_at(client: &Client, slot: u32) -> u64 {
    item_at(client, slot).item_instance_id
}

pub(crate) fn moving(
    client: &Client,
    source_slot: u32,
    destination_slot: u32,
    quantity: u32,
) -> CInventoryMoveReq {
    let item_instance_id = id_at(client, source_slot);
    client.stamp(CInventoryMoveReq {
        item_instance_id,
        source_slot,
        destination_slot,
        quantity,
        ..Default::default()
    })
}

pub(crate) fn using(client: &Client, slot_index: u32) -> CInventoryUseReq {
    client.stamp(CInventoryUseReq {
        item_instance_id: id_at(client, slot_index),
        slot_index,
        ..Default::default()
    })
}

pub(crate) fn health(client: &Client) -> u32 {
    client.mirror(|mirror| mirror.me().unwrap().health)
}

pub(crate) fn zone(client: &Client) -> String {
    client.mirror(|mirror| mirror.zone().zone.clone())
}

#[track_caller]
pub(crate) fn code<T: std::fmt::Debug>(result: Result<T, Error>) -> ErrorCode {
    let error = result.expect_err("it should be refused");
    error.code().unwrap_or_else(|| panic!("not a refusal: {error}"))
}

/// The code with which an operation is refused. Checks that it changed nothing.
pub(crate) async fn refusal<R>(client: &Client, operation: R) -> ErrorCode
where
    R: Operation<Reply = SInventoryOperationResult>,
{
    let before = inventory(client);
    let refused = code(client.operate(operation).await);
    assert_eq!(client.call(CInventorySnapshotReq {}).await.unwrap(), before);
    refused
}

/// Walks into the zone's portal, and waits for the next zone.
pub(crate) async fn cross(client: &Client) {
    let visit = client.mirror(|mirror| mirror.zone().visit);
    client.move_to(PORTAL[0], PORTAL[1]).unwrap();
    client.wait_until(|mirror| mirror.zone().visit > visit).await.unwrap();
}

#[track_caller]
pub(crate) fn assert_near(actual: [f32; 2], expected: [f32; 2]) {
    assert!(
        (actual[0] - expected[0]).hypot(actual[1] - expected[1]) < 0.05,
        "at {actual:?}, not {expected:?}"
    );
}

pub(crate) async fn http(address: std::net::SocketAddr, request: &str) -> String {
    let mut stream = tokio::net::TcpStream::connect(address).await.unwrap();
    stream.write_all(format!("{request} HTTP/1.0\r\n\r\n").as_bytes()).await.unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).await.unwrap();
    response
}

pub(crate) async fn next_chat(events: &mut zoneline_client::Events) -> SChat {
    next_push(events, |push| match push {
        ServerMessage::Chat(chat) => Some(chat.clone()),
        _ => None,
    })
    .await
}

pub(crate) async fn arrive(client: &Client, zone: &str) {
    client.wait_until(|mirror| mirror.zone().zone == zone).await.unwrap();
}

#[track_caller]
pub(crate) fn error_code(message: ServerMessage) -> ErrorCode {
    let ServerMessage::Error(error) = message else { panic!("not an error: {message:?}") };
    error.code()
}
