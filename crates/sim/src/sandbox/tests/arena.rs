//! A field in which tests try spells out.

use alloc::sync::Arc;

use zoneline_content::Content;

use super::*;

const NPCS: &str = "
    [npc.Post]
    hostile = true
    stats = { health = 1000 }
    speed = 10
    [npc.Pup]
    stats = { health = 50 }
    weapons = [{ attack = 4 }]
    speed = 40";

/// Ann at the origin of the field. Each of `files` is added to the end of the test world's own.
pub(super) fn arena(patch: &str, files: &[(&str, &str)]) -> (Sandbox, Player) {
    let mut sandbox = Sandbox::new(&Extensions::default(), world(patch, files), 1);
    let ann = sandbox.join("Ann");
    (sandbox, ann)
}

pub(super) fn world(patch: &str, files: &[(&str, &str)]) -> Arc<Content> {
    let folder = write_world(&format!("characters.start_zone = 'field'\n{patch}"));
    for &(name, text) in files.iter().chain(&[("npcs.toml", NPCS)]) {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        let before = std::fs::read_to_string(&path).unwrap_or_default();
        let whole = if text.starts_with("template_id") || text.starts_with("damage_types") {
            // These have to come first.
            [text, if name.ends_with("csv") { "" } else { &before }].join("\n")
        } else {
            [&before, text].join("\n")
        };
        std::fs::write(path, whole.trim_start()).unwrap();
    }
    test_worlds::load(folder.path())
}

/// Each a name and its keys, for a `combat.toml` in which everyone knows them.
pub(super) fn spell_book(spells: &[(&str, &str)]) -> String {
    let table = |(name, keys): &(&str, &str)| {
        format!("[spell.{name}]\nlevel = 1\n{}\n", keys.replace("; ", "\n"))
    };
    spells.iter().map(table).collect()
}

/// Ann and Bob, who may fight each other.
pub(super) fn duel(spells: &[(&str, &str)]) -> (Sandbox, Player, Player) {
    let patch = "zone = [{ name = 'field', pvp = true }]";
    let (mut sandbox, ann) = arena(patch, &[("combat.toml", &spell_book(spells))]);
    let bob = sandbox.join("Bob");
    sandbox.put(bob, [2.0, 0.0]);
    (sandbox, ann, bob)
}

impl Sandbox {
    pub(super) fn me(&self, player: Player) -> EntityId {
        self.view(player).1
    }

    pub(super) fn spawn(&mut self, player: Player, npc: &str, at: [f32; 2]) -> EntityId {
        let id = self.with_zone(player, |zone, _| zone.spawn(npc, at)).unwrap();
        self.advance(0.02);
        id
    }

    pub(super) fn put(&mut self, player: Player, at: [f32; 2]) {
        self.with_zone(player, |zone, me| zone.teleport(me, at)).unwrap();
        self.advance(0.02);
    }

    pub(super) fn cast(
        &mut self,
        player: Player,
        spell: &str,
        target: EntityId,
    ) -> Result<(), ErrorCode> {
        let cast = Cast { spell: spell.into(), entity_id: target.number(), at: None };
        let refusal = self.refusal(player, CActReq { action: Some(c_act_req::Action::Cast(cast)) });
        // No spell is cast twice in one tick.
        self.advance(0.02);
        refusal.map_or(Ok(()), Err)
    }

    pub(super) fn cast_on(
        &mut self,
        player: Player,
        spell: &str,
        other: Player,
    ) -> Result<(), ErrorCode> {
        self.cast(player, spell, self.me(other))
    }

    pub(super) fn cast_at(
        &mut self,
        player: Player,
        spell: &str,
        at: [f32; 2],
    ) -> Result<(), ErrorCode> {
        self.act(player, Action::CastAt { spell: spell.into(), at: at.into() })
    }

    /// How much health it lacks.
    pub(super) fn wounds(&self, player: Player, id: EntityId) -> u32 {
        self.body(player, id).max_health() - self.body(player, id).health()
    }

    pub(super) fn own_wounds(&self, player: Player) -> u32 {
        self.wounds(player, self.me(player))
    }

    pub(super) fn place(&self, player: Player) -> Vec2 {
        self.body(player, self.me(player)).position().truncate()
    }

    /// What a client is told of it.
    pub(super) fn status(&self, player: Player, id: EntityId) -> Status {
        self.body(player, id).to_wire(id).status.unwrap_or_default()
    }

    pub(super) fn refusal<R: Request>(&mut self, player: Player, request: R) -> Option<ErrorCode> {
        self.call(player, request).err().map(|refusal| refusal.code())
    }

    pub(super) fn try_to<R>(&mut self, player: Player, operation: R) -> Result<(), ErrorCode>
    where
        R: Operation<Reply = SInventoryOperationResult>,
    {
        self.operate(player, operation).map(drop).map_err(|refusal| refusal.code())
    }

    pub(super) fn count(&self, player: Player, template: u32) -> u64 {
        self.inventory(player).units(zoneline_model::TemplateId(template))
    }

    pub(super) fn stack_of(&mut self, player: Player, template: u32) -> InventoryItem {
        self.bag(player).items.into_iter().find(|item| item.template_id == template).unwrap()
    }

    pub(super) fn die(&mut self, player: Player) {
        self.with_zone(player, |zone, me| zone.hurt(me, u32::MAX, None)).unwrap();
        self.advance(0.1);
    }
}
