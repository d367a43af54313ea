//! Messages between nodes: JSON on NATS subjects.
//!
//! Nodes of different versions talk during an upgrade, so messages only ever gain fields.

use super::directory::name_of;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow};
use async_nats::connection::State;
use async_nats::{Client, ConnectOptions, ServerAddr, Subscriber};
use futures_util::StreamExt;
use percent_encoding::percent_decode_str;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::Semaphore;
use zoneline_model::{ErrorCode, Refusal};

use crate::settings::ClusterSettings;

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
    /// `urls` are joined by commas, and may hold a user and password, or a token.
    pub(super) async fn connect(
        urls: &str,
        node: &str,
        settings: &ClusterSettings,
        folder: &Path,
    ) -> anyhow::Result<Self> {
        let servers: Result<Vec<ServerAddr>, _> =
            urls.split(',').map(|url| url.trim().parse()).collect();
        // The parser's own message could repeat a password.
        let servers =
            servers.map_err(|_| anyhow!("--cluster takes URLs such as nats://127.0.0.1:4222"))?;
        let mut options = ConnectOptions::new()
            .name(node)
            .ping_interval(PING_INTERVAL)
            .connection_timeout(PING_INTERVAL * 2)
            .reconnect_delay_callback(|attempts| RECONNECT_PAUSE * u32::from(attempts > 1))
            .subscription_capacity(MAX_WAITING_MESSAGES);
        let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        options = match (servers[0].username(), servers[0].password()) {
            (Some(user), Some(password)) => {
                options.user_and_password(decode(user), decode(password))
            }
            (Some(token), None) => options.token(decode(token)),
            _ => options,
        };
        if let Some(file) = &settings.credentials_file {
            let read = options.credentials_file(folder.join(file)).await;
            options = read.with_context(|| format!("cannot use {}", file.display()))?;
        }
        if let Some(roots) = &settings.tls_roots {
            options = options.require_tls(true).add_root_certificates(folder.join(roots));
        }
        options = match (&settings.tls_certificate, &settings.tls_key) {
            (Some(chain), Some(key)) => options
                .require_tls(true)
                .add_client_certificate(folder.join(chain), folder.join(key)),
            (None, None) => options,
            _ => anyhow::bail!("cluster.tls_certificate and cluster.tls_key go together"),
        };
        let hosts: Vec<_> =
            servers.iter().map(|server| format!("{}:{}", server.host(), server.port())).collect();
        // Without the credentials, which the library would log.
        let plain = servers
            .iter()
            .zip(&hosts)
            .map(|(server, host)| format!("{}://{host}", server.scheme()));
        let client = options.connect(plain.collect::<Vec<_>>()).await;
        let client = client
            .map_err(|error| anyhow!("cannot connect to NATS at {}: {error}", hosts.join(", ")))?;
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

pub(super) fn encode(message: &impl Serialize) -> bytes::Bytes {
    serde_json::to_vec(message).expect("every key is text or a number").into()
}
