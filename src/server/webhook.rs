//! Posts the rules' events to the studio's backend, at least once, signed as Standard Webhooks are.

use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Context, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use futures_util::future::join_all;
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use sha2::Sha256;
use tokio::time::sleep;
use url::Url;
use zoneline_model::Refusal;

use super::http_client::{self, is_on_this_machine};
use crate::clock::now_ms;
use crate::process::Services;
use crate::settings::WebhookSettings;
use crate::store::backend_events::WaitingEvent;
use crate::store::on_own_thread;

pub(crate) const WEBHOOK_VARIABLE: &str = "ZONELINE_WEBHOOK_SECRET";
const MIN_KEY_BYTES: usize = 24;
const INTERVAL: Duration = Duration::from_millis(500);
const AT_ONCE: i64 = 16;
const TIMEOUT: Duration = Duration::from_secs(10);
/// After this, an event that a node claimed before it died is due again.
const LEASE_MS: i64 = 15_000;
const FIRST_PAUSE_MS: i64 = 1000;
const LONGEST_PAUSE_MS: i64 = 300_000;
/// How often a server with no webhook looks whether events wait for one.
const REMINDER_INTERVAL: Duration = Duration::from_secs(60);

pub(super) struct Webhook {
    /// Never shown, since it may hold a password.
    url: Url,
    signer: Hmac<Sha256>,
    agent: ureq::Agent,
}

impl Webhook {
    pub(super) fn new(
        settings: &WebhookSettings,
        secret: Option<&str>,
    ) -> anyhow::Result<Option<Arc<Self>>> {
        let Some(url) = &settings.url else { return Ok(None) };
        let url = Url::parse(url).context("webhook.url is no URL")?;
        ensure!(matches!(url.scheme(), "https" | "http"), "webhook.url must start with https://");
        if url.scheme() == "http" && !is_on_this_machine(&url) {
            tracing::warn!(
                "webhook.url is not https://, so whoever is on the way can read the events"
            );
        }
        let key = secret.and_then(|secret| STANDARD.decode(secret.strip_prefix("whsec_")?).ok());
        let key = key.filter(|key| key.len() >= MIN_KEY_BYTES).with_context(|| {
            format!(
                "webhook.url needs {WEBHOOK_VARIABLE}: `whsec_` and at least {MIN_KEY_BYTES} random bytes in Base64, \
                 as from `echo whsec_$(openssl rand -base64 32)`"
            )
        })?;
        // A redirect would take the signed event elsewhere.
        let agent = http_client::agent_for(&url, TIMEOUT, 0);
        Ok(Some(Arc::new(Self { url, signer: Hmac::new_from_slice(&key)?, agent })))
    }

    fn post(&self, event: &WaitingEvent) -> Result<(), String> {
        let (id, timestamp) = (format!("evt_{}", event.id), (now_ms() / 1000).to_string());
        let made = UNIX_EPOCH + Duration::from_millis(event.created_at.cast_unsigned());
        let body = json!({
            "type": event.kind,
            "timestamp": humantime::format_rfc3339_millis(made).to_string(),
            "character_id": event.character_id,
            "data": serde_json::from_str::<Value>(&event.data).unwrap_or_default(),
        });
        let body = body.to_string();
        let signature =
            self.signer.clone().chain_update(format!("{id}.{timestamp}.{body}")).finalize();
        let request = self.agent.post(self.url.as_str()).content_type("application/json");
        let request = request.header("webhook-id", id).header("webhook-timestamp", timestamp);
        match request
            .header("webhook-signature", format!("v1,{}", STANDARD.encode(signature.into_bytes())))
            .send(body)
        {
            Ok(response) if response.status().is_success() => Ok(()),
            Ok(response) => Err(format!("http status: {}", response.status().as_u16())),
            Err(error) => Err(http_client::without_url(error).to_string()),
        }
    }
}

pub(super) async fn deliver(services: Arc<Services>, webhook: Option<Arc<Webhook>>) {
    let Some(webhook) = webhook else { return remind(&services).await };
    let mut is_failing = false;
    loop {
        if round(&services, &webhook, &mut is_failing).await != Ok(true) {
            sleep(INTERVAL).await;
        }
    }
}

/// Returns whether there may be more.
async fn round(
    services: &Services,
    webhook: &Arc<Webhook>,
    is_failing: &mut bool,
) -> Result<bool, Refusal> {
    let Services { store, metrics, .. } = services;
    let (waiting, mut due) = store.backend_events(AT_ONCE).await?;
    metrics.webhook_backlog.set(waiting);
    due.retain(|event| event.due_at <= now_ms().cast_signed());
    if due.is_empty() {
        return Ok(false);
    }
    let claimed = store.claim_events(&due, LEASE_MS).await?;
    let attempt = async |event: WaitingEvent| {
        let (id, webhook) = (event.id, webhook.clone());
        let pause_ms = LONGEST_PAUSE_MS.min(FIRST_PAUSE_MS << event.attempts.clamp(0, 20));
        let posted = on_own_thread("webhook", move || Ok(webhook.post(&event))).await;
        (
            id,
            posted
                .unwrap_or_else(|error| Err(error.to_string()))
                .err()
                .map(|cause| (pause_ms, cause)),
        )
    };
    let outcomes =
        join_all(due.into_iter().filter(|event| claimed.contains(&event.id)).map(attempt)).await;
    let causes =
        Vec::from_iter(outcomes.iter().filter_map(|(_, failure)| Some(&failure.as_ref()?.1)));
    metrics.webhook_failures.inc_by(causes.len() as u64);
    if let Some(cause) = causes.first().filter(|_| !*is_failing) {
        tracing::warn!(cause, waiting, "the webhook has not taken an event, which is tried again");
    }
    *is_failing = !causes.is_empty();
    store
        .settle_events(
            outcomes
                .into_iter()
                .map(|(id, failure)| (id, failure.map(|(pause_ms, _)| pause_ms)))
                .collect(),
        )
        .await?;
    Ok(!*is_failing)
}

async fn remind(services: &Services) {
    loop {
        sleep(REMINDER_INTERVAL).await;
        let Ok((waiting, _)) = services.store.backend_events(0).await else { continue };
        if services.metrics.webhook_backlog.set(waiting) == 0 && waiting > 0 {
            tracing::warn!(
                waiting,
                "the rules have events for a backend, which wait until webhook.url is set"
            );
        }
    }
}
