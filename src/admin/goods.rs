//! Giving and taking items and money, online or offline, once for each key.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use zoneline_model::{
    CharacterId, ErrorCode, ExchangeTerms, Inventory, OperationKey, Participant, Plan, Refusal,
    TemplateId, Transaction, require,
};

use super::Admin;
use super::local::Task;
use crate::store::support::grants::{Addressee, grant_name};
use crate::store::support::trades::PastTrade;

#[derive(Clone, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Goods {
    pub(crate) character: String,
    /// Such as `ticket-4711`. The same again changes nothing.
    pub(crate) key: String,
    pub(crate) template: Option<TemplateId>,
    #[serde(default)]
    pub(crate) count: u32,
    #[serde(default)]
    pub(crate) money: u64,
}

impl Goods {
    fn items(&self) -> Option<(TemplateId, u32)> {
        self.template.map(|template| (template, self.count))
    }
}

pub(super) async fn grant(admin: &Admin, goods: Goods) -> Result<Value, Refusal> {
    let gives = goods.items().into_iter().collect();
    let plan =
        Plan::Exchange(ExchangeTerms { gives, pay: goods.money, ..ExchangeTerms::default() });
    let outcomes = ["Granted", "Already granted; nothing changed"];
    once_for_key(admin, &grant_name(&goods.key), goods, ("grant", plan), outcomes).await
}

pub(super) async fn revoke(admin: &Admin, goods: Goods) -> Result<Value, Refusal> {
    let has_count = goods.items().is_none_or(|(_, count)| count > 0);
    require(has_count, ErrorCode::BadQuantity, "the quantity must be at least 1")?;
    let plan = Plan::Revoke(goods.items(), goods.money);
    let outcomes = ["Revoked", "Already revoked; nothing changed"];
    once_for_key(admin, &format!("revoke:{}", goods.key), goods, ("revoke", plan), outcomes).await
}

pub(super) async fn reverse_trade(admin: &Admin, entry: i64) -> Result<Value, Refusal> {
    let PastTrade { first_entry, characters, received } = admin.store().trade_of(entry).await?;
    let key = OperationKey::for_grant(&format!("reversal:{first_entry}"), &[]);
    let trade = format!("the trade of {} and {}", received[0].name, received[1].name);
    let work = ("trade_reversed", Plan::Reverse(Box::new(received)));
    let (duplicate, _) = transact(admin, &characters, key, work).await?;
    let message = match duplicate {
        true => format!("Already reversed {trade}; nothing changed"),
        false => format!("Reversed {trade}"),
    };
    Ok(json!({ "message": message, "duplicate": duplicate }))
}

/// `outcomes` are the words for the first time, and for a repeat.
async fn once_for_key(
    admin: &Admin,
    key_name: &str,
    Goods { character, key, template, count, money }: Goods,
    work: (&'static str, Plan),
    outcomes: [&str; 2],
) -> Result<Value, Refusal> {
    let is_something = template.is_some() || (count == 0 && money > 0);
    for (is_met, need) in
        [(is_something, "a template and a count, or money"), (!key.is_empty(), "a key")]
    {
        if !is_met {
            return Err(super::refusals::invalid(format!("a {} needs {need}", work.0)));
        }
    }
    let arguments = format!("{} {count} {money}", template.map_or(0, |id| id.0));
    let operation = OperationKey::for_grant(key_name, arguments.as_bytes());
    let (duplicate, inventories) = match admin.store().addressee(character, operation).await? {
        Addressee::Character(id) => transact(admin, &[id], operation, work).await?,
        Addressee::Gone => (true, Vec::new()),
    };
    let message = format!("{} (key {key})", outcomes[usize::from(duplicate)]);
    let revision = inventories.first().map(|inventory| inventory.revision);
    Ok(json!({ "message": message, "duplicate": duplicate, "revision": revision }))
}

/// Returns whether it had been done before, and the inventories now.
pub(super) async fn transact(
    admin: &Admin,
    characters: &[CharacterId],
    key: OperationKey,
    (reason, plan): (&'static str, Plan),
) -> Result<(bool, Vec<Inventory>), Refusal> {
    let participants = characters.iter().map(|&id| Participant::of_server(id, key)).collect();
    let transaction = Transaction {
        records: Vec::new(),
        reason: reason.into(),
        participants,
        seed: rand::random(),
        plan,
    };
    let mut pending = admin.store().transact(transaction)?;
    let (sender, outcome) = tokio::sync::oneshot::channel();
    let announcer = admin.clone();
    // A task of its own: the players must hear of a commit that the operator no longer waits for.
    tokio::spawn(async move {
        let receipt = std::future::poll_fn(|context| pending.poll(context)).await;
        let outcome = receipt.and_then(|receipt| {
            let inventories: Vec<_> = receipt.inventories.into_iter().flatten().collect();
            Ok((receipt.verdict?.duplicate, inventories))
        });
        for inventory in outcome.iter().flat_map(|(_, inventories)| inventories) {
            announcer.services.roster.announce(inventory.clone());
        }
        let owners = outcome.iter().flat_map(|(_, inventories)| inventories);
        let owners: Vec<_> = owners.map(|inventory| inventory.owner).collect();
        let _ = sender.send(outcome);
        for owner in owners {
            // One who is not told finds out with their next operation.
            announcer.tell_the_others(Task::Refresh(owner)).await;
        }
    });
    let outcome = tokio::time::timeout(admin.store().timeout, outcome).await;
    outcome.map_or(Err(Refusal::OUTCOME_UNKNOWN), |sent| sent.unwrap_or(Err(Refusal::INTERNAL)))
}
