//! The server process that a run starts for itself.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use serde_json::Value;
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use crate::{AS_SERVER, Options, Transport};

pub(crate) const SECRET_VARIABLE: &str = "ZONELINE_JWT_SECRET";
const START_TIMEOUT: Duration = Duration::from_secs(60);

pub(crate) struct OwnServer {
    child: Child,
    program: PathBuf,
    database: String,
    /// For the run's transport.
    pub(crate) url: String,
    pub(crate) admin: String,
    pub(crate) jwt_secret: String,
    _folder: TempDir,
}

impl OwnServer {
    pub(crate) async fn start(options: &Options) -> anyhow::Result<Self> {
        let (folder, program) = (TempDir::new()?, std::env::current_exe()?);
        let temporary = || format!("sqlite://{}", folder.path().join("world.db").display());
        let database = options.database.clone().unwrap_or_else(temporary);
        let jwt_secret = format!("{:032x}", rand::random::<u128>());

        let mut command = Command::new(&program);
        command.args([
            AS_SERVER,
            "--listen",
            "127.0.0.1:0",
            "--http",
            "127.0.0.1:0",
            "--admin",
            "127.0.0.1:0",
            "--log-format",
            "json",
        ]);
        command.env("ZONELINE_DATABASE_URL", &database).env(SECRET_VARIABLE, &jwt_secret);
        if let Some(batch) = options.db_batch {
            command.args(["--db-batch", &batch.to_string()]);
        }
        if let Some(world) = options.scenario.world(options.bots, options.npcs) {
            std::fs::write(folder.path().join("world.toml"), world)?;
            std::fs::write(folder.path().join("npcs.toml"), crate::scenario::NPCS)?;
            // A database from another run may hold the demo world's items.
            let demo = Command::new(&program)
                .args([AS_SERVER, "init"])
                .arg(folder.path().join("demo"))
                .output()
                .await?;
            ensure!(demo.status.success(), "cannot write the demo world");
            std::fs::rename(folder.path().join("demo/items.csv"), folder.path().join("items.csv"))?;
            command.arg("--config").arg(folder.path());
        }
        let mut child = command
            .env("RUST_LOG", "info")
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .kill_on_drop(true)
            .spawn()?;

        let mut log = BufReader::new(child.stderr.take().context("the server has no log")?).lines();
        let (mut address, mut admin) = (None, None);
        let wanted = if matches!(options.transport, Transport::Ws) { "http" } else { "game" };
        let pin = loop {
            let line = tokio::time::timeout(START_TIMEOUT, log.next_line())
                .await
                .context("the server did not start")??;
            let line = line.context("the server stopped as it started")?;
            let entry: Value = serde_json::from_str(&line)
                .ok()
                .with_context(|| format!("the server said: {line}"))?;
            match (entry["level"].as_str(), entry["endpoint"].as_str()) {
                (Some("ERROR"), _) => {
                    bail!("the server said: {}", entry["message"].as_str().unwrap_or(&line))
                }
                (_, Some(endpoint)) if endpoint == wanted => {
                    address = entry["address"].as_str().map(String::from)
                }
                (_, Some("admin")) => admin = entry["address"].as_str().map(String::from),
                _ => {}
            }
            if let Some(pin) = entry["pin"].as_str() {
                break pin.to_owned();
            }
        };
        tokio::spawn(async move {
            while let Ok(Some(line)) = log.next_line().await {
                if !line.contains(r#""level":"INFO""#) {
                    eprintln!("server: {line}");
                }
            }
        });
        let (address, admin) = address.zip(admin).context("the server named no address")?;
        let mut url = options.transport.url(&address);
        if matches!(options.transport, Transport::Quic) {
            url += &format!("#pin={pin}");
        }
        Ok(Self { child, program, database, url, admin, jwt_secret, _folder: folder })
    }

    pub(crate) fn process_id(&self) -> Option<u32> {
        self.child.id()
    }

    /// Kills the server, which must lose nothing by it, and returns what the audit then finds.
    pub(crate) async fn kill_and_audit(mut self) -> anyhow::Result<Vec<String>> {
        let mut findings: Vec<_> = self
            .child
            .try_wait()?
            .map(|status| format!("the server ended: {status}"))
            .into_iter()
            .collect();
        self.child.kill().await.ok();
        let mut audit = Command::new(&self.program);
        let output = audit
            .args([AS_SERVER, "audit", "--json"])
            .env("ZONELINE_DATABASE_URL", &self.database)
            .output()
            .await?;
        let report: Value =
            serde_json::from_slice(&output.stdout).context("the audit printed no report")?;
        let differences = report["differences"]
            .as_array()
            .with_context(|| format!("the audit failed: {}", report["errors"]))?;
        findings.extend(differences.iter().map(|difference| format!("audit: {difference}")));
        Ok(findings)
    }
}
