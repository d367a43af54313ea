use crate::harness::*;

on_every_database!(
    r2_equipment_follows_its_slot_rules,
    binding_stops_drops_and_survives_a_restart,
    vendors_buy_sell_and_repair,
    crafting_and_upgrades_roll_once,
    a_bank_of_2000_slots_works_within_reach,
    grants_reach_players_online_and_offline_once,
);

fn id_of(client: &Client, template: u32) -> u64 {
    inventory(client)
        .items
        .iter()
        .find(|item| item.template_id == template)
        .expect("not in the bag")
        .item_instance_id
}

fn equipping(client: &Client, template: u32, slot: EquipmentSlot) -> CEquipReq {
    client.stamp(CEquipReq {
        item_instance_id: id_of(client, template),
        slot: slot.into(),
        ..Default::default()
    })
}

fn worn(client: &Client) -> Vec<(u32, u32, u32)> {
    layout(&inventory(client).equipment)
}

async fn r2_equipment_follows_its_slot_rules(backend: Backend) {
    use EquipmentSlot::{Head, MainHand, OffHand, Unspecified};
    let server = Server::on(backend, "characters.bag_slots = 6").await;
    let ann = server.player("Ann").await;
    for template in [SWORD, GREATSWORD, SHIELD] {
        server.grant(&ann, template, 1).await;
    }
    assert_eq!(
        refusal(&ann, equipping(&ann, POTION, Unspecified)).await,
        ErrorCode::UnsuitableItem
    );
    assert_eq!(refusal(&ann, equipping(&ann, SWORD, Head)).await, ErrorCode::BadSlot);
    assert_eq!(refusal(&ann, equipping(&ann, GREATSWORD, OffHand)).await, ErrorCode::BadSlot);

    assert_eq!(
        ann.operate(equipping(&ann, SWORD, Unspecified)).await.unwrap().equipment_slot(),
        MainHand
    );
    let second = equipping(&ann, SWORD, Unspecified);
    assert_eq!(ann.operate(second.clone()).await.unwrap().equipment_slot(), OffHand);
    assert_eq!(ann.operate(second).await.unwrap().equipment_slot(), OffHand);
    assert_eq!(worn(&ann), [(1, SWORD, 1), (2, SWORD, 1)]);
    assert_eq!(bag(&ann), [(0, POTION, 10), (1, ORE, 5), (4, GREATSWORD, 1), (5, SHIELD, 1)]);

    // Two hands displace two swords, for which a full bag has room for only one.
    ann.operate(moving(&ann, 0, 2, 1)).await.unwrap();
    ann.operate(moving(&ann, 0, 3, 1)).await.unwrap();
    assert_eq!(refusal(&ann, equipping(&ann, GREATSWORD, Unspecified)).await, ErrorCode::NoRoom);
    let off_hand = CUnequipReq {
        item_instance_id: inventory(&ann).equipment[1].item_instance_id,
        ..Default::default()
    };
    assert_eq!(refusal(&ann, off_hand).await, ErrorCode::NoRoom);
    ann.operate(using(&ann, 3)).await.unwrap();
    ann.operate(equipping(&ann, GREATSWORD, Unspecified)).await.unwrap();
    assert_eq!(worn(&ann), [(1, GREATSWORD, 1)]);

    assert_eq!(
        ann.operate(equipping(&ann, SHIELD, Unspecified)).await.unwrap().equipment_slot(),
        OffHand
    );
    assert_eq!(worn(&ann), [(2, SHIELD, 1)]);
    assert_eq!(bag(&ann)[3..], [(3, SWORD, 1), (4, SWORD, 1), (5, GREATSWORD, 1)]);
    let before = inventory(&ann);
    assert_eq!(inventory(&server.player("Ann").await), before);
    server.assert_clean_audit().await;
}

async fn binding_stops_drops_and_survives_a_restart(backend: Backend) {
    let mut server = Server::on(backend, "").await;
    let ann = server.player("Ann").await;
    server.grant(&ann, RING, 1).await;
    server.grant(&ann, GREATSWORD, 1).await;
    assert_eq!((item_at(&ann, 3).bound, item_at(&ann, 4).bound), (true, false));
    let item_instance_id = ann
        .operate(equipping(&ann, GREATSWORD, EquipmentSlot::MainHand))
        .await
        .unwrap()
        .item_instance_id;
    ann.operate(CUnequipReq { item_instance_id, ..Default::default() }).await.unwrap();

    server.crash_and_restart().await;
    let ann = server.player("Ann").await;
    for template in [RING, GREATSWORD] {
        let item_instance_id = id_of(&ann, template);
        assert_eq!(
            refusal(&ann, CDropReq { item_instance_id, quantity: 1, ..Default::default() }).await,
            ErrorCode::ItemBound
        );
        ann.operate(CDestroyReq { item_instance_id, quantity: 1, ..Default::default() })
            .await
            .unwrap();
    }
    assert_eq!(bag(&ann).len(), 3);
    server.assert_clean_audit().await;
}

async fn vendors_buy_sell_and_repair(backend: Backend) {
    let server = Server::on(backend, "characters.bag_slots = 7").await;
    let ann = server.player("Ann").await;
    let (entity_id, chest) =
        (entity_named(&ann, "Vendor").await, entity_named(&ann, "Chest").await);
    assert_eq!(
        ann.call(CVendorOpenReq { entity_id }).await.unwrap().wares[0],
        Ware { currency: 0, template_id: POTION, price: 5 }
    );
    assert_eq!(code(ann.call(CVendorOpenReq { entity_id: chest }).await), ErrorCode::NoSuchEntity);
    let buying = |template_id, quantity| {
        ann.stamp(CBuyReq { entity_id, template_id, quantity, ..Default::default() })
    };
    let selling = |template, quantity| CSellReq {
        entity_id,
        item_instance_id: id_of(&ann, template),
        quantity,
        ..Default::default()
    };
    let repairing = |template| CRepairReq {
        entity_id,
        item_instance_id: id_of(&ann, template),
        ..Default::default()
    };
    let money = || inventory(&ann).money;

    assert_eq!(refusal(&ann, buying(SWORD, 1)).await, ErrorCode::NotOffered);
    assert_eq!(refusal(&ann, buying(POTION, 0)).await, ErrorCode::BadQuantity);
    assert_eq!(refusal(&ann, buying(POTION, u32::MAX)).await, ErrorCode::NotEnoughMoney);
    assert_eq!(refusal(&ann, buying(RING, 5)).await, ErrorCode::NoRoom);
    let purchase = buying(POTION, 3);
    ann.operate(purchase.clone()).await.unwrap();
    assert_eq!((money(), item_at(&ann, 0).quantity, item_at(&ann, 3).quantity), (85, 12, 1));
    assert_eq!(refusal(&ann, selling(ORE, 6)).await, ErrorCode::BadQuantity);
    ann.operate(selling(ORE, 2)).await.unwrap();
    ann.operate(buying(RING, 1)).await.unwrap();
    assert_eq!((refusal(&ann, selling(RING, 1)).await, money()), (ErrorCode::UnsuitableItem, 86));

    // The chest's shield is worth 8, and has half of its 60 durability.
    ann.operate(CTakeReq { entity_id: chest, slot_index: 0, ..Default::default() }).await.unwrap();
    assert_eq!(item_at(&ann, 5).durability, 30);
    ann.operate(repairing(SHIELD)).await.unwrap();
    assert_eq!((money(), item_at(&ann, 5).durability), (82, 60));
    assert_eq!(refusal(&ann, repairing(SHIELD)).await, ErrorCode::UnsuitableItem);

    walk(&ann, 6.5, 11.0).await;
    assert_eq!(refusal(&ann, buying(POTION, 1)).await, ErrorCode::OutOfRange);
    assert_eq!(refusal(&ann, selling(ORE, 1)).await, ErrorCode::OutOfRange);
    assert!(
        ann.operate(purchase).await.unwrap().duplicate,
        "a retry must not depend on where the player is now"
    );
    server.assert_clean_audit().await;
}

async fn crafting_and_upgrades_roll_once(backend: Backend) {
    let mut server = Server::on(backend, "").await;
    let ann = server.player("Ann").await;
    let crafting =
        |recipe: &str| ann.stamp(CCraftReq { recipe: recipe.into(), ..Default::default() });
    assert_eq!(refusal(&ann, crafting("moon")).await, ErrorCode::NotOffered);
    ann.operate(moving(&ann, 1, 9, 2)).await.unwrap();
    let craft = crafting("sword");
    let item_instance_id = ann.operate(craft.clone()).await.unwrap().item_instance_id;
    assert_eq!(
        (bag(&ann), inventory(&ann).money),
        (vec![(0, POTION, 10), (1, SWORD, 1), (2, SWORD, 1), (9, ORE, 1)], 97)
    );
    assert_eq!(refusal(&ann, crafting("sword")).await, ErrorCode::MissingIngredient);
    let (rolled, other) = (item_at(&ann, 1).stats["attack"], item_at(&ann, 2));

    let upgrading =
        |client: &Client| client.stamp(CUpgradeReq { item_instance_id, ..Default::default() });
    let success = upgrading(&ann);
    assert!(ann.operate(success.clone()).await.unwrap().upgraded);
    let failure = upgrading(&ann);
    assert!(!ann.operate(failure.clone()).await.unwrap().upgraded);

    server.crash_and_restart().await;
    let ann = server.player("Ann").await;
    assert_eq!(ann.operate(craft).await.unwrap().item_instance_id, item_instance_id);
    assert!(ann.operate(success).await.is_ok_and(|again| again.duplicate && again.upgraded));
    assert!(ann.operate(failure).await.is_ok_and(|again| again.duplicate && !again.upgraded));
    let sword = item_at(&ann, 1);
    assert_eq!((sword.stats["attack"], sword.upgrade_level, sword.durability), (rolled + 2, 1, 15));
    assert_eq!((item_at(&ann, 2), inventory(&ann).money), (other, 92));

    server.grant(&ann, ORE, 5).await;
    ann.operate(upgrading(&ann)).await.unwrap();
    assert_eq!(refusal(&ann, upgrading(&ann)).await, ErrorCode::ItemBroken);
    assert_eq!(
        refusal(&ann, CEquipReq { item_instance_id, ..Default::default() }).await,
        ErrorCode::ItemBroken
    );
    server.assert_clean_audit().await;
}

async fn a_bank_of_2000_slots_works_within_reach(backend: Backend) {
    let server = Server::on(backend, "characters.bank_slots = 2000").await;
    let ann = server.player("Ann").await;
    let deposit = |slot, quantity| CInventoryMoveReq {
        destination_container: Container::Bank.into(),
        ..moving(&ann, 0, slot, quantity)
    };
    assert_eq!(refusal(&ann, deposit(2000, 1)).await, ErrorCode::BadSlot);
    let bank = ann.operate(deposit(1999, 4)).await.unwrap().bank.unwrap();
    assert_eq!((bank.capacity, layout(&bank.items)), (2000, vec![(1999, POTION, 4)]));
    let withdrawal = CInventoryMoveReq {
        item_instance_id: bank.items[0].item_instance_id,
        source_container: Container::Bank.into(),
        source_slot: 1999,
        destination_slot: 1,
        quantity: 4,
        ..Default::default()
    };
    ann.operate(withdrawal).await.unwrap();
    assert_eq!(bag(&ann), [(0, POTION, 6), (1, POTION, 4), (2, SWORD, 1)]);
    walk(&ann, 6.5, 11.0).await;
    assert_eq!(code(ann.call(CBankOpenReq {}).await), ErrorCode::OutOfRange);
    assert_eq!(refusal(&ann, deposit(0, 1)).await, ErrorCode::OutOfRange);
    walk(&ann, START[0], START[1]).await;
    server.assert_clean_audit().await;

    let rows: Vec<_> =
        (0..1999).map(|slot| format!("({}, 1, {ORE}, 3, {slot}, 50)", 1_000_000 + slot)).collect();
    let columns =
        "item_instance_id, character_id, template_id, container_type, slot_index, quantity";
    server.sql().run(&format!("INSERT INTO item_instances ({columns}) VALUES {}", rows.join(",")));
    let ann = server.player("Ann").await;
    assert_eq!(ann.call(CBankOpenReq {}).await.unwrap().items.len(), 2000);
    let swap = CInventoryMoveReq {
        destination_container: Container::Bank.into(),
        ..moving(&ann, 2, 1000, 1)
    };
    assert_eq!(ann.operate(swap).await.unwrap().bank.unwrap().items[1000].template_id, SWORD);
    assert_eq!(bag(&ann)[2], (2, ORE, 50));
}

async fn grants_reach_players_online_and_offline_once(backend: Backend) {
    let mut server = Server::on(backend, "").await;
    let offline = logged_in(server.address(), "Bob").await;
    offline.call(CCharacterCreateReq { character_name: "Bob".into() }).await.unwrap();
    let ann = server.player("Ann").await;
    for name in ["Ann", "Bob"] {
        assert_eq!(
            server.admin(&["grant", name, "2", "60", "--key", "gift"]).await.1["duplicate"],
            false
        );
        assert_eq!(server.admin(&["grant", name, "money", "7"]).await.0, 0);
    }
    ann.wait_until(|mirror| mirror.inventory().money == 107).await.unwrap();
    ann.operate(using(&ann, 0)).await.unwrap();

    server.crash_and_restart().await;
    assert_eq!(
        server.admin(&["grant", "bob", "2", "60", "--key", "gift"]).await.1["duplicate"],
        true
    );
    for refused in [["Bob", "2", "61"], ["Nobody", "2", "60"]] {
        assert_eq!(server.admin(&[&["grant", "--key", "gift"], &refused[..]].concat()).await.0, 1);
    }
    for refused in [["grant", "Bob", "999", "1"], ["grant", "Bob", "3", "4000000000"]] {
        assert_eq!(server.admin(&refused).await.0, 1);
    }
    let bob = server.player("Bob").await;
    assert_eq!(
        (bag(&bob), inventory(&bob).money),
        (vec![(0, POTION, 10), (1, ORE, 50), (2, SWORD, 1), (3, ORE, 15)], 107)
    );
    server.assert_clean_audit().await;
}
