//! The world that a run starts for itself: its files, its database, and one process or three.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use serde_json::Value;
use tempfile::TempDir;
use tokio::process::Command;

use crate::process::Process;
use crate::{AS_SERVER, Options, worlds};

pub(crate) const SECRET_VARIABLE: &str = "ZONELINE_JWT_SECRET";
const CLUSTER_NODES: usize = 3;

pub(crate) struct OwnServer {
    /// In a cluster, each is the node that [`node_name`] names.
    pub(crate) processes: Vec<Process>,
    /// Signs the bots' tokens, and is the admin token too.
    pub(crate) secret: String,
    program: PathBuf,
    database: String,
    flags: Vec<String>,
    journal: Option<PathBuf>,
    folder: TempDir,
}

pub(crate) fn node_name(index: usize) -> String {
    format!("node{}", index + 1)
}

impl OwnServer {
    pub(crate) async fn start(options: &Options) -> anyhow::Result<Self> {
        let folder = TempDir::new()?;
        let temporary = || format!("sqlite://{}", folder.path().join("world.db").display());
        let mut server = Self {
            processes: Vec::new(),
            secret: format!("{:032x}", rand::random::<u128>()),
            program: std::env::current_exe()?,
            database: options.database.clone().unwrap_or_else(temporary),
            flags: options
                .db_batch
                .iter()
                .flat_map(|batch| ["--db-batch".into(), batch.to_string()])
                .collect(),
            journal: options.journal.clone(),
            folder,
        };
        server.write_world(options).await?;
        server
            .flags
            .extend(options.cluster.iter().flat_map(|url| ["--cluster".into(), url.clone()]));
        for index in 0..if options.cluster.is_some() { CLUSTER_NODES } else { 1 } {
            let mut command = server.serve();
            command.args(options.cluster.iter().flat_map(|_| ["--node".into(), node_name(index)]));
            server.processes.push(Process::start(command, None).await?);
        }
        Ok(server)
    }

    pub(crate) fn world_file(&self, name: &str) -> PathBuf {
        self.folder.path().join("world").join(name)
    }

    /// Starts the one process again, on the same ports.
    pub(crate) async fn restart(&mut self) -> anyhow::Result<()> {
        self.processes[0] = Process::start(self.serve(), self.processes.first()).await?;
        Ok(())
    }

    /// Runs a `zoneline` command with `--json`.
    pub(crate) async fn ask(&self, arguments: &[&str]) -> anyhow::Result<Value> {
        let output = self.command().args(arguments).arg("--json").output().await?;
        serde_json::from_slice(&output.stdout)
            .with_context(|| format!("`{}` printed no report", arguments.join(" ")))
    }

    pub(crate) async fn admin(&self, action: &str) -> anyhow::Result<Value> {
        self.ask(&["admin", "--admin", self.processes[0].address("admin"), action]).await
    }

    /// Kills the servers, which must lose nothing by it, and returns what the audit then finds.
    pub(crate) async fn kill_and_audit(&mut self) -> anyhow::Result<Vec<String>> {
        let mut findings = Vec::new();
        for mut process in self.processes.drain(..) {
            findings.extend(
                process.child.try_wait()?.map(|status| format!("a server ended: {status}")),
            );
            process.child.kill().await.ok();
        }
        let report = self.ask(&["audit"]).await?;
        let differences = report["differences"].as_array();
        let differences =
            differences.with_context(|| format!("the audit failed: {}", report["errors"]))?;
        findings.extend(differences.iter().map(|difference| format!("audit: {difference}")));
        Ok(findings)
    }

    async fn write_world(&self, options: &Options) -> anyhow::Result<()> {
        let written = self.command().arg("init").arg(self.world_file("")).output().await?;
        ensure!(written.status.success(), "cannot write the demo world");
        worlds::prepare(&self.world_file(""), options)
    }

    fn serve(&self) -> Command {
        let mut command = self.command();
        command.arg("--config").arg(self.world_file("")).args(&self.flags);
        self.journal.iter().for_each(|folder| _ = command.arg("--journal").arg(folder));
        command
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command
            .arg(AS_SERVER)
            .env("ZONELINE_DATABASE_URL", &self.database)
            .env_remove("ZONELINE_CLUSTER_URL");
        command.envs([SECRET_VARIABLE, "ZONELINE_ADMIN_TOKEN"].map(|name| (name, &self.secret)));
        command.kill_on_drop(true);
        command
    }
}
