//! Turns each `[[zone]]` table and its map into a template.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;
use core::time::Duration;

use zoneline_model::prelude::*;
use zoneline_model::{Vec3, ZoneId};

use crate::limits::MAX_NPCS;
use crate::map::{MapObject, NOTHING_WALKABLE};
use crate::objects::{Linker, ObjectReferences};
use crate::problem::Problems;
use crate::reader::Reader;
use crate::site::{self, Site};
use crate::toml_file::TomlFile;
use crate::world_file::WorldSettings;
use crate::zone::{Spawned, ZoneTemplate};
use crate::zone_settings::ZoneSettings;

const MAX_ZONES: usize = 4096;

/// `None` unless every zone has all its walls and objects, so that walks through it can be judged.
pub(crate) fn load_all(
    reader: &Reader,
    file: &TomlFile,
    settings: &WorldSettings,
    stock: ObjectReferences<'_>,
    problems: &mut Problems,
) -> Option<Vec<Arc<ZoneTemplate>>> {
    let tables = &settings.zone;
    if !(1..=MAX_ZONES).contains(&tables.len()) {
        if !(tables.is_empty() && problems.may_hide("zone")) {
            problems
                .add(file.problem(0..0, format!("a world needs 1 to {MAX_ZONES} [[zone]] tables")));
        }
        return None;
    }
    for (index, table) in tables.iter().enumerate() {
        for message in table.get_ref().mistakes(&tables[..index], problems) {
            problems.add(file.problem(table.span(), message));
        }
    }
    let sites = site::load_all(reader, file, settings, problems);
    let linker = Linker::new(reader, tables, &sites, stock);

    // A zone whose table is broken may be missing altogether.
    let mut is_whole = !problems.may_hide("map") && !problems.may_hide("size");
    let (mut zones, mut spawns) = (Vec::new(), 0);
    for (index, (table, site)) in tables.iter().zip(&sites).enumerate() {
        let Some(site) = site else { continue };
        let refuse = |message| file.problem(table.span(), message);
        let bytes = site.objects().map(MapObject::placed_bytes).sum();
        problems.keep(reader.spend_bytes(bytes).map_err(refuse))?;
        let mut zone = table.get_ref().template(ZoneId(index), site);
        is_whole &= linker.place_all(site, &mut zone, problems) && site.is_whole;

        spawns += count(&zone, |_| true);
        let most = reader.limits.spawns;
        if spawns > most.into() {
            problems.add(refuse(format!(
                "the zones spawn over {most} NPCs and nodes in all (`limits.spawns`)"
            )));
            return None;
        }
        if count(&zone, |spawned| matches!(spawned, Spawned::Npc(_))) > MAX_NPCS as u64 {
            problems.warn(refuse(format!(
                "a layer holds {MAX_NPCS} NPCs, and the zone's objects ask for more"
            )));
        }
        let terrain = &zone.terrain;
        match site.middle.filter(|_| site.is_whole) {
            None if site.is_whole => {
                let cause = match terrain.level() {
                    Some(_) => NOTHING_WALKABLE,
                    None => "every tile of the map is a wall",
                };
                problems.add(refuse(cause.into()));
                is_whole = false;
            }
            Some(Vec3 { x, y, .. })
                if site.first_spawn().is_none()
                    && terrain.floor(terrain.bounds().centre()).is_none() =>
            {
                problems.warn(refuse(format!(
                    "the map has no spawn, and its centre is a wall, so players appear at {x}, {y}: \
                     draw one, or say in `[legend]` what it is called"
                )));
            }
            _ => {}
        }
        let wall_bytes = site.wall_bytes;
        if wall_bytes > settings.limits.send_backlog_bytes as usize / 2 {
            let message = format!(
                "the map's walls take {wall_bytes} bytes to send, which would drop a client as it \
                 enters: split the map, or raise `limits.send_backlog_bytes` to twice that"
            );
            problems.add(file.problem(table.span(), message));
        }
        zones.push(Arc::new(zone));
    }
    (is_whole && zones.len() == tables.len()).then_some(zones)
}

fn count(zone: &ZoneTemplate, is_wanted: impl Fn(&Spawned) -> bool) -> u64 {
    let wanted = zone.spawners.iter().filter(|spawner| is_wanted(&spawner.what));
    wanted.map(|spawner| u64::from(spawner.count)).sum()
}

impl ZoneSettings {
    fn template(&self, id: ZoneId, site: &Site) -> ZoneTemplate {
        ZoneTemplate {
            id,
            name: self.name.clone(),
            listen: self.listen,
            tick_hz: self.tick_hz,
            tick_budget: Duration::from_secs_f64(self.tick_budget) / self.tick_hz,
            threads: self.threads,
            view_radius: self.view_radius,
            max_players: self.max_players,
            max_layers: self.max_layers,
            linger: Duration::from_secs_f64(self.linger_seconds),
            instanced: self.instanced,
            instances_per_hour: self.instances_per_hour,
            expel_after: Duration::from_secs_f64(self.expel_seconds),
            death_wear: self.death_wear_percent / 100.0,
            mounts: self.mounts,
            pvp: self.pvp,
            node: self.node.clone(),
            ground: site.ground.clone(),
            spawn: site.default_spawn(),
            portals: Vec::new(),
            fixtures: Vec::new(),
            spawners: Vec::new(),
            doors: Vec::new(),
            regions: Vec::new(),
            places: BTreeMap::new(),
        }
    }
}
