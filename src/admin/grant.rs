//! Granting items and money to a character, online or not, once for each key.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use zoneline_model::{
    ErrorCode, ExchangeTerms, OperationKey, Participant, Plan, Refusal, TemplateId, Transaction,
    require,
};

use crate::process::Services;

#[derive(Clone, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Grant {
    pub(crate) character: String,
    /// Names the grant, such as `ticket-4711`. A character gets each key's grant once.
    pub(crate) key: String,
    pub(crate) template: Option<TemplateId>,
    #[serde(default)]
    pub(crate) count: u32,
    #[serde(default)]
    pub(crate) money: u64,
}

pub(super) async fn carry_out(services: &Services, grant: Grant) -> Result<Value, Refusal> {
    let Grant { character, key, template, count, money } = grant;
    let is_something = template.is_some() || (count == 0 && money > 0);
    require(
        is_something,
        ErrorCode::InvalidArgument,
        "a grant needs a template and a count, or money",
    )?;
    require(!key.is_empty(), ErrorCode::InvalidArgument, "a grant needs a key")?;
    let found =
        services.store.find_character(character).await?.ok_or(Refusal::NO_SUCH_CHARACTER)?;

    let arguments = format!("{} {count} {money}", template.map_or(0, |id| id.0));
    let participant = Participant::of_server(
        found.id,
        OperationKey::for_grant(&format!("operator:{key}"), arguments.as_bytes()),
    );
    let gives = template.map(|template| (template, count)).into_iter().collect();
    let plan = Plan::Exchange(ExchangeTerms { gives, pay: money, ..ExchangeTerms::default() });
    let transaction = Transaction {
        reason: "grant".into(),
        participants: vec![participant],
        seed: rand::random(),
        plan,
    };
    let mut pending = services.store.transact(transaction)?;

    // A task of its own: the player must hear of a commit that the operator no longer waits for.
    let roster = services.roster.clone();
    let outcome = tokio::spawn(async move {
        let receipt = std::future::poll_fn(|context| pending.poll(context)).await?;
        let duplicate = receipt.verdict?.duplicate;
        let inventory =
            receipt.inventories.into_iter().flatten().next().ok_or(Refusal::INTERNAL)?;
        let revision = inventory.revision;
        roster.announce(inventory);
        let outcome = if duplicate { "Already granted; nothing changed" } else { "Granted" };
        let message = format!("{outcome} (key {key})");
        Ok(json!({ "message": message, "duplicate": duplicate, "revision": revision }))
    });
    let outcome = tokio::time::timeout(services.store.timeout, outcome).await;
    outcome.map_or(Err(Refusal::OUTCOME_UNKNOWN), |joined| joined.unwrap_or(Err(Refusal::INTERNAL)))
}
