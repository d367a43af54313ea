use zoneline_sim::Action;

use super::*;

const SPELLS: &str = "damage_types = ['fire']
    [spell.nova]\nlevel = 1\ncast_seconds = 1\nrange = 9\nground = true\nradius = 9\ndamage = 10\ndamage_type = 'fire'
    [spell.mark]\nrange = 9\nbuff = { armour = -1 }\nbuff_seconds = 60\nmax_stacks = 9";

#[test]
fn a_script_vetoes_each_step_of_a_cast_and_adds_an_effect() {
    let script = "if zone.name ~= 'field' then return end
        local steps = {}
        local near, far = zone.spawn('Anvil', 1, 0), zone.spawn('Anvil', 2, 0)
        zone.allow('finish_cast', function(me) return me:get_state('may') ~= nil, 'not yet' end)
        zone.allow('affect', function(_, details) return details.target ~= far end)
        for _, name in { 'cast_began', 'cast_interrupted', 'cast', 'affected' } do
            zone.on(name, function(event) table.insert(steps, `{name} {event.spell}`) end)
        end
        zone.on('affected', function(event) if event.spell == 'nova' then near:apply_spell('mark', event.caster) end end)
        zone.damage(function(hit) return if hit.damage_type == 'fire' then 33 + hit.resistance else nil end)
        zone.on_message('look', function(me)
            me:set_state('may', 'yes')
            return { steps, near.max_health - near.health, far.max_health - far.health, near:stacks('mark'), #near:threats() }
        end)";
    let mut game = Game::with(YARD, &[(MAIN, script), ("combat.toml", SPELLS)]);
    let mut cast = || {
        let nova = Action::CastAt { spell: "nova".into(), at: [1.0, 0.0].into() };
        game.world.with_zone(game.ann, |zone, me| zone.act(me, nova)).unwrap();
        game.world.advance(1.5);
        game.answer("look")
    };
    let broken = r#""cast_began nova","cast_interrupted nova""#;
    assert_eq!(cast(), format!("[[{broken}],0,0,0,0]"));
    let landed = r#""cast_began nova","cast nova","affected nova","affected mark""#;
    assert_eq!(cast(), format!("[[{broken},{landed}],33,0,1,1]"));
}

#[test]
fn a_script_gives_a_pet_and_an_item_with_text() {
    let answer = run("me:set_pet('Rover')
        me:exchange({ reason = 'gift', give = { [5] = 1 }, text = { from = zone.translate('the king', me) } })
        local stacked = me:exchange({ reason = 'gift', inscribe = { [me:items()[1].id] = { from = 'x' } } })
        return { me.pet.name, me.pet.owner == me, me:items()[4].text, stacked.code }");
    assert_eq!(answer, r#"["Rover",true,{"from":"the king"},"UNSUITABLE_ITEM"]"#);
}
