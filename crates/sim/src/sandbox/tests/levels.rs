//! The game on the demo's level: a bridge over a ravine 4 deep, and a tower with its roof at 3.2.

use core::f32::consts::{FRAC_PI_4, PI, TAU};

use rand::{RngExt, SeedableRng};
use zoneline_model::{Rng, Vec3};

use super::arena::{spell_book, world};
use super::*;

const ON_THE_BRIDGE: [f32; 3] = [0.0, 0.0, 0.0];
const UNDER_THE_BRIDGE: [f32; 3] = [0.0, 0.0, -4.0];
const ON_THE_ROOF: [f32; 3] = [12.0, -2.0, 3.2];
const GATE: &str =
    "{ class = 'door', name = 'gate', at = [9.2, 0], size = [0.4, 2.4], z = 0, height = 2.6 }";

/// Its walls and links, with none of its other objects.
fn keep_with(
    objects: &str,
    files: &[(&str, &str)],
    edit: impl Fn(String) -> String,
) -> alloc::sync::Arc<zoneline_content::Content> {
    let level = include_str!("../../../../../config/maps/keep.gltf");
    let level = ["npc", "portal", "chest"].iter().fold(level.to_owned(), |text, class| {
        text.replace(&format!(r#""class":"{class}""#), r#""class":"scenery""#)
    });
    let zone = format!(
        "{{ name = 'keep', map = 'keep.gltf', pvp = true, legend.door = ['door'], legend.region = ['region'], object = [{objects}] }}"
    );
    world(
        &format!("characters.speed = 8\nzone = [{zone}]"),
        &[files, &[("keep.gltf", &edit(level))]].concat(),
    )
}

fn keep(objects: &str, files: &[(&str, &str)]) -> (Sandbox, Player) {
    let mut sandbox = Sandbox::new(&Extensions::default(), keep_with(objects, files, |it| it), 1);
    let ann = sandbox.join_at("Ann", ON_THE_BRIDGE);
    (sandbox, ann)
}

impl Sandbox {
    fn join_at(&mut self, name: &str, at: [f32; 3]) -> Player {
        let player = self.join(name);
        self.transfer(player, self.content().zone_named("keep").unwrap(), Entrance::At(at.into()));
        self.advance(0.1);
        player
    }

    fn lift(&mut self, player: Player, at: [f32; 3]) {
        self.with_zone(player, |zone, me| zone.teleport(me, at)).unwrap();
        self.advance(0.1);
    }

    fn spot(&self, player: Player) -> Vec3 {
        self.body(player, self.me(player)).position()
    }

    fn steer(&mut self, player: Player, heading: f32, throttle: f32, turn_rate: f32) {
        let steering = CSteerInput { sequence: 1, visit: 2, heading, throttle, turn_rate };
        self.send(player, ClientMessage::SteerInput(steering));
    }

    /// Every tick, the body is on a link or on its floor, and where its motion has it.
    fn advance_on_the_floor(&mut self, player: Player, seconds: f64) {
        let hz = self.view(player).0.scene().zone().tick_hz;
        for _ in 0..(seconds * f64::from(hz)) as u32 {
            let before = self.spot(player);
            self.advance(1.0 / f64::from(hz));
            let (scene, body) = (self.view(player).0.scene(), self.body(player, self.me(player)));
            let (here, terrain) = (body.position(), &scene.zone().terrain);
            assert!(
                body.position_at(scene.tick() as f64, hz).distance(here) < 0.01,
                "{here} {:?}",
                body.motion()
            );
            assert!(
                here.truncate().distance(before.truncate()) <= body.speed() / hz as f32 + 0.01,
                "{before} to {here}"
            );
            if body.footing() == here {
                let floor = terrain.floor(here).unwrap();
                assert!(
                    terrain.is_open(here) && floor.distance(here) < 0.25,
                    "{here} is off {floor}"
                );
            }
        }
    }

    fn walk_until_there(&mut self, player: Player, to: [f32; 3]) -> f32 {
        self.act(player, Action::MoveToFloor(to)).unwrap();
        let mut seconds = 0.0;
        while self.spot(player).distance(to.into()) > 0.1 {
            assert!(seconds < 30.0, "stuck at {}", self.spot(player));
            self.advance_on_the_floor(player, 0.2);
            seconds += 0.2;
        }
        seconds
    }

    fn speed(&self, player: Player) -> f32 {
        self.body(player, self.me(player)).speed()
    }
}

#[test]
fn a_walk_takes_stairs_ladders_and_drops_to_the_floor_that_is_meant() {
    let (mut sandbox, ann) = keep("", &[]);
    let speed = sandbox.speed(ann);
    assert!(sandbox.walk_until_there(ann, UNDER_THE_BRIDGE) * speed > 15.0);
    assert!(sandbox.walk_until_there(ann, [6.0, -8.0, 0.0]) * speed < 25.0, "by the ladder");
    sandbox.walk_until_there(ann, ON_THE_ROOF);
    // With no height, it stays on its own floor.
    sandbox.act(ann, Action::MoveTo([15.0, -2.0])).unwrap();
    sandbox.advance_on_the_floor(ann, 1.0);
    assert!(
        sandbox.spot(ann).abs_diff_eq(Vec3::new(15.0, -2.0, 3.2), 0.06),
        "{}",
        sandbox.spot(ann)
    );
    let down = sandbox.walk_until_there(ann, [19.0, -2.0, 0.0]);
    assert!(sandbox.walk_until_there(ann, [15.0, -2.0, 3.2]) > 3.0 * down, "a drop leads one way");
}

#[test]
fn steering_slides_along_a_rail_and_climbs_a_ladder_that_it_walks_into() {
    let (mut sandbox, ann) = keep("", &[]);
    let speed = f64::from(sandbox.speed(ann));
    sandbox.steer(ann, FRAC_PI_4 * 3.0, 1.0, 0.0);
    sandbox.advance_on_the_floor(ann, 12.0 / speed);
    assert!(sandbox.spot(ann).x < -7.0 && sandbox.spot(ann).y > 3.0, "{}", sandbox.spot(ann));

    sandbox.lift(ann, [1.0, -8.0, -4.0]);
    sandbox.steer(ann, 0.0, 1.0, 0.0);
    sandbox.advance_on_the_floor(ann, 12.0 / speed);
    assert!(sandbox.spot(ann).x > 6.0 && sandbox.spot(ann).z == 0.0, "{}", sandbox.spot(ann));
}

#[test]
fn no_input_takes_a_body_off_the_mesh_or_into_the_shut_tower() {
    for seed in 0..3 {
        let ((mut sandbox, ann), mut rng) = (keep(GATE, &[]), Rng::seed_from_u64(seed));
        for _ in 0..80 {
            let point = [22.0, 13.0, 4.0].map(|most| rng.random_range(-most..most));
            let heading = rng.random_range(0.0..TAU);
            match rng.random_range(0..5) {
                0 => drop(sandbox.act(ann, Action::MoveToFloor(point))),
                1 => sandbox.steer(ann, heading, rng.random(), rng.random_range(-PI..PI)),
                2 => sandbox.steer(
                    ann,
                    (Vec2::new(13.0, point[1] / 9.0) - sandbox.spot(ann).truncate()).to_angle(),
                    1.0,
                    0.0,
                ),
                _ => sandbox.steer(ann, heading, 1.0, 0.0),
            }
            sandbox.advance_on_the_floor(ann, rng.random_range(0.05..0.8));
            let Vec3 { x, y, .. } = sandbox.spot(ann);
            assert!(
                !((9.0..17.0).contains(&x) && y.abs() < 4.0),
                "seed {seed}: in the tower at {x}, {y}"
            );
        }
    }
}

#[test]
fn nobody_is_hit_through_a_floor_and_range_has_three_dimensions() {
    let book = spell_book(&[
        ("spark", "damage = 5; range = 6"),
        ("arrow", "damage = 5; range = 20; projectile_speed = 30"),
        ("nova", "damage = 5; radius = 9"),
        ("rain", "damage = 5; range = 20; radius = 5; ground = true"),
    ]);
    let (mut sandbox, ann) = keep("", &[("combat.toml", &book)]);
    let bob = sandbox.join_at("Bob", UNDER_THE_BRIDGE);
    for spell in ["spark", "arrow"] {
        assert_eq!(sandbox.cast_on(ann, spell, bob), Err(ErrorCode::NoLineOfSight));
    }
    sandbox.cast_on(ann, "nova", ann).unwrap();
    sandbox.advance(2.0);
    sandbox.cast_at(ann, "rain", [0.5, 0.0]).unwrap();
    sandbox.advance(2.0);
    assert_eq!(sandbox.own_wounds(bob), 0);

    // 5 apart from above, and 4 below.
    sandbox.lift(ann, [-4.5, -6.0, 0.0]);
    sandbox.lift(bob, [0.5, -6.0, -4.0]);
    assert_eq!(sandbox.cast_on(ann, "spark", bob), Err(ErrorCode::OutOfRange));
    sandbox.cast_on(ann, "arrow", bob).unwrap();
    sandbox.advance(0.4);
    assert!(sandbox.own_wounds(bob) > 0);
}

#[test]
fn a_door_a_region_and_a_portal_each_keep_to_their_floor() {
    let objects = [
        GATE,
        "{ class = 'region', name = 'roof', at = [13, 0], size = [8, 8], z = 3.2 }",
        "{ class = 'portal', zone = 'field', x = 3, y = 4, at = [0, 0], size = [3, 3], z = -4 }",
    ];
    let (mut sandbox, ann) = keep(&objects.join(","), &[]);
    sandbox.act(ann, Action::MoveToFloor(ON_THE_ROOF)).unwrap();
    sandbox.advance(2.0);
    assert!(sandbox.spot(ann).x < 9.0);
    sandbox.with_zone(ann, |zone, _| zone.set_door("gate", true)).unwrap();
    let on_the_roof = |sandbox: &mut Sandbox| {
        sandbox.with_zone(ann, |zone, _| zone.in_region("roof").unwrap().len())
    };
    sandbox.walk_until_there(ann, [12.0, -2.0, 0.0]);
    assert_eq!(on_the_roof(&mut sandbox), 0);
    sandbox.walk_until_there(ann, ON_THE_ROOF);
    assert_eq!(on_the_roof(&mut sandbox), 1);

    sandbox.lift(ann, [9.3, 0.0, 0.0]);
    sandbox.with_zone(ann, |zone, _| zone.set_door("gate", false)).unwrap();
    sandbox.advance(0.1);
    assert!((9.5..10.2).contains(&sandbox.spot(ann).x), "{}", sandbox.spot(ann));

    sandbox.lift(ann, [3.0, 0.0, 0.0]);
    sandbox.walk_until_there(ann, [-3.0, 0.0, 0.0]);
    sandbox.act(ann, Action::UsePortal("field".into())).unwrap();
    sandbox.advance(10.0);
    assert_eq!(sandbox.spot(ann), Vec3::new(3.0, 4.0, 0.0));
}

#[test]
fn an_npc_goes_round_by_the_stairs_to_strike() {
    let (mut sandbox, ann) = keep("", &[]);
    sandbox.lift(ann, ON_THE_ROOF);
    let post = sandbox.with_zone(ann, |zone, _| zone.spawn_at("Post", [12.0, -2.0, 0.0])).unwrap();
    let me = sandbox.me(ann);
    sandbox.with_zone(ann, |zone, _| zone.act(post, Action::Attack(me))).unwrap();
    sandbox.advance(0.3);
    assert_eq!(sandbox.own_wounds(ann), 0);
    sandbox.advance(3.0);
    assert!(sandbox.own_wounds(ann) > 0 && sandbox.body(ann, post).position().z > 3.0);
}

#[test]
fn a_height_outlasts_a_logout_and_follows_an_edit_of_the_level() {
    let (mut sandbox, ann) = keep("", &[]);
    for place in [UNDER_THE_BRIDGE, ON_THE_BRIDGE] {
        sandbox.lift(ann, place);
        sandbox.relog(ann);
        assert_eq!(sandbox.spot(ann), Vec3::from(place));
    }
    sandbox.reload(keep_with("", &[], |level| level.replace("[-4,-0.4,-2]", "[-4,-0.1,-2]")));
    sandbox.advance(0.1);
    assert!((sandbox.spot(ann).z - 0.3).abs() < 0.06, "{}", sandbox.spot(ann));
}
