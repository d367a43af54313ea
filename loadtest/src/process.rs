//! One server process.

use std::collections::BTreeMap;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, bail};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use crate::Transport;

const START_TIMEOUT: Duration = Duration::from_secs(60);
/// The flag of each address, and its name in the log.
const ENDPOINTS: [(&str, &str); 3] =
    [("--listen", "game"), ("--http", "http"), ("--admin", "admin")];

pub(crate) struct Process {
    pub(crate) child: Child,
    addresses: BTreeMap<String, String>,
    pin: String,
}

impl Process {
    /// On free loopback ports, or else on those of `earlier`, which has ended.
    pub(crate) async fn start(
        mut command: Command,
        earlier: Option<&Self>,
    ) -> anyhow::Result<Self> {
        for (flag, name) in ENDPOINTS {
            command.args([flag, earlier.map_or("127.0.0.1:0", |earlier| earlier.address(name))]);
        }
        command.args(["--log-format", "json"]).env("RUST_LOG", "info");
        let mut child =
            command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?;

        let mut log = BufReader::new(child.stderr.take().context("the server has no log")?).lines();
        let mut addresses = BTreeMap::new();
        let pin = loop {
            let line = tokio::time::timeout(START_TIMEOUT, log.next_line()).await;
            let line = line
                .context("the server did not start")??
                .context("the server stopped as it started")?;
            let entry: Value = serde_json::from_str(&line)
                .ok()
                .with_context(|| format!("the server said: {line}"))?;
            if entry["level"] == "ERROR" {
                bail!("the server said: {}", entry["message"].as_str().unwrap_or(&line));
            } else if let Some(pin) = entry["pin"].as_str() {
                break pin.to_owned();
            }
            let endpoint = entry["endpoint"].as_str().zip(entry["address"].as_str());
            addresses.extend(endpoint.map(|(name, address)| (name.to_owned(), address.to_owned())));
        };
        tokio::spawn(async move {
            while let Ok(Some(line)) = log.next_line().await {
                // The run judges its own actions.
                if !line.contains(r#""level":"INFO""#) && !line.contains(r#""action":"#) {
                    eprintln!("server: {line}");
                }
            }
        });
        Ok(Self { child, addresses, pin })
    }

    pub(crate) fn address(&self, endpoint: &str) -> &str {
        self.addresses.get(endpoint).map_or("", String::as_str)
    }

    pub(crate) fn url(&self, transport: Transport) -> String {
        match transport {
            Transport::Tcp => transport.url(self.address("game")),
            Transport::Ws => transport.url(self.address("http")),
            Transport::Quic => format!("{}#pin={}", transport.url(self.address("game")), self.pin),
        }
    }
}
