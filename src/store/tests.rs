//! Faults that need a hand inside the store. `tests/server` has the rest of its suite.

use std::sync::mpsc;
use zoneline_model::{ErrorCode, TemplateId};

use zoneline_model::{
    Character, ExchangeTerms, OperationKey, Participant, Plan, SavedFields, Vec3,
};
use zoneline_test_support::{Backend, Database, POTION, on_every_database, write_world};

use super::*;
use crate::clock::now_ms;
use crate::settings::Config;

on_every_database!(
    i2_a_save_that_lands_after_a_newer_one_is_refused,
    d4_a_panic_rolls_back_and_fails_only_its_own_job
);

struct Fixture {
    store: Store,
    character: Character,
    epoch: u64,
    owner: Credential,
    database: Database,
}

impl Fixture {
    async fn on(backend: Backend) -> Self {
        let (world, database) = (write_world("database.workers = 1"), Database::new(backend));
        let Config { settings, content } =
            Config::load(Some(&world.path().join("world.toml")), &Default::default()).unwrap();
        let store = Store::open(
            &database.url.parse().unwrap(),
            &settings.database,
            content.catalog.clone(),
            now_ms,
        )
        .unwrap()
        .store;
        let account = store.find_or_create_account("ann".into(), None).await.unwrap();
        let owner = account.credential().unwrap();
        let zoneline_sim::Start { vitals, outfit, .. } =
            zoneline_sim::NodeHooks::stock_start(&content, b"").unwrap();
        let new = NewCharacter {
            name: "Ann".into(),
            vitals,
            progress: None,
            bag_slots: 40,
            bank_slots: 0,
            outfit,
        };
        let allowance = Allowance { at_once: 1, per_day: 0 };
        let id = store.create_character(owner.clone(), new, allowance).await.unwrap().id;
        let (character, saves) =
            store.enter_character(id, Admission::Login(owner.clone(), None), None).await.unwrap();
        Self { character, epoch: saves.epoch(), owner, store, database }
    }

    fn submit(&self, name: &str, plan: Plan) -> Pending<Receipt> {
        let participant =
            Participant::of_server(self.character.id, OperationKey::for_grant(name, &[]));
        self.store
            .transact(Transaction {
                records: Vec::new(),
                reason: "test".into(),
                participants: vec![participant],
                seed: 0,
                plan,
            })
            .unwrap()
    }
}

async fn i2_a_save_that_lands_after_a_newer_one_is_refused(backend: Backend) {
    let Fixture { store, character, epoch, owner, database: _keep } = Fixture::on(backend).await;
    let save = async |sequence, x| {
        let fields = SavedFields { position: Some(Vec3::splat(x)), ..SavedFields::default() };
        let save = Save { character: character.id, epoch, sequence, fields };
        store.save(save).unwrap().wait(store.timeout).await.unwrap()
    };
    assert_eq!(save(2, 2.0).await, Saved::Landed);
    assert_eq!(save(1, 1.0).await, Saved::Overtaken);
    assert_eq!(
        store
            .enter_character(character.id, Admission::Login(owner.clone(), None), None)
            .await
            .unwrap()
            .0
            .vitals
            .position
            .x,
        2.0
    );
    assert_eq!(save(3, 3.0).await, Saved::Fenced);
    assert_eq!(
        store
            .enter_character(character.id, Admission::Login(owner.clone(), None), None)
            .await
            .unwrap()
            .0
            .vitals
            .position
            .x,
        2.0
    );
}

async fn d4_a_panic_rolls_back_and_fails_only_its_own_job(backend: Backend) {
    let fixture = Fixture::on(backend).await;
    let Fixture { store, character, owner, database, .. } = &fixture;
    let after_a_write = store.run::<()>(|session| {
        diesel::connection::SimpleConnection::batch_execute(
            session.db,
            "UPDATE character_inventories SET money = 999",
        )?;
        panic!("the test panics here")
    });
    assert_eq!(after_a_write.await, Err(Refusal::INTERNAL));

    // While the worker is held, one batch gathers: a grant, a panic, a refusal and a grant.
    let (release, held) = mpsc::channel::<()>();
    let mut holder = Box::pin(store.run(move |_| Ok(held.recv().is_ok())));
    assert!(futures_util::FutureExt::now_or_never(&mut holder).is_none());
    zoneline_test_support::eventually("the worker is held", async || store.queued_jobs() == 0)
        .await;
    let grant = |charge| {
        Plan::Exchange(ExchangeTerms {
            gives: vec![(TemplateId(POTION), 1)],
            charge,
            ..Default::default()
        })
    };
    let batch = [
        fixture.submit("first", grant(0)),
        // With one participant, it reaches for an inventory that is not there.
        fixture.submit("panics", Plan::Trade(Default::default())),
        fixture.submit("refused", grant(1000)),
        fixture.submit("last", grant(0)),
    ];
    drop(release);
    holder.await.unwrap();
    let mut codes = Vec::new();
    for pending in batch {
        let verdict = pending.wait(store.timeout).await.and_then(|receipt| receipt.verdict);
        codes.push(verdict.err().map(|refusal| refusal.code()));
    }
    assert_eq!(codes, [None, Some(ErrorCode::Internal), Some(ErrorCode::NotEnoughMoney), None]);

    let stored = store
        .enter_character(character.id, Admission::Login(owner.clone(), None), None)
        .await
        .unwrap()
        .0
        .inventory
        .snapshot();
    assert_eq!(
        (stored.money, stored.items[0].quantity, stored.revision),
        (100, 12, character.inventory.revision + 2)
    );
    assert!(audit(&database.url.parse().unwrap(), None).unwrap().differences.is_empty());
}
