use zoneline_proto::*;

use super::*;

const TABLES: &str = "mail = { delay_seconds = 60, days = 1, max_letters = 3, rewards = true }
    market = {}
    guilds = {}
    quests.day_turns_at = 4
    characters.bag_slots = 4
    leaderboards = { day = { resets = 'daily', keep = 'sum' }, week = { resets = 'weekly' }, month = { resets = 'monthly', keep = 'latest' } }\n";
const DAY: f64 = 86_400.0;

fn game(script: &str) -> Game {
    Game::with(
        &format!("{TABLES}{YARD}"),
        &[(MAIN, script), ("quests/gift.xmq", "title \"A gift\"\nthen reward item 2 Shield")],
    )
}

/// Without a tick for each moment of it.
fn skip(game: &mut Game, seconds: f64) {
    game.world.set_clock_ahead((seconds * 1000.0) as i64);
    game.world.advance(0.1);
}

fn letters(game: &mut Game, reader: Player) -> Vec<Letter> {
    game.world.call(reader, CMailListReq::default()).unwrap().letters
}

fn stack(game: &Game, owner: Player, slot: usize) -> u64 {
    game.world.inventory(owner).snapshot().items[slot].item_instance_id
}

/// Does each thing once, and returns the codes of those that are refused.
fn do_everything(game: &mut Game, bob: Player) -> Vec<ErrorCode> {
    let (ann, potions, bobs_potions) = (game.ann, stack(game, game.ann, 0), stack(game, bob, 0));
    let mut codes = Vec::new();
    macro_rules! attempt {
        ($how:ident, $who:expr, $request:expr) => {
            game.world
                .$how($who, $request)
                .inspect_err(|why| codes.push(why.code()))
                .unwrap_or_default()
        };
    }
    let items = vec![OfferedItem { item_instance_id: potions, quantity: 1 }];
    let send = CMailSendReq { to: "Bob".into(), items, money: 2, ..Default::default() };
    let [first, second] = [attempt!(operate, ann, send.clone()), attempt!(operate, ann, send)]
        .map(|sent| sent.holder_id);
    skip(game, 60.0);
    attempt!(operate, bob, CMailTakeReq { letter_id: first, ..Default::default() });
    attempt!(call, bob, CMailReturnReq { letter_id: second });
    let sell = CMarketSellReq {
        item_instance_id: potions,
        quantity: 2,
        price: 9,
        first_bid: 3,
        ..Default::default()
    };
    let listing_id = attempt!(operate, ann, sell).holder_id;
    attempt!(operate, bob, CMarketBidReq { listing_id, amount: 4, ..Default::default() });
    attempt!(operate, bob, CMarketBuyReq { listing_id, price: 9, ..Default::default() });
    let order_id = attempt!(
        operate,
        ann,
        CMarketOrderReq { template_id: 1, quantity: 2, unit_price: 5, ..Default::default() }
    )
    .holder_id;
    attempt!(
        operate,
        bob,
        CMarketFillReq {
            order_id,
            item_instance_id: bobs_potions,
            quantity: 1,
            unit_price: 5,
            ..Default::default()
        }
    );
    attempt!(operate, ann, CMarketCancelReq { listing_id: order_id, ..Default::default() });
    attempt!(operate, ann, CGuildCreateReq { name: "Owls".into(), ..Default::default() });
    attempt!(call, ann, CGuildInviteReq { character_name: "Bob".into() });
    attempt!(call, bob, CGuildAcceptReq { name: "Owls".into() });
    let item_instance_id = attempt!(
        operate,
        ann,
        CGuildDepositReq { item_instance_id: potions, quantity: 2, money: 6, ..Default::default() }
    )
    .item_instance_id;
    attempt!(
        operate,
        ann,
        CGuildWithdrawReq { item_instance_id, quantity: 1, ..Default::default() }
    );
    attempt!(call, bob, CGuildLeaveReq {});
    attempt!(
        call,
        ann,
        CContactReq { character_name: "Bob".into(), standing: Standing::Friend.into() }
    );
    codes
}

#[test]
fn each_deed_has_an_event() {
    let mut game = game(
        "local seen = {}
        for _, name in { 'mail_sent', 'mail_taken', 'mail_returned', 'listed', 'bid_placed', 'listing_bought', 'ordered', 'order_filled',
            'listing_cancelled', 'guild_changed', 'guild_founded', 'guild_managed', 'deposited', 'withdrew', 'contact_changed' } do
            zone.on(name, function(event)
                local goods = if event.template then ` {event.quantity}x{event.template}` else ''
                table.insert(seen, name .. goods .. (if name == 'guild_changed' then ` {event.player.guild_rank}` else ''))
            end)
        end
        zone.on_message('seen', function() return table.concat(seen, ', ') end)",
    );
    let bob = game.world.join("Bob");
    assert_eq!(do_everything(&mut game, bob), []);
    assert_eq!(
        game.answer("seen"),
        "mail_sent, mail_sent, mail_taken, mail_returned, listed 2x1, bid_placed, listing_bought 2x1, ordered 2x1, order_filled 1x1, \
         listing_cancelled, guild_changed 0, guild_founded, guild_managed, guild_changed 2, deposited 2x1, withdrew 1x1, \
         guild_changed nil, contact_changed"
    );
}

#[test]
fn and_a_veto_that_leaves_all_as_it_was() {
    let mut game = game(
        "for _, name in { 'send_mail', 'take_mail', 'return_mail', 'list', 'bid', 'buy_listing', 'order', 'fill_order', 'cancel_listing',
            'found_guild', 'manage_guild', 'join_guild', 'deposit', 'withdraw', 'leave_guild', 'befriend' } do
            zone.allow(name, function() return false end)
        end",
    );
    let bob = game.world.join("Bob");
    assert_eq!(do_everything(&mut game, bob), [ErrorCode::RefusedByRules; 17]);
    assert_eq!([game.ann, bob].map(|it| game.world.inventory(it).revision), [1, 1]);
}

#[test]
fn a_filter_on_chat_holds_for_all_that_players_write() {
    let mut game = game(
        "zone.allow('chat', function(_, line) return not line.text:find('gold'), line.channel end)",
    );
    let (ann, _) = (game.ann, game.world.join("Bob"));
    game.world.operate(ann, CGuildCreateReq { name: "Owls".into(), ..Default::default() }).unwrap();
    let rank = GuildRank { name: "gold".into(), ..Default::default() };
    let refusals = [
        game.world
            .operate(
                ann,
                CMailSendReq { to: "Bob".into(), subject: "gold".into(), ..Default::default() },
            )
            .unwrap_err(),
        game.world.call(ann, CGuildMessageReq { text: "gold".into() }).unwrap_err(),
        game.world
            .call(ann, CGuildConfigureReq { admission: 0, ranks: vec![rank; 2] })
            .unwrap_err(),
        game.world
            .call(
                ann,
                CChatReq {
                    channel: ChatChannel::Guild.into(),
                    text: "gold".into(),
                    to: String::new(),
                },
            )
            .unwrap_err(),
    ];
    assert_eq!(
        refusals.map(|why| why.to_string()),
        ["mail", "guild_message", "guild_ranks", "guild"]
    );
}

#[test]
fn a_letter_arrives_after_the_delay_and_goes_back_after_its_days() {
    let mut game = game("");
    let (ann, bob) = (game.ann, game.world.join("Bob"));
    let letter_id = game
        .world
        .operate(ann, CMailSendReq { to: "Bob".into(), money: 5, ..Default::default() })
        .unwrap()
        .holder_id;
    let has_notice = |game: &mut Game, reader| {
        game.world.pushes(reader).iter().any(|push| matches!(push, ServerMessage::MailNotice(_)))
    };
    skip(&mut game, 59.0);
    assert_eq!(
        game.world
            .operate(bob, CMailTakeReq { letter_id, ..Default::default() })
            .unwrap_err()
            .code(),
        ErrorCode::NoSuchLetter
    );
    assert_eq!((letters(&mut game, bob).len(), has_notice(&mut game, bob)), (0, false));
    skip(&mut game, 1.0);
    assert_eq!((letters(&mut game, bob).len(), has_notice(&mut game, bob)), (1, true));
    skip(&mut game, DAY);
    assert_eq!((letters(&mut game, bob).len(), has_notice(&mut game, ann)), (0, true));
    skip(&mut game, 1000.0 * DAY);
    assert_eq!(letters(&mut game, ann)[0].money, 5);
}

#[test]
fn a_reward_that_meets_a_full_bag_comes_by_mail_until_that_is_full_too() {
    let mut game = game(&handler(
        "return me:exchange({ reason = 'gift', give = { [5] = 1 }, pay = 1, text = { by = 'me' }, or_mail = 'Yours' }).code or 'ok'",
    ));
    let ann = game.ann;
    assert_eq!([game.answer("run"), game.answer("run")], ["ok"; 2]);
    game.world.with_zone(ann, |zone, me| zone.start_quest(me, "gift")).unwrap();
    game.world.advance(1.0);
    assert_eq!([game.answer("run"), game.answer("run")], ["ok", "NO_ROOM"]);
    let all = letters(&mut game, ann);
    assert_eq!(
        Vec::from_iter(all.iter().map(|it| (&*it.subject, it.items.len()))),
        [("Yours", 1), ("A gift", 2), ("Yours", 1)]
    );
    assert_eq!((&*all[0].items[0].text["by"], game.world.inventory(ann).money), ("me", 103));
}

#[test]
fn a_script_mails_fills_a_chest_and_pays_a_guild() {
    let mut game = game(&handler(
        "local function code(plan) plan.reason = 'x' return me:exchange(plan).code or 'ok' end
        local potions, ore = me:items()[1].id, me:items()[2].id
        local codes = {
            code({ chest = 'box', slots = 1, store = { [potions] = 4 }, store_money = 10, charge = 1 }),
            code({ chest = 'box', slots = 1, store = { [ore] = 1 } }),
            code({ chest = 'other', fetch_money = 1 }),
            code({ pay_guild = { [zone.guild('owls').guild_id] = 7 } }),
            code({ pay_guild = { [12345] = 7 } }),
            zone.mail({ to = 'Nobody', once = 'k' }).code,
            zone.mail({ to_all = true, once = 'k', give = { [2] = 60 } }).duplicate,
            zone.mail({ to_all = true, once = 'k', give = { [2] = 60 } }).duplicate,
        }
        local chest = zone.chest('box')
        code({ chest = 'box', fetch = { [chest.items[1].id] = 3 } })
        return { codes, chest.money, chest.items[1].quantity, me:count(1), me.money }",
    ));
    let (ann, bob) = (game.ann, game.world.join("Bob"));
    game.world.operate(bob, CGuildCreateReq { name: "Owls".into(), ..Default::default() }).unwrap();
    assert_eq!(
        game.answer("run"),
        r#"[["ok","NO_ROOM","NOT_ENOUGH_MONEY","ok","NO_GUILD","NO_SUCH_CHARACTER",false,true],10,4,9,82]"#
    );
    assert_eq!(game.world.call(bob, CGuildVaultReq {}).unwrap().money, 7);
    assert_eq!(
        [ann, bob].map(|reader| letters(&mut game, reader)
            .iter()
            .map(|it| it.items.len())
            .sum::<usize>()),
        [2, 2]
    );

    for (call, cause) in [
        ("zone.mail({ to = 'Ann' })", "`once`"),
        ("zone.mail({ once = 'k' })", "either `to`"),
        ("zone.mail({ to = 'Ann', once = 'k', gives = {} })", "`give`"),
        ("zone.leaderboard('weak')", "`week`"),
        ("me:exchange({ reason = 'x', scores = { day = 0 / 0 } })", "a score is from"),
        ("me:exchange({ reason = 'x', store_money = 1 })", "a chest's name"),
        ("me:exchange({ reason = 'x', chest = 'box', or_mail = 'x' })", "only one of"),
        ("me:exchange({ reason = 'x', events = { ['a b'] = 1 } })", "an event's type"),
    ] {
        let error = self::game(&handler(call)).failure("run");
        assert!(error.contains(cause), "{call}: {error}");
    }
}

#[test]
fn each_board_keeps_its_score_and_resets_at_the_turn_of_its_period() {
    let mut game = game(
        "zone.on_message('play', function(me)
            for _, score in { 5, 2 } do me:exchange({ reason = 'x', scores = { day = score, week = score, month = score }, events = { played = { score } } }) end
        end)",
    );
    let look = |game: &mut Game, periods_ago| {
        ["day", "week", "month"].map(|board| {
            let shown = game
                .world
                .call(
                    game.ann,
                    CLeaderboardReq { board: board.into(), around_me: true, periods_ago },
                )
                .unwrap();
            (shown.placings.first().map_or(0.0, |it| it.score), shown.ends_ms / 3_600_000)
        })
    };
    // To 03:00 on Monday, 2 February 1970, which still counts as Sunday.
    skip(&mut game, 32.125 * DAY);
    game.answer("play");
    let (monday, march) = (32 * 24 + 4, 59 * 24 + 4);
    assert_eq!(look(&mut game, 0), [(7.0, monday), (5.0, monday), (2.0, march)]);
    skip(&mut game, 3600.0);
    assert_eq!(look(&mut game, 0), [(0.0, monday + 24), (0.0, monday + 7 * 24), (2.0, march)]);
    assert_eq!(look(&mut game, 1), [(7.0, monday), (5.0, monday), (0.0, monday - 24)]);
    assert_eq!(
        Vec::from_iter(game.world.backend_events().into_iter().map(|it| it.kind + &it.data)),
        ["played[5]", "played[2]"]
    );
}

#[test]
fn only_so_many_letters_to_all_are_under_way_at_once() {
    let mut game = game(&handler(
        "local counts = { ok = 0, TOO_MANY = 0 }
        local function send(key) counts[zone.mail({ to_all = true, once = key }).code or 'ok'] += 1 end
        for number = 1, 18 do task.spawn(send, `k{number}`) end
        task.wait(1)
        send('k18')
        return { counts.ok, counts.TOO_MANY }",
    ));
    assert_eq!(game.answer("run"), "[17,2]");
}
