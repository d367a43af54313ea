//! What the autopilot can do: travel, talk, fight, gather, buy, craft, and stay alive meanwhile.

use alloc::collections::BTreeMap;

use pathfinding::prelude::bfs;
use zoneline_content::{Fixture, LootTable};
use zoneline_model::prelude::*;
use zoneline_model::{
    ContainerKind, EntityId, ErrorCode, HEAL, Inventory, Spot, TemplateId, ZoneId,
};
use zoneline_proto::{
    CBuyReq, CCraftReq, CEquipReq, CInventoryUseReq, CRespawnReq, CTakeAllReq, CTalkReq,
    EntityKind, Operation, Request, SInventoryOperationResult, STalk,
};

use super::bearings::{Bearings, Location};
use super::kit::Sandbox;
use super::sessions::Player;
use crate::action::Action;
use crate::scene::Body;

const PACE_SECONDS: f64 = 0.25;
const MAX_DEATHS: u32 = 5;
const MAX_RECIPE_DEPTH: u32 = 6;
/// How far it gets ahead of an escort before it waits.
const ESCORT_LEAD: f32 = 4.0;

type Attempt<T = ()> = Result<T, String>;

pub(super) struct Pilot<'a> {
    pub(super) sandbox: &'a mut Sandbox,
    pub(super) player: Player,
    /// The one harmful spell to cast, when a step asks for it.
    pub(super) only_spell: Option<String>,
    /// The item that it has found no way to get.
    pub(super) lacking: Option<TemplateId>,
    seconds: f64,
    deadline: f64,
    deaths: u32,
}

impl<'a> Pilot<'a> {
    pub(super) fn new(sandbox: &'a mut Sandbox, player: Player, seconds: f64) -> Self {
        Self {
            deadline: sandbox.seconds() + seconds,
            sandbox,
            player,
            only_spell: None,
            lacking: None,
            seconds,
            deaths: 0,
        }
    }

    pub(super) fn ask<R: Request>(&mut self, request: R) -> Attempt<R::Reply> {
        self.sandbox.call(self.player, request).map_err(|refusal| refusal.to_string())
    }

    pub(super) fn operate(
        &mut self,
        operation: impl Operation<Reply = SInventoryOperationResult>,
    ) -> Attempt {
        self.sandbox
            .operate(self.player, operation)
            .map(drop)
            .map_err(|refusal| refusal.to_string())
    }

    /// Lets a moment pass, drinks a potion if hurt, and respawns if dead.
    pub(super) fn pass_time(&mut self) -> Attempt {
        self.sandbox.advance(PACE_SECONDS);
        if self.sandbox.seconds() > self.deadline {
            return Err(format!("it was not done after {} seconds of play", self.seconds));
        }
        let (health, max_health) = (self.body().health(), self.body().max_health());
        if health == 0 {
            self.deaths += 1;
            return if self.deaths > MAX_DEATHS {
                Err(format!("the player died {} times", self.deaths))
            } else {
                self.ask(CRespawnReq {}).map(drop)
            };
        }
        let heals = |template| {
            self.sandbox
                .content()
                .catalog
                .get(template)
                .is_some_and(|item| item.usable && item.effect_type == HEAL)
        };
        match self.in_bag(heals).filter(|_| health < max_health / 5 * 2) {
            Some((slot_index, item_instance_id)) => self.operate(CInventoryUseReq {
                item_instance_id,
                slot_index,
                ..Default::default()
            }),
            None => Ok(()),
        }
    }

    pub(super) fn travel(&mut self, zone: &str) -> Attempt {
        let content = self.sandbox.content().clone();
        while content.zone(self.zone()).name != zone {
            let onward = |&from: &ZoneId| {
                content.zone(from).portals.iter().map(|portal| portal.target).collect::<Vec<_>>()
            };
            let way = bfs(&self.zone(), onward, |&at| content.zone(at).name == zone);
            let next = way.ok_or_else(|| {
                format!("no portals lead from `{}` to `{zone}`", content.zone(self.zone()).name)
            })?[1];
            self.perform(Action::UsePortal(content.zone(next).name.clone()), |_| {})?;
        }
        Ok(())
    }

    pub(super) fn walk(&mut self, point: impl Into<Spot>) -> Attempt {
        self.perform(Action::walk_to(point), |_| {})
    }

    /// Also returns the NPC's number.
    pub(super) fn talk_to(&mut self, npc: &str) -> Attempt<(u32, STalk)> {
        let entity_id = self.meet_npc(npc)?.number();
        Ok((entity_id, self.ask(CTalkReq { entity_id })?))
    }

    pub(super) fn hunt(&mut self, npc: &str) -> Attempt {
        self.dress();
        let is_prey = |body: &Body| body.kind() == EntityKind::Npc && body.name() == npc;
        if let Some(summoner) =
            self.bearings().summoner_of(npc).filter(|_| self.nearest(is_prey).is_none())
        {
            let summoner = self.meet_npc(&summoner)?;
            return self.perform(Action::Attack(summoner), |pilot| {
                pilot.nearest(is_prey).inspect(|_| drop(pilot.act(Action::Stop)));
            });
        }
        let prey = self.meet_npc(npc)?;
        self.perform(Action::Attack(prey), |pilot| pilot.cast_spells(prey))?;
        if let Some(loot) =
            self.nearest(|body| body.kind() == EntityKind::Loot && body.name() == npc)
        {
            self.walk(self.sandbox.view(self.player).0.scene()[loot].position())?;
            // A full bag is no reason to stop hunting.
            self.operate(CTakeAllReq { entity_id: loot.number(), ..Default::default() }).ok();
        }
        Ok(())
    }

    pub(super) fn hunt_anything(&mut self) -> Attempt {
        let prey = self.bearings().easiest_prey()?;
        self.hunt(&prey)
    }

    fn meet_npc(&mut self, npc: &str) -> Attempt<EntityId> {
        self.meet(self.bearings().npc_home(npc), npc, |body| {
            body.kind() == EntityKind::Npc && body.name() == npc
        })
    }

    pub(super) fn gather(&mut self, item: TemplateId) -> Attempt {
        let content = self.sandbox.content().clone();
        let gives_it = |name: &str| {
            content.bestiary.node.get(name).is_some_and(|node| *node.template.get_ref() == item)
        };
        let node = self.meet(self.bearings().node_home(item), "a node", |body| {
            body.kind() == EntityKind::Node && gives_it(body.name())
        })?;
        let before = self.inventory().units(item);
        self.perform(Action::Gather(node), |pilot| {
            if pilot.inventory().units(item) > before {
                pilot.sandbox.with_zone(pilot.player, |zone, me| zone.act(me, Action::Stop).ok());
            }
        })
    }

    pub(super) fn buy(&mut self, item: TemplateId) -> Attempt {
        let (home, (price, currency)) = self.bearings().seller(item).ok_or("no vendor sells it")?;
        self.obtain_all(currency.map(|currency| (currency, price)), MAX_RECIPE_DEPTH)?;
        let entity_id = self
            .meet(Some(home), "the vendor", |body| {
                body.kind() == EntityKind::Vendor && body.position() == home.1
            })?
            .number();
        self.operate(CBuyReq { entity_id, template_id: item.0, quantity: 1, ..Default::default() })
    }

    pub(super) fn craft(&mut self, recipe: &str, depth: u32) -> Attempt {
        let inputs = self.sandbox.content().economy.recipes[recipe].clone();
        self.obtain_all(
            inputs.inputs.iter().map(|input| (input.template(), input.quantity)),
            depth + 1,
        )?;
        self.operate(CCraftReq { recipe: recipe.into(), ..Default::default() })
    }

    /// One that harms is used on an enemy. A cast, a cooldown or a lack of mana passes.
    pub(super) fn use_item(&mut self, item: TemplateId, mut request: CInventoryUseReq) -> Attempt {
        let content = self.sandbox.content().clone();
        let spell =
            content.catalog.get(item).and_then(|it| content.combat.spell.get(it.spell.as_ref()?));
        let Some(spell) = spell else { return self.operate(request) };
        if spell.ground {
            request.at = Some(Spot::from(self.body().position()).into());
        } else if spell.is_harmful() {
            let prey = self.bearings().easiest_prey()?;
            request.entity_id = self.meet_npc(&prey)?.number();
        }
        self.operate(request).or(Ok(()))
    }

    /// Returns the slot and the id of a stack of it.
    pub(super) fn obtain_one(&mut self, item: TemplateId) -> Attempt<(u32, u64)> {
        self.obtain_all([(item, 1)], 0)?;
        self.in_bag(|template| template == item).ok_or("the item is gone".into())
    }

    pub(super) fn obtain_all(
        &mut self,
        wanted: impl IntoIterator<Item = (TemplateId, u32)>,
        depth: u32,
    ) -> Attempt {
        let mut totals = BTreeMap::<_, u64>::new();
        wanted
            .into_iter()
            .for_each(|(item, count)| *totals.entry(item).or_default() += u64::from(count));
        // Making one of them may use up another.
        while let Some((&item, _)) =
            totals.iter().find(|&(&item, &count)| self.inventory().units(item) < count)
        {
            self.obtain_some(item, depth)?;
            self.pass_time()?;
        }
        Ok(())
    }

    fn obtain_some(&mut self, item: TemplateId, depth: u32) -> Attempt {
        let content = self.sandbox.content().clone();
        let has_it = |table: &LootTable| table.items.iter().any(|entry| entry.template() == item);
        let mut recipes = content.economy.recipes.iter().filter(|_| depth < MAX_RECIPE_DEPTH);
        let mut droppers = content.bestiary.npc.iter().filter(|(_, npc)| {
            npc.loot.iter().any(|name| has_it(&content.economy.loot[name.get_ref()]))
        });
        if self.bearings().node_home(item).is_some() {
            self.gather(item)
        } else if self.bearings().seller(item).is_some_and(
            |(_, (price, currency))| match currency {
                Some(_) => depth < MAX_RECIPE_DEPTH,
                None => u64::from(price) <= self.inventory().money,
            },
        ) {
            self.buy(item)
        } else if let Some((name, _)) = recipes
            .find(|(_, recipe)| recipe.outputs.iter().any(|output| output.template() == item))
        {
            self.craft(name, depth)
        } else if let Some((name, _)) =
            droppers.find(|(name, npc)| npc.hostile && self.bearings().npc_home(name).is_some())
        {
            self.hunt(name)
        } else if let Some((home, ())) = self.bearings().fixture(|fixture| {
            matches!(fixture, Fixture::Chest(table) if has_it(table)).then_some(())
        }) {
            let entity_id = self
                .meet(Some(home), "the chest", |body| {
                    body.kind() == EntityKind::Chest && body.position() == home.1
                })?
                .number();
            // An empty chest refills.
            self.operate(CTakeAllReq { entity_id, ..Default::default() }).or(Ok(()))
        } else {
            self.lacking = Some(item);
            let name = content.catalog.get(item).map_or("", |template| &template.name);
            Err(format!(
                "nothing gives {name}: no node, recipe, loot, or vendor that the player can afford"
            ))
        }
    }

    /// Starts an action, and lets it run to its end. On the way somewhere, it minds its escorts.
    fn perform(&mut self, action: Action, mut meanwhile: impl FnMut(&mut Self)) -> Attempt {
        let (zone, is_a_walk) =
            (self.zone(), action.destination().is_some() || matches!(action, Action::UsePortal(_)));
        self.act(action.clone())?;
        loop {
            self.pass_time()?;
            if self.sandbox.with_zone(self.player, |zone, me| zone.action(me).is_none()) {
                return Ok(());
            }
            if is_a_walk && self.mind_escorts()? && self.zone() == zone {
                self.act(action.clone())?;
            }
            meanwhile(self);
        }
    }

    /// Waits out a stun.
    fn act(&mut self, action: Action) -> Attempt {
        loop {
            match self.sandbox.with_zone(self.player, |zone, me| zone.act(me, action.clone())) {
                Err(refusal) if refusal.code() == ErrorCode::Stunned => self.pass_time()?,
                result => return result.map_err(|refusal| refusal.to_string()),
            }
        }
    }

    /// Fights whoever goes for an escort, or waits for one that lags. Returns whether it did.
    fn mind_escorts(&mut self) -> Attempt<bool> {
        for round in 0.. {
            let pet = self.sandbox.with_zone(self.player, |zone, me| zone.pet(me));
            let (view, me) = self.sandbox.view(self.player);
            let bodies = || view.scene().bodies().iter();
            let escorts: Vec<_> = bodies()
                .filter(|&(id, body)| body.owner() == Some(me) && Some(id) != pet)
                .map(|(id, _)| id)
                .collect();
            let is_after_one =
                |id| view.inspect(id).ai_target.is_some_and(|it| escorts.contains(&it));
            let npcs = || {
                bodies().filter(|(_, body)| !escorts.is_empty() && body.kind() == EntityKind::Npc)
            };
            let foe = npcs().find(|&(id, _)| is_after_one(id)).map(|(id, _)| id);
            let one_lags = escorts.iter().any(|&id| view.scene().distance(id, me) > ESCORT_LEAD);
            if let Some(foe) = foe {
                self.perform(Action::Attack(foe), |pilot| pilot.cast_spells(foe))?;
            } else if one_lags {
                self.act(Action::Stop).and_then(|()| self.pass_time())?;
            } else {
                return Ok(round > 0);
            }
        }
        Ok(true)
    }

    /// Gets within reach of the nearest such entity, and waits at `home` while there is none.
    fn meet(
        &mut self,
        home: Option<Location>,
        what: &str,
        is_it: impl Fn(&Body) -> bool,
    ) -> Attempt<EntityId> {
        loop {
            let (found, (view, me)) = (self.nearest(&is_it), self.sandbox.view(self.player));
            match (found, home) {
                (Some(id), _)
                    if view.scene().can_reach(me, id, self.sandbox.content().characters.reach) =>
                {
                    return Ok(id);
                }
                (Some(id), _) => self.walk(view.scene()[id].position())?,
                (None, Some((zone, _))) if zone != self.zone() => {
                    self.travel(&self.sandbox.content().zone(zone).name.clone())?
                }
                (None, Some((_, point))) => self.walk(point)?,
                (None, None) => return Err(format!("no {what} is left, and none spawns anywhere")),
            }
        }
    }

    fn nearest(&self, is_it: impl Fn(&Body) -> bool) -> Option<EntityId> {
        let (view, me) = self.sandbox.view(self.player);
        let scene = view.scene();
        let here = self.body().position();
        let found = scene.bodies().iter().filter(|&(id, body)| {
            is_it(body)
                && scene.is_visible_to(id, me)
                && scene.zone().terrain.is_connected(here, body.position())
        });
        // The player's own come first: a quest spawned them for this.
        found
            .min_by_key(|(_, body)| {
                (body.audience().is_none(), body.position().distance(here).to_bits())
            })
            .map(|(id, _)| id)
    }

    /// Puts on whatever fits an empty slot.
    fn dress(&mut self) {
        for item in self.inventory().container(ContainerKind::Bag).clone().into_values() {
            let worn = self.inventory().container(ContainerKind::Equipment);
            let wear = self
                .sandbox
                .content()
                .catalog
                .get(item.template)
                .and_then(|template| template.wear);
            if wear.is_some_and(|wear| {
                wear.slots.iter().any(|&slot| !worn.contains_key(&(slot as u32)))
            }) {
                self.operate(CEquipReq { item_instance_id: item.id.0, ..Default::default() }).ok();
            }
        }
    }

    fn cast_spells(&mut self, enemy: EntityId) {
        let (view, me) = self.sandbox.view(self.player);
        let is_hurt = self.body().health() < self.body().max_health() / 2;
        let is_of_use = |name: &String| {
            let spell = &view.content().combat.spell[name];
            match &self.only_spell {
                Some(only) if spell.is_harmful() => name == only,
                _ => {
                    spell.is_harmful() || (is_hurt && spell.mount.is_none() && spell.pet.is_none())
                }
            }
        };
        let spells: Vec<_> =
            view.sheet(me).spells.into_iter().filter(|spell| is_of_use(&spell.name)).collect();
        for spell in spells {
            let cast =
                Action::Cast { target: if spell.harmful { enemy } else { me }, spell: spell.name };
            self.sandbox.with_zone(self.player, |zone, me| zone.act(me, cast).ok());
        }
    }

    fn bearings(&self) -> Bearings<'_> {
        Bearings { content: self.sandbox.content(), zone: self.zone() }
    }

    fn in_bag(&self, is_it: impl Fn(TemplateId) -> bool) -> Option<(u32, u64)> {
        self.inventory()
            .container(ContainerKind::Bag)
            .iter()
            .find(|(_, item)| is_it(item.template))
            .map(|(&slot, item)| (slot, item.id.0))
    }

    fn inventory(&self) -> &Inventory {
        self.sandbox.inventory(self.player)
    }

    fn body(&self) -> &Body {
        let (view, me) = self.sandbox.view(self.player);
        &view.scene()[me]
    }

    fn zone(&self) -> ZoneId {
        self.sandbox.view(self.player).0.scene().zone().id
    }
}
