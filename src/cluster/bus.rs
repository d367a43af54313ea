//! Messages between nodes: JSON on NATS subjects.
//!
//! Nodes of different versions talk during an upgrade, so messages only ever gain fields.

use std::error::Error;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow, bail};
use async_nats::connection::State;
use async_nats::{Client, ConnectError, ConnectErrorKind, ConnectOptions, Subscriber};
use futures_util::StreamExt;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::Semaphore;
use zoneline_model::{ErrorCode, Refusal};

use super::address::{self, Credentials};
use super::directory::name_of;
use crate::settings::ClusterSettings;
use crate::waiting::Waiting;

pub(super) const CUT_OFF: Refusal =
    Refusal::fixed(ErrorCode::Busy, "this node cannot reach the others just now; try again");
const RECONNECT_PAUSE: Duration = Duration::from_millis(250);
/// Three unanswered pings end a connection.
const PING_INTERVAL: Duration = Duration::from_secs(1);
/// Of each topic. Beyond these, messages are dropped.
const MAX_WAITING_MESSAGES: usize = 16_384;

#[derive(Clone)]
pub(crate) struct Bus {
    pub(super) client: Client,
    world: Arc<str>,
    node: Arc<str>,
}

impl Bus {
    /// `urls` are joined by commas, and may hold a user and password, or a token. Waits for as
    /// long as no server is up.
    pub(super) async fn connect(
        urls: &str,
        node: &str,
        settings: &ClusterSettings,
        folder: &Path,
    ) -> anyhow::Result<Self> {
        // Without the credentials, which the library would log.
        let (servers, credentials) = address::parse(urls).map_err(|why| anyhow!(why))?;
        let (service, mut waiting) =
            (format!("NATS at {}", servers.join(", ")), Waiting::default());
        let client = loop {
            let options = connect_options(&credentials, settings, folder).await?.name(node);
            match options.connect(&servers).await {
                Ok(client) => break client,
                Err(error) if is_not_up(&error) => {
                    waiting.pause(service.clone(), error.to_string()).await
                }
                Err(error) => bail!(
                    "cannot connect to {service} (from --cluster or ZONELINE_CLUSTER_URL): {error}"
                ),
            }
        };
        Ok(Self { client, world: settings.name.as_str().into(), node: node.into() })
    }

    pub(super) fn is_connected(&self) -> bool {
        self.client.connection_state() == State::Connected
    }

    /// Whether NATS is itself a cluster.
    pub(super) fn is_replicated(&self) -> bool {
        self.client.server_info().cluster.is_some()
    }

    /// Asks one node. A node that is silent, or out of reach, gives `Busy`.
    pub(crate) async fn call<R: DeserializeOwned>(
        &self,
        (node, topic): (&str, &str),
        request: &impl Serialize,
        patience: Duration,
    ) -> Result<R, Refusal> {
        if !self.is_connected() {
            return Err(CUT_OFF);
        }
        let subject = format!("{}.to.{node}.{topic}", self.world);
        let request = async_nats::Request::new().payload(encode(request)).timeout(Some(patience));
        let reply =
            tokio::time::timeout(patience, self.client.send_request(subject, request)).await;
        let silent =
            || Refusal::new(ErrorCode::Busy, format!("the node {} does not answer", name_of(node)));
        let reply = reply.ok().and_then(Result::ok).ok_or_else(silent)?;
        let reply: Result<R, Refusal> =
            serde_json::from_slice(&reply.payload).map_err(|_| Refusal::INTERNAL)?;
        reply
    }

    /// Tells every node, this one too, at most once.
    pub(super) async fn broadcast(
        &self,
        topic: &str,
        message: &impl Serialize,
    ) -> Result<(), Refusal> {
        let publish = self.client.publish(format!("{}.all.{topic}", self.world), encode(message));
        let is_sent = self.is_connected()
            && matches!(tokio::time::timeout(PING_INTERVAL, publish).await, Ok(Ok(())));
        if is_sent { Ok(()) } else { Err(CUT_OFF) }
    }

    /// Subscribes, and returns the task that answers up to `at_once` requests at a time.
    pub(crate) async fn serve<Q, R, F, H>(
        &self,
        topic: &str,
        at_once: usize,
        answer: H,
    ) -> anyhow::Result<impl Future<Output = ()> + Send + use<Q, R, F, H>>
    where
        Q: DeserializeOwned,
        R: Serialize + Send,
        F: Future<Output = Result<R, Refusal>> + Send + 'static,
        H: Fn(Q) -> F + Send,
    {
        let mut requests = self.subscribe(format!("to.{}.{topic}", self.node)).await?;
        let (client, places) = (self.client.clone(), Arc::new(Semaphore::new(at_once)));
        Ok(async move {
            while let (Ok(place), Some(request)) =
                (places.clone().acquire_owned().await, requests.next().await)
            {
                let (client, work) =
                    (client.clone(), serde_json::from_slice(&request.payload).map(&answer));
                tokio::spawn(async move {
                    let result = match work {
                        Ok(work) => work.await,
                        Err(_) => Err(Refusal::fixed(
                            ErrorCode::Malformed,
                            "that node is too old for this",
                        )),
                    };
                    let reply = encode(&result);
                    if let Some(subject) = request.reply {
                        let _ = client.publish(subject, reply).await;
                    }
                    drop(place);
                });
            }
        })
    }

    /// Subscribes, and returns the task that hears each broadcast in turn.
    pub(super) async fn listen<M: DeserializeOwned, H: Fn(M) + Send>(
        &self,
        topic: &str,
        hear: H,
    ) -> anyhow::Result<impl Future<Output = ()> + Send + use<M, H>> {
        let mut messages = self.subscribe(format!("all.{topic}")).await?;
        Ok(async move {
            while let Some(message) = messages.next().await {
                serde_json::from_slice(&message.payload).into_iter().for_each(&hear);
            }
        })
    }

    async fn subscribe(&self, subject: String) -> anyhow::Result<Subscriber> {
        Ok(self.client.subscribe(format!("{}.{subject}", self.world)).await?)
    }
}

async fn connect_options(
    credentials: &Credentials,
    settings: &ClusterSettings,
    folder: &Path,
) -> anyhow::Result<ConnectOptions> {
    let mut options = ConnectOptions::new()
        .ping_interval(PING_INTERVAL)
        .connection_timeout(PING_INTERVAL * 2)
        .reconnect_delay_callback(|attempts| RECONNECT_PAUSE * u32::from(attempts > 1))
        .subscription_capacity(MAX_WAITING_MESSAGES);
    options = match credentials {
        Credentials::Password { user, password } => {
            options.user_and_password(user.clone(), password.clone())
        }
        Credentials::Token(token) => options.token(token.clone()),
        Credentials::None => options,
    };
    let cannot_use = |key, file: &Path| format!("cannot use cluster.{key}, {}", file.display());
    let readable = |key, file: &Path| {
        let path = folder.join(file);
        std::fs::File::open(&path).map(|_| path).with_context(|| cannot_use(key, file))
    };
    if let Some(file) = &settings.credentials_file {
        let read = options.credentials_file(folder.join(file)).await;
        options = read.with_context(|| cannot_use("credentials_file", file))?;
    }
    if let Some(roots) = &settings.tls_roots {
        options = options.require_tls(true).add_root_certificates(readable("tls_roots", roots)?);
    }
    Ok(match (&settings.tls_certificate, &settings.tls_key) {
        (Some(chain), Some(key)) => options
            .require_tls(true)
            .add_client_certificate(readable("tls_certificate", chain)?, readable("tls_key", key)?),
        (None, None) => options,
        _ => bail!("cluster.tls_certificate and cluster.tls_key go together"),
    })
}

/// TLS reports a certificate that either side refuses as invalid data.
fn is_not_up(error: &ConnectError) -> bool {
    let cause = error.source().and_then(|cause| cause.downcast_ref::<io::Error>());
    match error.kind() {
        ConnectErrorKind::Dns | ConnectErrorKind::TimedOut => true,
        ConnectErrorKind::Io => {
            cause.is_none_or(|cause| cause.kind() != io::ErrorKind::InvalidData)
        }
        _ => false,
    }
}

pub(super) fn encode(message: &impl Serialize) -> bytes::Bytes {
    serde_json::to_vec(message).expect("every key is text or a number").into()
}
