use futures_util::future::join_all;

use super::*;

on_every_database!(
    a_vault_has_one_winner_for_each_unit_and_ranks_set_its_limits,
    a_leader_has_a_successor_and_a_guild_that_ends_loses_nothing,
    nobody_is_in_two_guilds_and_no_two_have_one_name,
);

async fn roster(client: &Client) -> Vec<(String, u32)> {
    let guild = client.call(CGuildReq::default()).await.unwrap();
    guild.members.into_iter().map(|member| (member.name, member.rank)).collect()
}

fn deposit(client: &Client, template: u32, quantity: u32, money: u64) -> CGuildDepositReq {
    CGuildDepositReq {
        item_instance_id: stack_of(client, template),
        quantity,
        money,
        ..Default::default()
    }
}

async fn join(client: &Client, name: &str) -> Result<SDone, Error> {
    client.call(CGuildAcceptReq { name: name.into() }).await
}

fn admitting(admission: Admission) -> CGuildConfigureReq {
    CGuildConfigureReq { admission: admission.into(), ranks: Vec::new() }
}

async fn a_vault_has_one_winner_for_each_unit_and_ranks_set_its_limits(backend: Backend) {
    let server = Server::on(backend, "guilds.vault_slots = 2").await;
    let twin = server.twin().await;
    let [ann, bob, out] = players(&server, ["Ann", "Bob", "Out"]).await;
    let cat = player(twin.endpoints["game"], "Cat").await;
    found_guild("The Watch", &[&ann, &bob, &cat]).await;
    server.grant(&bob, RING, 1).await;
    assert_eq!(refusal(&bob, deposit(&bob, RING, 1, 5)).await, ErrorCode::ItemBound);
    let sword = bob.operate(deposit(&bob, SWORD, 1, 50)).await.unwrap().item_instance_id;
    let potions = ann.operate(deposit(&ann, POTION, 10, 0)).await.unwrap().item_instance_id;
    assert_eq!(refusal(&ann, deposit(&ann, ORE, 1, 5)).await, ErrorCode::NoRoom);
    let take = |item_instance_id, quantity, money| CGuildWithdrawReq {
        item_instance_id,
        quantity,
        money,
        ..Default::default()
    };
    assert_eq!(refusal(&out, take(sword, 1, 0)).await, ErrorCode::NoGuild);
    assert_eq!(refusal(&ann, take(0, 0, u64::MAX)).await, ErrorCode::NotEnoughMoney);
    let results = join_all([&ann, &cat].map(|member| member.operate(take(sword, 1, 30)))).await;
    assert_eq!(results.iter().filter(|result| result.is_ok()).count(), 1);

    let mut ranks = ann.call(CGuildReq::default()).await.unwrap().ranks;
    (ranks[2].daily_units, ranks[2].may_deposit) = (3, false);
    let configure = CGuildConfigureReq { admission: 0, ranks };
    assert_eq!(code(bob.call(configure.clone()).await), ErrorCode::NotAllowed);
    ann.call(configure).await.unwrap();
    assert_eq!(refusal(&bob, deposit(&bob, ORE, 1, 0)).await, ErrorCode::NotAllowed);
    bob.operate(take(potions, 2, 0)).await.unwrap();
    bob.call(CGuildLeaveReq {}).await.unwrap();
    ann.call(admitting(Admission::Open)).await.unwrap();
    join(&bob, "the  WATCH").await.unwrap();
    assert_eq!(refusal(&bob, take(potions, 2, 0)).await, ErrorCode::DailyLimit);
    let vault = cat.call(CGuildVaultReq {}).await.unwrap();
    assert_eq!((layout(&vault.items), vault.money), (vec![(0, POTION, 8)], 20));
    assert_eq!(
        (&*vault.log[0].name, vault.log[0].template_id, vault.log[0].change),
        ("Bob", POTION, -2)
    );
    server.assert_clean_audit().await;
}

async fn a_leader_has_a_successor_and_a_guild_that_ends_loses_nothing(backend: Backend) {
    let server = Server::on(backend, SOCIETY).await;
    let [ann, bob, cat, dan] = players(&server, ["Ann", "Bob", "Cat", "Dan"]).await;
    found_guild("Rangers", &[&ann, &bob, &cat, &dan]).await;
    ann.operate(deposit(&ann, SWORD, 1, 60)).await.unwrap();
    ann.call(CGuildPromoteReq { character_name: "Cat".into(), rank: 1 }).await.unwrap();
    assert_eq!(
        code(cat.call(CGuildPromoteReq { character_name: "Bob".into(), rank: 1 }).await),
        ErrorCode::NotAllowed
    );
    assert_eq!(
        code(cat.call(CGuildRemoveReq { character_name: "Ann".into() }).await),
        ErrorCode::NotAllowed
    );
    ann.call(CGuildLeaveReq {}).await.unwrap();
    assert_eq!(roster(&bob).await, [("Bob".into(), 2), ("Cat".into(), 0), ("Dan".into(), 2)]);
    let mut events = bob.events();
    delete(&server, "Cat").await;
    next_push(&mut events, |push| matches!(push, ServerMessage::GuildChanged(_)).then_some(()))
        .await;
    assert_eq!(roster(&dan).await, [("Bob".into(), 0), ("Dan".into(), 2)]);
    server.process.order(&["erase", "Bob"]).await;
    assert_eq!(roster(&dan).await, [("Dan".into(), 0)]);

    delete(&server, "Dan").await;
    assert_eq!(collect(&ann, 1).await, [Occasion::GuildEnded]);
    assert_eq!((units(&ann, SWORD), money(&ann)), (1, 100));
    found_guild("Rangers", &[&ann]).await;
    server.assert_clean_audit().await;
}

async fn nobody_is_in_two_guilds_and_no_two_have_one_name(backend: Backend) {
    let server = Server::on(backend, "guilds.fee = 10").await;
    let twin = server.twin().await;
    let [ann, cat] = players(&server, ["Ann", "Cat"]).await;
    let bob = player(twin.endpoints["game"], "Bob").await;
    let create = |name: &str| CGuildCreateReq { name: name.into(), ..Default::default() };
    let (first, second) =
        tokio::join!(ann.operate(create("Night Owls")), bob.operate(create("nightowls")));
    let (loser, refused) = if first.is_ok() { (&bob, second) } else { (&ann, first) };
    assert_eq!((code(refused), money(loser)), (ErrorCode::NameTaken, 100));
    assert_eq!(refusal(loser, create("<b>")).await, ErrorCode::InvalidName);
    loser.operate(create("Larks")).await.unwrap();
    assert_eq!(refusal(loser, create("Wrens")).await, ErrorCode::AlreadyInGuild);

    assert_eq!(code(join(&cat, "Larks").await), ErrorCode::NotAllowed);
    for leader in [&ann, &bob] {
        leader.call(admitting(Admission::ByApplication)).await.unwrap();
    }
    for name in ["Night Owls", "Larks"] {
        join(&cat, name).await.unwrap();
    }
    assert_eq!(ann.call(CGuildReq::default()).await.unwrap().applicants, ["Cat"]);
    let results = join_all(
        [&ann, &bob].map(|leader| leader.call(CGuildInviteReq { character_name: "Cat".into() })),
    )
    .await;
    assert_eq!(
        Vec::from_iter(results.into_iter().filter_map(|it| it.err()?.code())),
        [ErrorCode::AlreadyInGuild]
    );
    assert_eq!(roster(&ann).await.len() + roster(&bob).await.len(), 3);
}

#[tokio::test]
async fn members_alone_hear_the_chat_and_read_the_message() {
    let server = Server::start("guilds.max_members = 2").await;
    let [ann, bob, cat] = players(&server, ["Ann", "Bob", "Cat"]).await;
    found_guild("Pair", &[&ann, &bob]).await;
    assert_eq!(
        code(ann.call(CGuildInviteReq { character_name: "Cat".into() }).await),
        ErrorCode::TooMany
    );
    ann.call(CGuildMessageReq { text: "Meet at noon".into() }).await.unwrap();
    assert_eq!(code(bob.call(CGuildMessageReq::default()).await), ErrorCode::NotAllowed);
    let look = CGuildReq { name: "pair".into() };
    let [inside, outside] = [bob.call(look.clone()).await.unwrap(), cat.call(look).await.unwrap()];
    assert_eq!((&*inside.message, inside.members[0].online), ("Meet at noon", true));
    assert_eq!((&*outside.message, outside.size, outside.members.len()), ("", 2, 0));

    cross(&bob).await;
    let mut events = bob.events();
    say(&ann, ChatChannel::Guild, "").await.unwrap();
    assert_eq!(next_chat(&mut events).await.channel(), ChatChannel::Guild);
    assert_eq!(code(say(&cat, ChatChannel::Guild, "").await), ErrorCode::NoGuild);
    ann.call(CGuildRemoveReq { character_name: "Bob".into() }).await.unwrap();
    say(&ann, ChatChannel::Guild, "").await.unwrap();
    say(&ann, ChatChannel::Whisper, "Bob").await.unwrap();
    assert_eq!(next_chat(&mut events).await.channel(), ChatChannel::Whisper);

    // This world has no mail to send the vault by.
    ann.operate(deposit(&ann, ORE, 1, 0)).await.unwrap();
    assert_eq!(code(ann.call(CGuildLeaveReq {}).await), ErrorCode::WrongState);
}
