//! How the catalog and the news of its change reach a crowd, counted at the door.

use alloc::collections::BTreeSet;
use alloc::sync::Arc;

use zoneline_content::Content;
use zoneline_proto::frame::Frame;

use super::super::memory_store::MemoryStore;
use super::*;
use crate::{Entrance, Input, Opening, Output, Simulation};

const PLAYERS: usize = 1000;
/// What a tick at 20 Hz may send, before the reply that takes it past this.
const TICK_BYTES: usize = (64 << 20) / 20;

/// The test world with 5,000 more items, and with `edit` made to one of its files.
fn world(edit: Option<(&str, &str, &str)>) -> Arc<Content> {
    let folder = write_world("zone = [{ name = 'west', tick_hz = 20 }]");
    let change = |file, change: &dyn Fn(String) -> String| {
        let path = folder.path().join(file);
        std::fs::write(&path, change(std::fs::read_to_string(&path).unwrap())).unwrap();
    };
    let items: String = (100..5100).map(|id| format!("{id},Trinket {id},9,0,0,0\n")).collect();
    change("items.csv", &|text| text + &items);
    if let Some((file, old, new)) = edit {
        change(file, &|text| {
            assert!(text.contains(old), "{old}");
            text.replacen(old, new, 1)
        });
    }
    test_worlds::load(folder.path())
}

fn renamed() -> Arc<Content> {
    world(Some(("items.csv", "Potion", "Elixir")))
}

struct Crowd {
    simulation: Simulation,
    players: Vec<EntityId>,
}

/// Who was sent what, for one input.
#[derive(Default)]
struct Sent {
    told: Vec<EntityId>,
    answered: Vec<EntityId>,
    unblocked: Vec<EntityId>,
    bytes: usize,
}

impl Crowd {
    fn of(count: usize) -> Self {
        let content = world(None);
        let mut store = MemoryStore::new(content.clone());
        let opening =
            Opening { zone: "west".into(), layer: 0, key: None, ground: Vec::new(), seed: 1 };
        let simulation =
            Simulation::open(opening, content.clone(), &Extensions::default()).unwrap();
        let mut crowd = Self { simulation, players: Vec::new() };
        for index in 0..count {
            store
                .create(
                    &format!("P{index}"),
                    crate::NodeHooks::stock_start(&content, b"").unwrap(),
                    1,
                )
                .unwrap();
            let character = Box::new(store.load(index));
            crowd.apply(Input::Enter { character, entrance: Entrance::Spawn, party: None });
        }
        crowd
    }

    fn apply(&mut self, input: Input) -> Sent {
        self.simulation.apply(input);
        let mut sent = Sent::default();
        while let Some(output) = self.simulation.poll_output() {
            let (players, bytes) = match output {
                Output::Frame(player, bytes) => (vec![player], bytes),
                Output::Broadcast(players, bytes) => (players, bytes),
                Output::Entered(player) => {
                    self.players.push(player);
                    continue;
                }
                Output::Unblocked(player) => {
                    sent.unblocked.push(player);
                    continue;
                }
                _ => continue,
            };
            let frame = Frame::parse(&bytes, usize::MAX).unwrap().unwrap();
            if frame.opcode == SCatalogChanged::OPCODE {
                sent.told.extend(players);
            } else if frame.opcode == SCatalog::OPCODE {
                assert_eq!(frame.request_id, players[0].number());
                assert!(frame.body == self.simulation.view().content().encoded_catalog);
                sent.answered.extend(players);
                sent.bytes += bytes.len();
            }
        }
        sent
    }

    fn ask(&mut self, player: EntityId) -> Sent {
        let message = ClientMessage::CatalogReq(CCatalogReq {});
        self.apply(Input::Message { player, request_id: player.number(), message })
    }

    /// Who is told in the next `ticks`.
    fn told_within(&mut self, ticks: usize) -> Vec<EntityId> {
        (0..ticks).flat_map(|_| self.apply(Input::Tick).told).collect()
    }

    fn is_ready(&self, player: EntityId) -> bool {
        self.simulation.view().is_ready(player)
    }
}

#[test]
fn l7_only_a_change_of_the_catalog_or_of_the_zones_scenery_is_announced() {
    let scenery = r#"<layer name="Grass"><data encoding="csv">TILES</data></layer></map>"#;
    let size = world(None).zones[0].terrain.bounds().size();
    let scenery = scenery.replace("TILES", &vec!["1"; (size.x * size.y) as usize].join(","));
    for (edit, expected) in [
        (("npcs.toml", "health = 20 }", "health = 70 }"), 0),
        (("items.csv", "Trinket 100,9,0,0,0", "Trinket 100,9,0,0,0,,"), 0),
        (("east.tmx", "</map>", &*scenery), 0),
        (("west.tmx", "</map>", &*scenery), 3),
        (("items.csv", "Potion", "Elixir"), 3),
        (("recipes.toml", "[[upgrade]]", "[[upgrade]]\n[[upgrade]]"), 3),
        (("world.toml", "[characters]", "[characters]\nreach = 77"), 3),
    ] {
        let mut crowd = Crowd::of(3);
        let told = crowd.apply(Input::Reload(world(Some(edit)))).told;
        assert_eq!(told.len() + crowd.told_within(20).len(), expected, "{edit:?}");
    }
}

#[test]
fn l7_a_crowd_hears_of_a_change_once_and_a_few_at_a_time_and_no_reply_is_encoded() {
    // No encoding of the world gives these bytes, and `apply` finds them in every reply.
    let mut content = renamed();
    Arc::get_mut(&mut content).unwrap().encoded_catalog.reverse();
    let mut crowd = Crowd::of(PLAYERS);
    let (mut told, mut all) = (crowd.apply(Input::Reload(content)).told, Vec::new());
    for _ in 0..6 * 20 {
        assert!(told.len() <= 15, "{}", told.len());
        for player in told {
            assert_eq!(crowd.ask(player).answered, [player], "it need not wait");
            all.push(player);
        }
        told = crowd.apply(Input::Tick).told;
    }
    assert_eq!(all, crowd.players);
}

#[test]
fn l7_a_crowd_that_asks_at_once_is_answered_in_its_order_over_several_ticks() {
    let mut crowd = Crowd::of(PLAYERS);
    let most = TICK_BYTES + crowd.simulation.view().content().encoded_catalog.len() + 10;
    let asking: Vec<_> = crowd.players.iter().rev().copied().collect();
    let at_once: Vec<_> = asking.iter().map(|&player| crowd.ask(player)).collect();
    assert!(at_once.iter().map(|sent| sent.bytes).sum::<usize>() <= most);
    let mut answered: Vec<_> = at_once.into_iter().flat_map(|sent| sent.answered).collect();
    for _ in 0..3 * 20 {
        let ready = asking.iter().filter(|&&player| crowd.is_ready(player));
        assert!(ready.eq(&answered));
        let sent = crowd.apply(Input::Tick);
        assert!(sent.bytes <= most && sent.unblocked == sent.answered);
        answered.extend(sent.answered);
    }
    assert_eq!(answered, asking);
}

#[test]
fn l7_one_who_leaves_before_its_turn_misses_neither_the_news_nor_its_reply() {
    let mut crowd = Crowd::of(100);
    crowd.apply(Input::Reload(renamed()));
    crowd.players.clone().into_iter().for_each(|player| drop(crowd.ask(player)));
    let [leaver, dropped] = [crowd.players[98], crowd.players[99]];
    assert_eq!(crowd.apply(Input::Freeze(leaver)).answered, [leaver]);
    assert_eq!(crowd.apply(Input::Leave(leaver)).told, [leaver]);

    // Its reply would answer nothing on a new connection, but the news is kept for one.
    let sent = crowd.apply(Input::Disconnected(dropped));
    assert!(sent.answered.is_empty() && sent.unblocked == [dropped] && crowd.is_ready(dropped));
    let told = crowd.told_within(20);
    assert!(told.contains(&dropped) && !told.contains(&leaver));
}

#[test]
fn l7_reloads_in_a_row_leave_nobody_at_the_back_for_good() {
    let (mut crowd, worlds) = (Crowd::of(100), [renamed(), world(None)]);
    let mut told = BTreeSet::new();
    for content in worlds.iter().cycle().take(12) {
        told.extend(crowd.apply(Input::Reload(content.clone())).told);
        told.extend(crowd.told_within(1));
    }
    assert_eq!(told.len(), 100);
}

#[test]
fn l7_the_sandbox_answers_every_call_for_the_catalog_at_once() {
    let mut sandbox = Sandbox::new(&Extensions::default(), world(None), 1);
    let ann = sandbox.join("Ann");
    for _ in 0..40 {
        assert!(sandbox.call(ann, CCatalogReq {}).unwrap().templates.len() > 5000);
    }
}
