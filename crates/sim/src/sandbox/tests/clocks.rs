use super::*;

#[test]
fn p3_a_clock_that_is_set_holds_up_and_hurries_nothing() {
    const HOUR_MS: i64 = 3_600_000;
    for jump_ms in [-HOUR_MS, HOUR_MS] {
        let (mut sandbox, ann) = field("{ class = 'npc', npc = 'Dummy', at = [1, 0] }");
        sandbox.set_clock_ahead(10 * HOUR_MS);
        sandbox.advance(0.1);
        let say = CChatReq { text: "hello".into(), ..Default::default() };
        sandbox.call(ann, say.clone()).unwrap();
        let count = |sandbox: &Sandbox, kind| {
            let bodies = sandbox.view(ann).0.scene().bodies().iter();
            bodies.filter(|(_, body)| body.kind() == kind).count()
        };
        sandbox.act(ann, Action::Attack(sandbox.all_named(ann, "Dummy")[0])).unwrap();
        while count(&sandbox, EntityKind::Npc) > 0 {
            sandbox.advance(0.1);
        }

        sandbox.set_clock_ahead(jump_ms);
        for (seconds, npcs, loot) in [(4.5, 0, 1), (1.0, 1, 1), (590.0, 1, 1), (5.0, 1, 0)] {
            sandbox.advance(seconds);
            let found = [EntityKind::Npc, EntityKind::Loot].map(|kind| count(&sandbox, kind));
            assert_eq!(found, [npcs, loot], "after {seconds} s more, with a jump of {jump_ms}");
            sandbox.call(ann, say.clone()).unwrap();
        }
    }
}
