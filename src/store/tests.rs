//! Faults that need a hand inside the store. `tests/server` has the rest of its suite.

use std::sync::mpsc;

use zoneline_model::{Draft, OperationKey, Outcome, Participant, Vec2, commerce};
use zoneline_test_support::{Backend, Database, POTION, on_every_database, write_world};

use super::*;
use crate::clock::now_ms;
use crate::game::{Character, Fields};
use crate::settings::Config;

on_every_database!(
    i2_a_save_that_lands_after_a_newer_one_is_refused,
    d4_a_panic_rolls_back_and_fails_only_its_own_job
);

struct Fixture {
    store: Store,
    character: Character,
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
        let account = store.find_or_create_account("ann".into(), None).await.unwrap().id;
        let id = store.create_character(account, "Ann".into(), content, 1).await.unwrap().id;
        Self {
            character: store.enter_character(id, Admission::Login(None), None).await.unwrap(),
            store,
            database,
        }
    }

    fn submit(
        &self,
        name: &str,
        plan: impl Fn(&mut Draft<'_>) -> Result<Outcome, Refusal> + Send + 'static,
    ) -> Pending<Receipt> {
        let participant =
            Participant::of_server(self.character.id, OperationKey::for_grant(name, &[]));
        self.store.transact(Transaction::new("test", vec![participant], 0, plan)).unwrap()
    }
}

async fn i2_a_save_that_lands_after_a_newer_one_is_refused(backend: Backend) {
    let Fixture { store, character, database: _keep } = Fixture::on(backend).await;
    let save = async |sequence, x| {
        let fields = Fields { position: Some(Vec2::splat(x)), ..Fields::default() };
        let save = Save { character: character.id, epoch: character.epoch, sequence, fields };
        store.save(save).unwrap().wait(store.timeout).await.unwrap()
    };
    assert_eq!(save(2, 2.0).await, Saved::Landed);
    assert_eq!(save(1, 1.0).await, Saved::Overtaken);
    assert_eq!(
        store
            .enter_character(character.id, Admission::Login(None), None)
            .await
            .unwrap()
            .vitals
            .position
            .x,
        2.0
    );
    assert_eq!(save(3, 3.0).await, Saved::Fenced);
    assert_eq!(
        store
            .enter_character(character.id, Admission::Login(None), None)
            .await
            .unwrap()
            .vitals
            .position
            .x,
        2.0
    );
}

async fn d4_a_panic_rolls_back_and_fails_only_its_own_job(backend: Backend) {
    let fixture = Fixture::on(backend).await;
    let Fixture { store, character, database } = &fixture;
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
    let holder = fixture
        .submit("hold", move |_| held.recv().map_or(Err(Refusal::BUSY), |()| Err(Refusal::BUSY)));
    zoneline_test_support::eventually("the worker is held", async || store.queued_jobs() == 0)
        .await;
    let grant = |draft: &mut Draft<'_>| commerce::grant(draft, TemplateId(POTION), 1);
    let batch = [
        fixture.submit("first", grant),
        fixture.submit("panics", move |draft| grant(draft).map(|_| panic!("the test panics here"))),
        fixture.submit("refused", move |draft| {
            grant(draft).and(draft.charge(0, 1000)).map(|()| Outcome::default())
        }),
        fixture.submit("last", grant),
    ];
    drop((release, holder));
    let mut codes = Vec::new();
    for pending in batch {
        let verdict = pending.wait(store.timeout).await.and_then(|receipt| receipt.verdict);
        codes.push(verdict.err().map(|refusal| refusal.code()));
    }
    assert_eq!(codes, [None, Some(ErrorCode::Internal), Some(ErrorCode::NotEnoughMoney), None]);

    let stored = store
        .enter_character(character.id, Admission::Login(None), None)
        .await
        .unwrap()
        .inventory
        .snapshot();
    assert_eq!(
        (stored.money, stored.items[0].quantity, stored.revision),
        (100, 12, character.inventory.revision + 2)
    );
    assert!(audit(&database.url.parse().unwrap(), None).unwrap().differences.is_empty());
}
