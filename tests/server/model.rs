//! Random operations, retries and crashes, against a model that shares no code with the server.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::harness::*;
use crate::trade;

on_every_database!(the_server_agrees_with_a_simple_model);

const SLOTS: usize = 6;
const NAMES: [&str; 2] = ["Ann", "Bob"];

/// A template and a quantity.
type Slot = Option<(u32, u32)>;

/// Each method returns `None` for a refusal, and is then thrown away with its clone.
#[derive(Clone, Debug, PartialEq)]
struct Model {
    /// The bag, and then the bank.
    slots: [Slot; 2 * SLOTS],
    money: u64,
    revision: u64,
}

fn max_stack(template: u32) -> u32 {
    [12, 50, 1][template as usize - 1]
}

impl Model {
    async fn of(client: &Client) -> Self {
        let (bag, bank) = (
            client.call(CInventorySnapshotReq {}).await.unwrap(),
            client.call(CBankOpenReq {}).await.unwrap(),
        );
        let mut slots = [None; 2 * SLOTS];
        for (offset, items) in [(0, bag.items), (SLOTS, bank.items)] {
            items.iter().for_each(|item| {
                slots[offset + item.slot_index as usize] = Some((item.template_id, item.quantity))
            });
        }
        Self { slots, money: bag.money, revision: bag.revision }
    }

    fn remove(&mut self, slot: usize, quantity: u32) -> Option<u32> {
        let (template, had) = self.slots[slot]?;
        let left = had.checked_sub(quantity).filter(|_| quantity > 0)?;
        self.slots[slot] = (left > 0).then_some((template, left));
        Some(template)
    }

    /// One unit at a time: onto a stack with room, or else into the first free slot.
    fn add(&mut self, template: u32, quantity: u32) -> Option<()> {
        for _ in 0..quantity {
            let bag = &mut self.slots[..SLOTS];
            let open = bag.iter().position(|slot| {
                slot.is_some_and(|(t, count)| t == template && count < max_stack(t))
            });
            bag[open.or(bag.iter().position(Option::is_none))?].get_or_insert((template, 0)).1 += 1;
        }
        (quantity > 0).then_some(())
    }

    fn pay(&mut self, amount: u32) -> Option<()> {
        self.money = self.money.checked_sub(amount.into())?;
        Some(())
    }

    fn relocate(&mut self, from: usize, to: usize, quantity: u32) -> Option<()> {
        let template = self.remove(from, quantity).filter(|_| from != to)?;
        match self.slots[to] {
            None => self.slots[to] = Some((template, quantity)),
            Some((other, had)) if other == template && had + quantity <= max_stack(template) => {
                self.slots[to] = Some((template, had + quantity))
            }
            Some((other, _)) if other != template && self.slots[from].is_none() => {
                self.slots[from] = self.slots[to].replace((template, quantity))
            }
            Some(_) => return None,
        }
        Some(())
    }

    fn craft(&mut self) -> Option<()> {
        for _ in 0..4 {
            self.remove(
                self.slots[..SLOTS].iter().position(|slot| matches!(slot, Some((ORE, _))))?,
                1,
            );
        }
        self.pay(3).and(self.add(SWORD, 1))
    }
}

#[derive(Clone, Debug)]
enum Sent {
    Move(CInventoryMoveReq),
    Use(CInventoryUseReq),
    Destroy(CDestroyReq),
    Buy(CBuyReq),
    Sell(CSellReq),
    Craft(CCraftReq),
}

impl Sent {
    async fn to(&self, client: &Client) -> Result<SInventoryOperationResult, Error> {
        match self.clone() {
            Self::Move(request) => client.call(request).await,
            Self::Use(request) => client.call(request).await,
            Self::Destroy(request) => client.call(request).await,
            Self::Buy(request) => client.call(request).await,
            Self::Sell(request) => client.call(request).await,
            Self::Craft(request) => client.call(request).await,
        }
    }
}

/// A random request, valid or not, and whether `model` took it.
async fn random_operation(
    rng: &mut Xoshiro256PlusPlus,
    client: &Client,
    model: &mut Model,
) -> (Sent, Option<()>) {
    let (kind, entity_id) = (rng.random_range(0..10), entity_named(client, "Vendor").await);
    let (from, to) = (
        rng.random_range(0..if kind < 4 { 2 * SLOTS } else { SLOTS }),
        rng.random_range(0..2 * SLOTS),
    );
    let stack = model.slots[from].map_or(1, |stack| stack.1);
    let quantity =
        if rng.random_bool(0.4) { stack } else { rng.random_range(0..=stack.min(6) + 1) };
    let items = if from < SLOTS {
        inventory(client).items
    } else {
        client.call(CBankOpenReq {}).await.unwrap().items
    };
    let slot_index = (from % SLOTS) as u32;
    let item_instance_id = items
        .iter()
        .find(|item| item.slot_index == slot_index)
        .map_or(0, |item| item.item_instance_id);
    match kind {
        0..4 => {
            let container =
                |slot| if slot < SLOTS { Container::Bag } else { Container::Bank }.into();
            let request = CInventoryMoveReq {
                item_instance_id,
                source_container: container(from),
                source_slot: slot_index,
                destination_container: container(to),
                destination_slot: (to % SLOTS) as u32,
                quantity,
                ..Default::default()
            };
            (Sent::Move(client.stamp(request)), model.relocate(from, to, quantity))
        }
        4 => {
            let request = CInventoryUseReq { item_instance_id, slot_index, ..Default::default() };
            (
                Sent::Use(client.stamp(request)),
                model.remove(from, 1).filter(|&used| used == POTION).map(drop),
            )
        }
        5 => {
            let request = CDestroyReq { item_instance_id, quantity, ..Default::default() };
            (Sent::Destroy(client.stamp(request)), model.remove(from, quantity).map(drop))
        }
        6 | 7 => {
            let ((template_id, price), quantity) =
                ([(POTION, 5), (ORE, 1)][kind - 6], rng.random_range(0..15));
            let request = CBuyReq { entity_id, template_id, quantity, ..Default::default() };
            (
                Sent::Buy(client.stamp(request)),
                model.pay(price * quantity).and(model.add(template_id, quantity)),
            )
        }
        8 => {
            let request = CSellReq { entity_id, item_instance_id, quantity, ..Default::default() };
            let sold = model
                .remove(from, quantity)
                .map(|sold| model.money += [2, 1, 10][sold as usize - 1] * u64::from(quantity));
            (Sent::Sell(client.stamp(request)), sold)
        }
        _ => (
            Sent::Craft(client.stamp(CCraftReq { recipe: "sword".into(), ..Default::default() })),
            model.craft(),
        ),
    }
}

/// The giver's first stack, for one coin.
async fn trade_first_stack(clients: &[Client; 2], models: &mut [Model; 2], giver: usize) {
    let taker = 1 - giver;
    let Some((slot, (template, quantity))) =
        (0..SLOTS).find_map(|slot| Some((slot, models[giver].slots[slot]?)))
    else {
        return;
    };
    let mut next = models.clone();
    if next[taker].pay(1).and(next[taker].add(template, quantity)).is_none() {
        return;
    }
    next[giver].remove(slot, quantity);
    next[giver].money += 1;
    next.iter_mut().for_each(|model| model.revision += 1);
    *models = next;

    trade::open(&clients[0], &clients[1]).await;
    trade::offer(&clients[giver], &[(slot as u32, quantity)], 0).await.unwrap();
    trade::offer(&clients[taker], &[], 1).await.unwrap();
    tokio::join!(trade::lock(&clients[0]), trade::lock(&clients[1]));
    assert_eq!(
        tokio::join!(trade::confirm(&clients[0]), trade::confirm(&clients[1])),
        (ErrorCode::None, ErrorCode::None)
    );
    trade::await_state(&clients[0], TradeState::Completed).await;
}

async fn the_server_agrees_with_a_simple_model(backend: Backend) {
    let seed = backend as u64 + 1;
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut server = Server::on(
        backend,
        &format!("characters = {{ bag_slots = {SLOTS}, bank_slots = {SLOTS}, money = 600 }}"),
    )
    .await;
    let join =
        async |server: &Server| [server.player(NAMES[0]).await, server.player(NAMES[1]).await];
    let mut clients = join(&server).await;
    let mut models = [Model::of(&clients[0]).await, Model::of(&clients[1]).await];
    let (mut applied, mut crashes) = (Vec::<(usize, Sent)>::new(), 0);

    for step in 0..400 {
        let who = rng.random_range(0..2);
        match rng.random_range(0..20) {
            0 => trade_first_stack(&clients, &mut models, who).await,
            1..4 if !applied.is_empty() => {
                let (who, old) = &applied[rng.random_range(0..applied.len())];
                assert!(
                    old.to(&clients[*who]).await.unwrap().duplicate,
                    "seed {seed}, step {step}: {old:?}"
                );
            }
            _ => {
                let mut next = Model { revision: models[who].revision + 1, ..models[who].clone() };
                let (sent, expected) = random_operation(&mut rng, &clients[who], &mut next).await;
                let mut acknowledged = false;
                if expected.is_some() && rng.random_ratio(1, 12) {
                    // The kill lands before, during or after the commit, as chance has it.
                    let pings = rng.random_range(0..12);
                    let kill = async {
                        for _ in 0..pings {
                            position(&clients[who]).await;
                        }
                        server.crash_and_restart().await;
                    };
                    acknowledged = tokio::join!(biased; sent.to(&clients[who]), kill).0.is_ok();
                    (clients, crashes) = (join(&server).await, crashes + 1);
                }
                let result = sent.to(&clients[who]).await.unwrap();
                assert_eq!(
                    result.success,
                    expected.is_some(),
                    "seed {seed}, step {step}: {sent:?} got {result:?}"
                );
                assert!(
                    result.duplicate || !acknowledged,
                    "seed {seed}, step {step}: an acknowledged operation was lost"
                );
                if result.success {
                    models[who] = next;
                    applied.push((who, sent));
                }
            }
        }
        assert_eq!(
            [Model::of(&clients[0]).await, Model::of(&clients[1]).await],
            models,
            "seed {seed}, step {step}"
        );
    }
    assert!(applied.len() > 80 && crashes > 3, "{} applied, {crashes} crashes", applied.len());
    server.assert_clean_audit().await;
}
