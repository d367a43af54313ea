//! The stock game's rules, in virtual time.

mod abilities;
mod arena;
mod catalogs;
mod clocks;
mod dead_ends;
mod fights;
mod ids;
mod lag;
mod levels;
mod quests;
mod rules;
mod stories;
mod threat;
mod values;

use zoneline_model::prelude::*;
use zoneline_model::{EntityId, Vec2, ZoneId};
use zoneline_proto::*;
use zoneline_test_world::{GREATSWORD, ORE, SHIELD, write_world};

use super::pilot::Pilot;
use super::playthrough::step_of;
use super::*;
use crate::{Action, Body, Entrance, Exchange, Extensions, test_worlds};

const BOW: u32 = 20;
const KNIFE: u32 = 21;

/// The test world, with a bow that shoots ore and a quick knife, and `quest` as the quest `errand`.
fn sandbox(patch: &str, quest: &str) -> (Sandbox, Player) {
    let folder = write_world(patch);
    let items = std::fs::read_to_string(folder.path().join("items.csv")).unwrap().replacen(
        '\n',
        ",range,cooldown_ms,ammunition\n",
        1,
    );
    let weapons =
        "20,Bow,1,0,0,0,main_hand,50,,1,10,,8,2000,2\n21,Knife,1,0,0,0,off_hand,50,,1,4,,2,500,\n";
    std::fs::write(folder.path().join("items.csv"), items + weapons).unwrap();
    std::fs::create_dir(folder.path().join("quests")).unwrap();
    std::fs::write(folder.path().join("quests/errand.xmq"), quest).unwrap();
    let mut sandbox = Sandbox::new(&Extensions::default(), test_worlds::load(folder.path()), 1);
    let player = sandbox.join("Ann");
    (sandbox, player)
}

/// Ann at the origin of a field that holds `objects`.
fn field(objects: &str) -> (Sandbox, Player) {
    sandbox(
        &format!(
            "characters.start_zone = 'field'\nzone = [{{ name = 'field', object = [{objects}] }}]"
        ),
        "wait 1",
    )
}

fn demo(seed: u64) -> (Sandbox, Player) {
    let mut sandbox = Sandbox::new(&Extensions::default(), test_worlds::demo(), seed);
    let player = sandbox.join("Ann");
    (sandbox, player)
}

fn last_status(sandbox: &mut Sandbox, player: Player) -> SQuest {
    let status = |push| match push {
        ServerMessage::Quest(status) => Some(status),
        _ => None,
    };
    sandbox.pushes(player).into_iter().rev().find_map(status).unwrap()
}

impl Sandbox {
    fn play_quest(&mut self, player: Player, quest: &str) -> Result<(), Stuck> {
        Playthrough::new(self, player).play(quest)
    }

    fn act(&mut self, player: Player, action: Action) -> Result<(), ErrorCode> {
        self.with_zone(player, |zone, me| zone.act(me, action)).map_err(|refusal| refusal.code())
    }

    fn all_named(&self, player: Player, name: &str) -> Vec<EntityId> {
        self.view(player)
            .0
            .scene()
            .bodies()
            .iter()
            .filter(|(_, body)| body.name() == name)
            .map(|(id, _)| id)
            .collect()
    }

    fn body(&self, player: Player, id: EntityId) -> &Body {
        &self.view(player).0.scene()[id]
    }

    fn bag(&mut self, player: Player) -> SInventorySnapshot {
        self.call(player, CInventorySnapshotReq {}).unwrap()
    }

    fn sheet(&mut self, player: Player) -> SCharacterSheet {
        self.call(player, CCharacterSheetReq {}).unwrap()
    }

    fn give(&mut self, player: Player, exchange: Exchange) {
        self.with_zone(player, |zone, me| zone.exchange(me, exchange, |_, result| result.unwrap()))
            .unwrap();
    }

    fn wield(&mut self, player: Player, template: u32) {
        self.give(player, Exchange::new("test").give(template, 1));
        let item_instance_id = self
            .bag(player)
            .items
            .iter()
            .find(|item| item.template_id == template)
            .unwrap()
            .item_instance_id;
        self.operate(player, CEquipReq { item_instance_id, ..Default::default() }).unwrap();
    }

    /// The damage of each hit that the player has heard of since the last call.
    fn hits(&mut self, player: Player) -> Vec<u32> {
        let damage = |push| match push {
            ServerMessage::Notice(notice) if notice.kind() == NoticeKind::Hit => {
                Some(notice.amount)
            }
            _ => None,
        };
        self.pushes(player).into_iter().filter_map(damage).collect()
    }
}

#[test]
fn one_seed_with_the_same_inputs_gives_the_same_world() {
    let history = |seed| {
        let (mut sandbox, ann) = demo(seed);
        let bob = sandbox.join("Bob");
        sandbox.play_quest(ann, "wolves").unwrap();
        sandbox.play_quest(bob, "iron").unwrap();
        let bodies = (0..sandbox.content().zones.len()).flat_map(|zone| {
            sandbox.zone(ZoneId(zone)).scene().bodies().iter().map(|(id, body)| body.to_wire(id))
        });
        (bodies.collect::<Vec<_>>(), sandbox.pushes(ann), sandbox.pushes(bob))
    };
    let first = history(5);
    assert!(first.1.len() > 50 && first == history(5));
    assert!(first != history(6));
}
