use super::*;

on_every_database!(
    a_letter_reaches_one_who_is_offline_once_and_outlasts_a_crash,
    cash_on_delivery_is_paid_knowingly_and_what_is_unclaimed_goes_back,
    an_operators_letter_goes_to_one_or_to_all_once_for_each_key,
);

async fn a_letter_reaches_one_who_is_offline_once_and_outlasts_a_crash(backend: Backend) {
    let mut server = Server::on(backend, "mail = { fee = 3, stack_fee = 1 }").await;
    let [ann, bob] = players(&server, ["Ann", "Bob"]).await;
    bob.logout().await.unwrap();
    let sword = item_at(&ann, 2);
    let text = "<b>é'\";--\n\\ 李明";
    let sending = ann.stamp(CMailSendReq {
        text: text.into(),
        ..letter(&ann, "bob", &[(SWORD, 1), (POTION, 4)], 20)
    });
    let [first, again] =
        [ann.call(sending.clone()).await.unwrap(), ann.call(sending).await.unwrap()];
    assert!(first.success && again.duplicate && first.holder_id == again.holder_id);
    assert_eq!((units(&ann, SWORD), units(&ann, POTION), money(&ann)), (0, 6, 75));

    server.crash_and_restart().await;
    let bob = logged_in(server.address(), "Bob").await;
    let mut events = bob.events();
    bob.enter("Bob", false).await.unwrap();
    await_notice(&mut events).await;
    let [waiting] = &letters(&bob).await[..] else { panic!("not one letter") };
    assert_eq!(
        (waiting.letter_id, &*waiting.from, &*waiting.text, waiting.money),
        (first.holder_id, "Ann", text, 20)
    );
    server.assert_clean_audit().await;

    let ann = server.player("Ann").await;
    assert_eq!(refusal(&ann, taking(waiting)).await, ErrorCode::NoSuchLetter);
    bob.operate(taking(waiting)).await.unwrap();
    assert_eq!(refusal(&bob, taking(waiting)).await, ErrorCode::NoSuchLetter);
    assert_eq!((units(&bob, POTION), money(&bob)), (14, 120));
    assert!(
        inventory(&bob)
            .items
            .iter()
            .any(|it| (it.item_instance_id, &it.stats) == (sword.item_instance_id, &sword.stats))
    );
    server.assert_clean_audit().await;
    assert_eq!(server.sql().count("holders"), 0);
}

async fn cash_on_delivery_is_paid_knowingly_and_what_is_unclaimed_goes_back(backend: Backend) {
    let server = Server::on(backend, SOCIETY).await;
    let [ann, bob, cat] = players(&server, ["Ann", "Bob", "Cat"]).await;
    let mut events = bob.events();
    for (to, price) in [("Bob", 30), ("Bob", 500), ("Bob", 0), ("Cat", 0)] {
        ann.operate(CMailSendReq { price, ..letter(&ann, to, &[(ORE, 1)], 0) }).await.unwrap();
    }
    await_notice(&mut events).await;
    let all = letters(&bob).await;
    let priced = |price| all.iter().find(|letter| letter.price == price).unwrap();
    assert_eq!(
        refusal(&bob, CMailTakeReq { price: 0, ..taking(priced(30)) }).await,
        ErrorCode::PriceChanged
    );
    assert_eq!(refusal(&bob, taking(priced(500))).await, ErrorCode::NotEnoughMoney);
    bob.operate(taking(priced(30))).await.unwrap();
    let revision = inventory(&bob).revision;
    bob.call(CMailReturnReq { letter_id: priced(500).letter_id }).await.unwrap();
    assert_eq!(bob.call(CInventorySnapshotReq {}).await.unwrap().revision, revision);

    drop(cat);
    delete(&server, "Cat").await;
    eventually("all have been announced", async || {
        server.sql().count("holders WHERE terms LIKE '%\"is_announced\":false%'") == 0
    })
    .await;
    end_everything(&server, 1);
    assert_eq!(
        collect(&ann, 4).await,
        [Occasion::Returned, Occasion::Returned, Occasion::Returned, Occasion::Paid]
    );
    assert_eq!([&ann, &bob].map(|it| (units(it, ORE), money(it))), [(4, 130), (6, 70)]);
    server.assert_clean_audit().await;
}

#[tokio::test]
async fn past_a_limit_comes_a_typed_refusal_and_nothing_moves() {
    let server =
        Server::start("mail = { max_letters = 2, fee = 1 }\ncharacters.bag_slots = 4").await;
    let [ann, bob] = players(&server, ["Ann", "Bob"]).await;
    server.grant(&ann, RING, 1).await;
    server.grant(&bob, SHIELD, 1).await;
    let plain = letter(&ann, "Bob", &[], 0);
    for (request, expected) in [
        (letter(&ann, "Nobody", &[], 1), ErrorCode::NoSuchCharacter),
        (letter(&ann, "B\0b", &[], 1), ErrorCode::NoSuchCharacter),
        (letter(&ann, "Ann", &[], 1), ErrorCode::InvalidArgument),
        (letter(&ann, "Bob", &[(RING, 1)], 0), ErrorCode::ItemBound),
        (letter(&ann, "Bob", &[(ORE, 3), (ORE, 3)], 0), ErrorCode::BadQuantity),
        (letter(&ann, "Bob", &[(SWORD, 1), (SWORD, 1)], 0), ErrorCode::NoSuchItem),
        (letter(&ann, "Bob", &[(ORE, 0)], 0), ErrorCode::BadQuantity),
        (letter(&ann, "Bob", &[(ORE, 1); 13], 0), ErrorCode::TooMany),
        (letter(&ann, "Bob", &[], 100), ErrorCode::NotEnoughMoney),
        (letter(&ann, "Bob", &[], u64::MAX), ErrorCode::NotEnoughMoney),
        (CMailSendReq { price: 5, ..plain.clone() }, ErrorCode::InvalidArgument),
        (CMailSendReq { subject: "x".repeat(81), ..plain.clone() }, ErrorCode::InvalidArgument),
        (CMailSendReq { text: "x".repeat(2001), ..plain.clone() }, ErrorCode::InvalidArgument),
        (CMailSendReq { text: "a\0b".into(), ..plain.clone() }, ErrorCode::InvalidArgument),
    ] {
        assert_eq!(refusal(&ann, request.clone()).await, expected, "{request:?}");
    }
    ann.operate(letter(&ann, "Bob", &[(ORE, 1), (SWORD, 1)], 5)).await.unwrap();
    ann.operate(plain.clone()).await.unwrap();
    assert_eq!(refusal(&ann, plain).await, ErrorCode::MailboxFull);
    assert_eq!(refusal(&bob, taking(&letters(&bob).await[0])).await, ErrorCode::NoRoom);
    server.assert_clean_audit().await;

    server.sql().run("UPDATE holders SET money = money + 1");
    assert_eq!(server.audit(&[]).await.1["differences"].as_array().unwrap().len(), 2);
}

async fn an_operators_letter_goes_to_one_or_to_all_once_for_each_key(backend: Backend) {
    let mut server = Server::on(backend, SOCIETY).await;
    // More than go out in one step.
    for number in 0..30 {
        logged_in(server.address(), &format!("Idle{number}"))
            .await
            .call(CCharacterCreateReq { character_name: format!("Idle{number}") })
            .await
            .unwrap();
    }
    let ann = server.player("Ann").await;
    let to_ann = [
        "mail",
        "Ann",
        "--from",
        "Support",
        "--subject",
        "Sorry",
        "--item",
        "5:13",
        "--money",
        "7",
        "--key",
        "k",
    ];
    assert_eq!(server.process.order(&to_ann).await["duplicate"], false);
    assert_eq!(server.process.order(&to_ann).await["duplicate"], true);
    assert!(
        server
            .process
            .refused(&["mail", "Ann", "--subject", "Other", "--key", "k"])
            .await
            .contains("used for")
    );
    assert_eq!(letters(&ann).await[0].from, "Support");
    assert_eq!(
        code(ann.call(CMailReturnReq { letter_id: letters(&ann).await[0].letter_id }).await),
        ErrorCode::InvalidArgument
    );
    collect(&ann, 2).await;
    assert_eq!((units(&ann, SHIELD), money(&ann)), (13, 107));

    server.process.refused(&["mail", "--all", "--subject", "x", "--item", "99"]).await;
    let to_all = ["mail", "--all", "--subject", "A gift", "--item", "6", "--key", "gift"];
    server.process.order(&to_all).await;
    server.crash_and_restart().await;
    let [ann, late] = players(&server, ["Ann", "Late"]).await;
    assert_eq!(server.process.order(&to_all).await["duplicate"], true);
    assert_eq!(collect(&ann, 1).await, [Occasion::FromTheGame]);
    assert!(inventory(&ann).items.iter().any(|item| item.template_id == RING && item.bound));
    assert_eq!((server.sql().count("holders WHERE kind = 1"), letters(&late).await.len()), (30, 0));
    let page = server.process.order(&["holders", "letter", "--character", "Idle7"]).await;
    assert_eq!(page["holders"][0]["terms"]["subject"], "A gift");
    server.assert_clean_audit().await;
}
