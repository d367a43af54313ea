//! Mail, the market, guilds, friends, leaderboards and the webhook, on every database.

mod guilds;
mod mail;
mod market;
mod people;
mod rules;

use crate::harness::*;

pub(crate) const SOCIETY: &str = "mail = {}\nmarket = {}\nguilds = {}\n";

pub(crate) async fn players<const N: usize>(server: &Server, names: [&str; N]) -> [Client; N] {
    let mut all = Vec::new();
    for name in names {
        all.push(server.player(name).await);
    }
    all.try_into().ok().unwrap()
}

pub(crate) fn units(client: &Client, template: u32) -> u32 {
    bag(client).iter().filter(|stack| stack.1 == template).map(|stack| stack.2).sum()
}

pub(crate) fn money(client: &Client) -> u64 {
    inventory(client).money
}

fn stack_of(client: &Client, template: u32) -> u64 {
    inventory(client)
        .items
        .iter()
        .find(|item| item.template_id == template)
        .unwrap()
        .item_instance_id
}

pub(crate) fn letter(from: &Client, to: &str, stacks: &[(u32, u32)], money: u64) -> CMailSendReq {
    let items = stacks.iter().map(|&(template, quantity)| OfferedItem {
        item_instance_id: stack_of(from, template),
        quantity,
    });
    CMailSendReq {
        to: to.into(),
        subject: "Hello".into(),
        items: items.collect(),
        money,
        ..Default::default()
    }
}

pub(crate) fn sale(seller: &Client, template: u32, quantity: u32, price: u64) -> CMarketSellReq {
    CMarketSellReq {
        item_instance_id: stack_of(seller, template),
        quantity,
        price,
        ..Default::default()
    }
}

pub(crate) async fn letters(reader: &Client) -> Vec<Letter> {
    reader.call(CMailListReq::default()).await.unwrap().letters
}

/// Waits until the mailbox has so many.
pub(crate) async fn await_letters(reader: &Client, count: usize) -> Vec<Letter> {
    eventually("the letters are there", async || letters(reader).await.len() == count).await;
    letters(reader).await
}

fn taking(letter: &Letter) -> CMailTakeReq {
    CMailTakeReq { letter_id: letter.letter_id, price: letter.price, ..Default::default() }
}

/// Waits for so many letters, takes them, and returns why each came.
pub(crate) async fn collect(reader: &Client, count: usize) -> Vec<Occasion> {
    let mut occasions = Vec::new();
    for letter in await_letters(reader, count).await {
        reader.operate(taking(&letter)).await.unwrap();
        occasions.push(letter.occasion());
    }
    occasions.sort();
    occasions
}

pub(crate) async fn await_notice(events: &mut zoneline_client::Events) {
    next_push(events, |push| matches!(push, ServerMessage::MailNotice(_)).then_some(())).await;
}

pub(crate) async fn set_standing(
    client: &Client,
    name: &str,
    standing: Standing,
) -> Result<SDone, Error> {
    client.call(CContactReq { character_name: name.into(), standing: standing.into() }).await
}

pub(crate) async fn say(client: &Client, channel: ChatChannel, to: &str) -> Result<SDone, Error> {
    client.call(CChatReq { channel: channel.into(), text: "hi".into(), to: to.into() }).await
}

/// The first founds it.
pub(crate) async fn found_guild(name: &str, members: &[&Client]) {
    members[0].operate(CGuildCreateReq { name: name.into(), ..Default::default() }).await.unwrap();
    for member in &members[1..] {
        let character_name = member.mirror(|mirror| mirror.me().unwrap().name.clone());
        members[0].call(CGuildInviteReq { character_name }).await.unwrap();
        member.call(CGuildAcceptReq { name: name.into() }).await.unwrap();
    }
}

/// Brings forward all that is due, as if those days had passed.
pub(crate) fn end_everything(server: &Server, kind: u32) {
    let mut sql = server.sql();
    let (ends, rest) = ("\"expires_ms\":", format!("holders WHERE kind = {kind} AND due_at > 1"));
    while sql.count(&rest) > 0 {
        let due = sql.value("MIN(due_at)", &rest);
        let early = format!("REPLACE(terms, '{ends}{due}', '{ends}1')");
        sql.run(&format!(
            "UPDATE holders SET terms = {early}, due_at = 1 WHERE kind = {kind} AND due_at = {due}"
        ));
    }
}

async fn delete(server: &Server, name: &str) {
    let owner = logged_in(server.address(), name).await;
    owner.call(CCharacterDeleteReq { character_name: name.into() }).await.unwrap();
}

#[tokio::test]
async fn each_part_is_off_until_the_world_has_its_table() {
    let server = Server::start("").await;
    let [ann, _bob] = players(&server, ["Ann", "Bob"]).await;
    let codes = async || {
        [
            ann.call(CMailListReq::default()).await.err(),
            ann.call(CMarketSearchReq::default()).await.err(),
            ann.call(CGuildReq::default()).await.err(),
        ]
        .map(|error| error.and_then(|error| error.code()))
    };
    assert_eq!(codes().await, [Some(ErrorCode::SwitchedOff); 3]);
    assert_eq!(refusal(&ann, letter(&ann, "Bob", &[], 1)).await, ErrorCode::SwitchedOff);
    assert_eq!(code(say(&ann, ChatChannel::Guild, "").await), ErrorCode::SwitchedOff);
    assert!(server.process.refused(&["mail", "Ann", "--subject", "x"]).await.contains("no mail"));

    for (patch, cause) in [
        ("market = {}", "needs a `[mail]`"),
        ("mail.at = 'pillar_box'", "no zone has an object"),
        ("mail.fees = 1", "`fee`"),
    ] {
        server.patch(patch);
        let why = server.process.refused(&["reload"]).await;
        assert!(why.contains(cause), "{why}");
    }
    server.patch(
        "mail.at = 'Box'\nmarket = {}\nguilds = {}\nlegend.object = ['box']
        zone = [{ name = 'west', object = [{ class = 'box', at = [6.5, 6.5] }] }]",
    );
    server.process.order(&["reload"]).await;
    assert_eq!(codes().await, [None; 3]);
    assert_eq!(ann.call(CCatalogReq {}).await.unwrap().mail.unwrap().at, "box");
    cross(&ann).await;
    assert_eq!(codes().await, [Some(ErrorCode::OutOfRange), None, None]);
}
