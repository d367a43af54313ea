//! The operations that a bot was told had been applied, to be checked after the servers' deaths.

use std::collections::BTreeMap;

use serde_json::Value;

/// Units by template, with money as 0.
pub(super) type Holdings = BTreeMap<u32, i64>;

pub(crate) struct Receipt {
    pub(super) client_request_id: Vec<u8>,
    pub(super) change: Holdings,
}

/// Each operation must be in the character's ledger with exactly its change: none lost, none twice.
pub(crate) fn check(receipts: &[Receipt], ledger: &[Value]) -> Result<(), String> {
    let mut booked = BTreeMap::<_, Holdings>::new();
    for entry in ledger {
        let (Some(key), Some(template)) =
            (entry["client_request_id"].as_str(), entry["template_id"].as_u64())
        else {
            continue;
        };
        *booked.entry(key).or_default().entry(template as u32).or_default() +=
            entry["delta"].as_i64().unwrap_or(0);
    }
    receipts.iter().try_for_each(|Receipt { client_request_id, change }| {
        let key: String = client_request_id.iter().map(|byte| format!("{byte:02x}")).collect();
        let [mut told, mut found] =
            [Some(change), booked.get(&*key)].map(|sums| sums.cloned().unwrap_or_default());
        [&mut told, &mut found].into_iter().for_each(|sums| sums.retain(|_, units| *units != 0));
        if told == found {
            Ok(())
        } else {
            Err(format!("operation {key} changed {told:?}, but the ledger has {found:?}"))
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_operation_that_is_lost_or_booked_twice_is_a_violation() {
        let receipts = [Receipt { client_request_id: vec![0xab], change: [(7, -1)].into() }];
        let entry = serde_json::json!({ "client_request_id": "ab", "template_id": 7, "delta": -1 });
        assert!(
            [0, 1, 2].map(|times| check(&receipts, &vec![entry.clone(); times]).is_ok())
                == [false, true, false]
        );
    }
}
