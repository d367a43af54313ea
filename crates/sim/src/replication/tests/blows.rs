use rand::{RngExt, SeedableRng};
use zoneline_model::Rng;

use super::*;
use crate::scene::Intent;

const RADIUS: f32 = 20.0;
const FIGHTERS: usize = 80;

/// Every other fighter takes packed blows.
struct Battle {
    scene: Scene,
    snapshot: Snapshot,
    replicator: Replicator,
    pending: PendingNotices,
    clients: Vec<(EntityId, Client)>,
    rng: Rng,
}

impl Battle {
    fn new(side: u32) -> Self {
        let (mut scene, mut rng) = (field(side, RADIUS), Rng::seed_from_u64(3));
        let half = side as f32 / 2.0;
        let mut enter = |number| {
            let at = Vec2::new(rng.random_range(-half..half), rng.random_range(-half..half));
            Client::enter(&mut scene, at, number % 2 == 0)
        };
        let clients = (0..FIGHTERS).map(&mut enter).collect();
        let (snapshot, replicator, pending) = Default::default();
        let mut battle = Self { scene, snapshot, replicator, pending, clients, rng };
        battle.tick(Relief::None);
        battle.clients.iter_mut().for_each(|(_, client)| client.bytes = 0);
        battle
    }

    fn anyone(&mut self) -> EntityId {
        self.clients[self.rng.random_range(0..FIGHTERS)].0
    }

    fn strike(&mut self, notice: SNotice) -> SNotice {
        let target = &mut self.scene[notice.target.into()];
        target.set_health(target.health().saturating_sub(notice.amount));
        self.pending.add(target.position().truncate(), notice.clone());
        notice
    }

    fn strike_at_random(&mut self) -> SNotice {
        let (source, target, amount) = (self.anyone(), self.anyone(), self.rng.random_range(0..30));
        self.strike(hit(source.number(), target.number(), amount))
    }

    fn tick(&mut self, relief: Relief) {
        self.scene.step();
        self.scene.index();
        self.snapshot.advance(&self.scene, &mut self.pending);
        for (_, client) in &mut self.clients {
            client.notices.clear();
            client.update(&mut self.replicator, &self.snapshot, relief);
        }
    }

    fn assert_healths(&self) {
        for (id, client) in &self.clients {
            for (&seen, entity) in &client.entities {
                assert_eq!(entity.health, self.scene[seen.into()].health(), "{id} of {seen}");
            }
        }
    }

    /// Each hears of every blow within earshot once, but for its own, which it is told apart from this.
    fn assert_heard(&self, blows: &[SNotice]) {
        for (id, client) in &self.clients {
            let count = |among: &[SNotice], blow| among.iter().filter(|it| *it == blow).count();
            for blow in blows {
                let is_own = [blow.source, blow.target].contains(&id.number());
                let expected = if is_own { 0 } else { count(blows, blow) };
                // The target may have taken a step since.
                if is_own || self.scene.distance(*id, blow.target.into()) < RADIUS * EARSHOT - 0.5 {
                    assert_eq!(count(&client.notices, blow), expected, "{id}: {blow:?}");
                }
            }
            assert!(client.notices.iter().all(|heard| blows.contains(heard)));
        }
    }

    fn bytes(&self, has_packed_blows: bool) -> usize {
        self.clients
            .iter()
            .skip(usize::from(!has_packed_blows))
            .step_by(2)
            .map(|it| it.1.bytes)
            .sum()
    }
}

#[test]
fn health_stays_right_and_no_blow_is_missed_or_doubled_whatever_else_happens() {
    let mut battle = Battle::new(50);
    for round in 0..200 {
        let mut blows: Vec<_> = (0..6).map(|_| battle.strike_at_random()).collect();
        let [a, b, c, walker] = [(); 4].map(|()| battle.anyone());
        let (spell, critical) = (["", "bolt", "rot"][round % 3].into(), round % 2 == 0);
        blows.push(battle.strike(SNotice { spell, critical, ..hit(a.number(), b.number(), 700) }));
        battle.scene.heal(if round % 2 == 0 { b } else { c }, 9);
        let heading = battle.rng.random_range(-4.0..4.0);
        battle.scene[walker].intend(Intent::Steer { heading, throttle: 0.7, turn_rate: 0.0 });
        // It resumes just after a blow, which its own entity then includes already.
        let resumer = battle.clients.iter_mut().find(|(id, _)| *id == b).filter(|_| round % 5 == 0);
        if let Some((id, client)) = resumer {
            *client = Client::of(&battle.scene, *id, client.view.forms.has_packed_blows);
        }
        let is_late = (100..150).contains(&round);
        battle.tick(if is_late { Relief::Time } else { Relief::None });
        battle.assert_heard(&blows);
        if !is_late {
            battle.assert_healths();
        }
    }
}

#[test]
fn packed_blows_take_a_fraction_of_the_bytes() {
    let mut battle = Battle::new(6);
    for _ in 0..20 {
        (0..40).for_each(|_| drop(battle.strike_at_random()));
        battle.tick(Relief::None);
    }
    battle.assert_healths();
    assert!(battle.bytes(true) * 6 < battle.bytes(false), "{} bytes", battle.bytes(true));
}

#[test]
fn a_killing_blow_comes_before_the_death() {
    let mut battle = Battle::new(6);
    let [killer, victim] = [2, 3].map(|index| battle.clients[index].0.number());
    let blow = battle.strike(hit(killer, victim, u32::MAX));
    let death = battle.strike(SNotice { kind: NoticeKind::Died.into(), ..hit(killer, victim, 0) });
    battle.tick(Relief::None);
    battle.assert_healths();
    for (_, bystander) in &battle.clients[..2] {
        assert_eq!(bystander.notices, [blow.clone(), death.clone()]);
    }
}

#[test]
fn past_its_bytes_a_client_hears_of_fewer_blows_and_its_healths_still_come_right() {
    let (mut battle, relief) = (Battle::new(6), Relief::Bytes { for_blows: 100 });
    (0..60).for_each(|_| drop(battle.strike_at_random()));
    battle.tick(relief);
    let heard = |index: usize| battle.clients[index].1.notices.len();
    assert!(heard(0) > 50 && (1..=6).contains(&heard(1)), "{} and {}", heard(0), heard(1));
    (0..battle.scene.zone().tick_hz).for_each(|_| battle.tick(relief));
    battle.assert_healths();
}
