//! An operator's letter, to one character or to all, once for each key.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use zoneline_model::{Business, OperationKey, Refusal, TemplateId, Transaction};
use zoneline_sim::Mail;

use super::refusals::invalid;
use super::{Admin, goods};
use crate::store::support::grants::Addressee;

#[derive(Clone, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Letter {
    pub(crate) character: Option<String>,
    /// In its place.
    #[serde(default)]
    pub(crate) all: bool,
    pub(crate) key: String,
    #[serde(default)]
    pub(crate) from: String,
    #[serde(default)]
    pub(crate) subject: String,
    #[serde(default)]
    pub(crate) text: String,
    #[serde(default)]
    pub(crate) items: Vec<Enclosure>,
    #[serde(default)]
    pub(crate) money: u64,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Enclosure {
    pub(crate) template: TemplateId,
    pub(crate) count: u32,
}

pub(super) async fn send(admin: &Admin, letter: Letter) -> Result<Value, Refusal> {
    let Letter { character, all, key, from, subject, text, items, money } = letter;
    let (store, content) = (admin.store(), admin.services.content());
    let business = |mail: Mail| {
        let mail = items.iter().fold(mail, |mail, item| mail.give(item.template.0, item.count));
        mail.from(&from)
            .saying(&subject, &text)
            .pay(money)
            .checked("operator", &content)
            .map(Business::Post)
    };
    let to_all = business(Mail::to_all(&key))?;
    let duplicate = match character {
        None if all => {
            store
                .commit(Transaction::unattended("mail_to_all", to_all.into(), rand::random()))
                .await?
        }
        Some(name) if !all => {
            let terms = json!([from, subject, text, items, money]).to_string();
            let operation = OperationKey::for_grant(&format!("mail:{key}"), terms.as_bytes());
            match store.addressee(name, operation).await? {
                Addressee::Character(id) => {
                    let work =
                        ("mail_from_staff", business(Mail::to_character(id.0, &key))?.into());
                    goods::transact(admin, &[id], operation, work).await?.0
                }
                Addressee::Gone => true,
            }
        }
        _ => return Err(invalid("a letter goes either to one character, or to all")),
    };
    let outcome = if duplicate { "Already sent; nothing changed" } else { "Sent" };
    Ok(json!({ "message": format!("{outcome} (key {key})"), "duplicate": duplicate }))
}
