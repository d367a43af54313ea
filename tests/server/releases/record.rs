//! Plays the two sessions against today's server, and keeps what passed and what was stored.

use std::process::Command;

use super::*;

struct Recorder {
    raw: Raw,
    lines: String,
    last_request_id: u32,
    inventory: SInventorySnapshot,
}

impl Recorder {
    async fn log_in(server: &Process, create: bool) -> Self {
        let raw = Raw::connect(server.endpoints["game"]).await;
        let mut session =
            Self { raw, lines: String::new(), last_request_id: 0, inventory: Default::default() };
        let (account, password) = ("ann".into(), "correct horse".into());
        session
            .call(CLoginReq {
                protocol_version: 1,
                account,
                password,
                create,
                ..Default::default()
            })
            .await;
        session.call(CCharacterListReq {}).await;
        session.call(CEnterGameReq { character_name: "Ann".into(), create, resumable: true }).await;
        session.hear_until(|_, message| matches!(message, ServerMessage::Quest(quest) if quest.command == "show reel")).await;
        session.call(CInventorySnapshotReq {}).await;
        session
    }

    fn note(&mut self, direction: char, bytes: &[u8]) {
        let name = to_json(bytes)["type"].as_str().unwrap().to_owned();
        self.lines += &format!("{direction} {name} {}\n", STANDARD.encode(bytes));
    }

    async fn call(&mut self, request: impl Framed) {
        self.last_request_id += 1;
        let (wanted, bytes) = (self.last_request_id, Raw::encode(self.last_request_id, &request));
        self.note('>', &bytes);
        self.raw.write(&bytes).await;
        self.hear_until(|request_id, _| request_id == wanted).await;
    }

    async fn operate(&mut self, id: u8, mut operation: impl Operation) {
        let stamp = operation.stamp_mut();
        (*stamp.0, *stamp.1) = (vec![id; 16], self.inventory.revision);
        self.call(operation).await;
    }

    async fn hear_until(&mut self, is_last: impl Fn(u32, &ServerMessage) -> bool) {
        use ServerMessage as M;
        loop {
            let (request_id, message) = self.raw.next().await.unwrap();
            if let M::InventorySnapshot(snapshot)
            | M::InventoryOperationResult(SInventoryOperationResult {
                snapshot: Some(snapshot),
                ..
            }) = &message
            {
                self.inventory = snapshot.clone();
            }

            // These pushes depend on where the ticks fall.
            if request_id != 0
                || !matches!(
                    message,
                    M::WorldUpdate(_) | M::CharacterSheet(_) | M::ActionEnded(_) | M::MailNotice(_)
                )
            {
                self.note('<', &to_bytes(request_id, &message));
            }
            if is_last(request_id, &message) {
                return;
            }
        }
    }
}

fn split() -> CInventoryMoveReq {
    CInventoryMoveReq {
        item_instance_id: 1,
        destination_slot: 20,
        quantity: 4,
        ..Default::default()
    }
}

fn custom(kind: &str) -> CCustomReq {
    CCustomReq { kind: kind.into(), body: Vec::new() }
}

async fn first_session(server: &Process) -> String {
    let mut ann = Recorder::log_in(server, true).await;
    let ([potions, ore, sword], vendor) = ([1, 2, 3], 1);
    ann.call(CCatalogReq {}).await;
    ann.operate(1, split()).await;
    ann.operate(1, split()).await;
    ann.call(CInventoryMoveReq { client_request_id: vec![2; 16], ..split() }).await;
    ann.operate(3, CInventoryUseReq { item_instance_id: potions, ..Default::default() }).await;
    ann.operate(4, CUpgradeReq { item_instance_id: sword, ..Default::default() }).await;
    ann.operate(5, CEquipReq { item_instance_id: sword, ..Default::default() }).await;
    ann.operate(
        6,
        CInventoryMoveReq { destination_container: Container::Bank.into(), quantity: 2, ..split() },
    )
    .await;
    ann.call(CVendorOpenReq { entity_id: vendor }).await;
    ann.operate(
        7,
        CBuyReq { entity_id: vendor, template_id: RING, quantity: 1, ..Default::default() },
    )
    .await;
    ann.operate(8, CCraftReq { recipe: "sword".into(), ..Default::default() }).await;
    ann.operate(
        9,
        CSellReq { entity_id: vendor, item_instance_id: ore, quantity: 1, ..Default::default() },
    )
    .await;
    ann.operate(10, CDestroyReq { item_instance_id: potions, quantity: 1, ..Default::default() })
        .await;
    ann.operate(11, CDropReq { item_instance_id: potions, quantity: 1, ..Default::default() })
        .await;
    ann.call(CChatReq { text: "Grüße".into(), ..Default::default() }).await;
    ann.call(CPartyInviteReq { character_name: "Nobody".into() }).await;
    ann.call(CSteerInput { sequence: 1, visit: 1, ..Default::default() }).await;
    ann.call(custom("store")).await;
    ann.operate(13, CGuildCreateReq { name: "Misers".into(), ..Default::default() }).await;
    let (item_instance_id, quantity) = (potions, 1);
    ann.operate(
        14,
        CGuildDepositReq { item_instance_id, quantity, money: 3, ..Default::default() },
    )
    .await;
    let item_instance_id =
        ann.inventory.items.iter().find(|it| it.slot_index == 20).unwrap().item_instance_id;
    ann.operate(15, CMarketSellReq { item_instance_id, quantity, price: 9, ..Default::default() })
        .await;
    ann.operate(
        16,
        CMarketOrderReq { template_id: ORE, quantity, unit_price: 2, ..Default::default() },
    )
    .await;
    ann.call(CCharacterSheetReq {}).await;
    ann.call(CLogoutReq {}).await;
    ann.lines
}

async fn second_session(server: &Process) -> String {
    let mut ann = Recorder::log_in(server, false).await;
    ann.call(CBankOpenReq {}).await;
    ann.call(CCharacterSheetReq {}).await;
    ann.operate(1, split()).await;
    ann.operate(12, CUnequipReq { item_instance_id: 3, ..Default::default() }).await;
    ann.call(custom("recall")).await;
    ann.call(custom("store")).await;
    ann.call(CMailListReq::default()).await;
    ann.call(CMarketSearchReq::default()).await;
    ann.call(CMarketOrdersReq::default()).await;
    ann.call(CGuildReq::default()).await;
    ann.call(CGuildVaultReq {}).await;
    ann.call(CReelPlayedReq { reel: 1 }).await;
    ann.call(CActReq { action: Some(c_act_req::Action::Stop(true)) }).await;
    ann.call(CPingReq {}).await;
    ann.lines
}

/// The release's folder must already have its world.
pub(super) async fn record(release: &Path, backend: Backend) {
    let database = Database::new(backend);
    let mut server = serve(release, &database).await;
    let first = first_session(&server).await;
    assert!(server.signal("TERM").await.success());
    // No private key belongs in a repository, and the server makes another.
    Sql::connect(&database).run("DELETE FROM secrets WHERE name = 'development_certificate'");
    dump(&database, &stored_file(release, backend));
    if backend == Backend::Sqlite {
        let second = second_session(&serve(release, &database).await).await;
        fs::write(release.join("first-session.txt"), first).unwrap();
        fs::write(release.join("second-session.txt"), second).unwrap();
        let sums = Command::new("sh")
            .args(["-c", "sha256sum migrations/*/*/up.sql"])
            .current_dir(ROOT)
            .output();
        fs::write(release.join("migrations.sha256"), sums.unwrap().stdout).unwrap();
    }
}

fn dump(database: &Database, file: &Path) {
    let Some(address) = database.address else {
        let _ = fs::remove_file(file);
        return Sql::connect(database).run(&format!("VACUUM INTO '{}'", file.display()));
    };
    let (port, name) = (address.port(), database.url.rsplit('/').next().unwrap());
    let command = match database.backend {
        Backend::Postgres => format!("pg_dump --inserts --no-owner {}", database.url),
        _ => format!(
            "echo 'SET foreign_key_checks = 0;'; mariadb-dump --no-defaults --compact --hex-blob --skip-extended-insert -h127.0.0.1 -P{port} -uzoneline {name}"
        ),
    };
    let output = Command::new("sh").args(["-c", &command]).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let is_sql = |line: &&str| {
        !["--", "\\", "/*M!"].iter().any(|start| line.starts_with(start)) && !line.is_empty()
    };
    let text = String::from_utf8(output.stdout).unwrap();
    fs::write(file, text.lines().filter(is_sql).flat_map(|line| [line, "\n"]).collect::<String>())
        .unwrap();
}
