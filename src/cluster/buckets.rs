//! Making the JetStream buckets, and keeping them usable as NATS servers come and go.

use std::error::Error;
use std::time::Duration;

use async_nats::jetstream::context::{CreateStreamError, CreateStreamErrorKind};
use async_nats::jetstream::kv::Store;
use async_nats::jetstream::stream::{Config, DiscardPolicy, StorageType};
use async_nats::jetstream::{self, Context, ErrorCode};
use tokio::time::Instant;

use super::bus::Bus;
use crate::settings::ClusterSettings;

const REQUEST_TIMEOUT: Duration = Duration::from_secs(1);
const SET_UP_TIMEOUT: Duration = Duration::from_secs(3);
/// Enough to outlive one NATS server.
const DEFAULT_REPLICAS: usize = 3;
/// Longer than an election takes.
const LEADER_PATIENCE: Duration = Duration::from_secs(12);

#[derive(Debug, thiserror::Error)]
pub(super) enum BucketError {
    /// As while NATS servers start, or elect a leader.
    #[error("{0}")]
    NotYet(String),
    #[error("the NATS at --cluster has no JetStream; start it with --jetstream")]
    NoJetStream,
    #[error("{0}")]
    Refused(String),
}

pub(super) struct Buckets {
    bus: Bus,
    settings: ClusterSettings,
    /// Since when NATS has had a majority, and a bucket no leader.
    leaderless_since: Option<Instant>,
}

impl Buckets {
    pub(super) fn new(bus: &Bus, settings: &ClusterSettings) -> Self {
        Self { bus: bus.clone(), settings: settings.clone(), leaderless_since: None }
    }

    /// The nodes' and the zones'. Creates them if NATS lacks them, as it does after a restart.
    pub(super) async fn open(&mut self) -> Result<[Store; 2], BucketError> {
        let nodes = self.open_one("nodes", self.settings.lease()).await;
        let zones = self.open_one("zones", Duration::ZERO).await;
        let failed = [("nodes", &nodes), ("zones", &zones)].into_iter();
        let failed = failed.filter(|(_, opened)| opened.is_err()).map(|(kind, _)| kind);
        self.remove_if_stuck(failed.collect()).await;
        Ok([nodes?, zones?])
    }

    pub(super) fn note_working(&mut self) {
        self.leaderless_since = None;
    }

    /// Spreads a bucket that was made while a server was away, or follows a changed setting.
    pub(super) async fn follow_replicas(&self) {
        let (jetstream, wanted) = (self.jetstream(REQUEST_TIMEOUT), self.replicas());
        for kind in ["nodes", "zones"] {
            let Ok(stream) = jetstream.get_stream(self.stream_name(kind)).await else { continue };
            let config = &stream.cached_info().config;
            let has_too_many = config.num_replicas > wanted && self.settings.replicas != 0;
            if config.num_replicas < wanted || has_too_many {
                // This fails for as long as there are too few servers.
                let changed = Config { num_replicas: wanted, ..config.clone() };
                let _ = jetstream.update_stream(changed).await;
            }
        }
    }

    async fn open_one(&self, kind: &str, max_age: Duration) -> Result<Store, BucketError> {
        let (jetstream, name) = (self.jetstream(REQUEST_TIMEOUT), self.bucket_name(kind));
        let mut opened = jetstream.get_key_value(&name).await;
        if opened.is_err() {
            self.create(kind, max_age).await?;
            opened = jetstream.get_key_value(&name).await;
        }
        let bucket = opened.map_err(|error| {
            BucketError::NotYet(format!("cannot open the bucket {name}: {error}"))
        })?;
        let group = bucket.stream.cached_info().cluster.as_ref();
        if self.bus.is_replicated() && group.is_some_and(|group| group.leader.is_none()) {
            return Err(BucketError::NotYet(format!("the bucket {name} has no leader")));
        }
        Ok(bucket)
    }

    /// NATS places a bucket only on servers that are up, so a majority of the replicas must do.
    async fn create(&self, kind: &str, max_age: Duration) -> Result<(), BucketError> {
        let (name, wanted) = (self.bucket_name(kind), self.replicas());
        let mut replicas = wanted;
        loop {
            // As a stream, since the library's own way needs NATS 2.10.
            let config = Config {
                name: self.stream_name(kind),
                subjects: vec![format!("$KV.{name}.>")],
                max_messages_per_subject: 1,
                max_age,
                storage: StorageType::Memory,
                discard: DiscardPolicy::New,
                allow_rollup: true,
                deny_delete: true,
                num_replicas: replicas,
                ..Config::default()
            };
            match self.jetstream(SET_UP_TIMEOUT).create_stream(config).await {
                Ok(_) => return Ok(()),
                Err(error) if lacks_servers(&error) && replicas > wanted / 2 + 1 => replicas -= 1,
                Err(error) => return Err(self.explain(&error, &name)),
            }
        }
    }

    fn explain(&self, error: &CreateStreamError, bucket: &str) -> BucketError {
        let cause = format!("cannot create the bucket {bucket}: {error}");
        let for_replicas = format!("cluster.replicas is {}: {cause}", self.replicas());
        match code_of(error) {
            _ if error.kind() == CreateStreamErrorKind::JetStreamUnavailable => {
                BucketError::NoJetStream
            }
            Some(
                ErrorCode::JETSTREAM_NOT_ENABLED | ErrorCode::JETSTREAM_NOT_ENABLED_FOR_ACCOUNT,
            ) => BucketError::NoJetStream,
            Some(ErrorCode::STREAM_REPLICAS_NOT_SUPPORTED) => BucketError::Refused(for_replicas),
            _ if !self.bus.is_replicated() && code_of(error).is_some() => {
                BucketError::Refused(format!("the NATS at --cluster refuses: {cause}"))
            }
            _ if lacks_servers(error) => BucketError::NotYet(for_replicas),
            _ => BucketError::NotYet(cause),
        }
    }

    /// When all the servers of a bucket in memory have restarted, it may elect no leader until the
    /// last of them is back. It holds nothing precious, so it makes way for a new one.
    async fn remove_if_stuck(&mut self, kinds: Vec<&str>) {
        let jetstream = self.jetstream(REQUEST_TIMEOUT);
        // Only the leader of a majority answers this.
        if kinds.is_empty() || !self.bus.is_replicated() || jetstream.query_account().await.is_err()
        {
            self.leaderless_since = None;
        } else if self.leaderless_since.get_or_insert_with(Instant::now).elapsed() > LEADER_PATIENCE
        {
            self.leaderless_since = None;
            for kind in kinds {
                // A bucket without a leader is removed without a reply.
                let _ = jetstream.delete_stream(self.stream_name(kind)).await;
            }
        }
    }

    fn replicas(&self) -> usize {
        match self.settings.replicas {
            0 if self.bus.is_replicated() => DEFAULT_REPLICAS,
            0 => 1,
            replicas => replicas as usize,
        }
    }

    fn jetstream(&self, timeout: Duration) -> Context {
        let mut jetstream = jetstream::new(self.bus.client.clone());
        jetstream.set_timeout(timeout);
        jetstream
    }

    fn bucket_name(&self, kind: &str) -> String {
        format!("{}_{kind}", self.settings.name)
    }

    fn stream_name(&self, kind: &str) -> String {
        format!("KV_{}", self.bucket_name(kind))
    }
}

fn lacks_servers(error: &CreateStreamError) -> bool {
    matches!(code_of(error), Some(ErrorCode::CLUSTER_NO_PEERS | ErrorCode::INSUFFICIENT_RESOURCES))
}

fn code_of(error: &CreateStreamError) -> Option<ErrorCode> {
    match error.kind() {
        CreateStreamErrorKind::JetStream(error) => Some(error.error_code()),
        _ => None,
    }
}

/// Whether a write was refused because the key had changed. The library knows only the older code.
pub(super) fn is_lost_race(error: &(dyn Error + 'static)) -> bool {
    let causes = std::iter::successors(Some(error), |&error| error.source());
    causes.filter_map(|cause| cause.downcast_ref::<jetstream::Error>()).any(|error| {
        matches!(
            error.error_code(),
            ErrorCode::STREAM_WRONG_LAST_SEQUENCE | ErrorCode::STREAM_WRONG_LAST_SEQUENCE_CONSTANT
        )
    })
}
