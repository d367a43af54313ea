//! What each node says of itself in its lease, and choosing a node from that.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use zoneline_content::Content;
use zoneline_model::AccountId;

use crate::process::Group;

/// Nodes run together only if this is the same. It rises with a release whose messages or tables
/// the one before cannot work with.
pub(super) const PROTOCOL: u32 = 2;

/// A running layer weighs as much as this many players.
pub(super) const LAYER_WEIGHT: u32 = 20;

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct Node {
    /// Its name, and what tells this run of it from any other.
    pub(crate) id: String,
    pub(crate) version: String,
    /// Its [`PROTOCOL`]. Release 1 names none.
    pub(super) protocol: u32,
    /// From [`world_hash`].
    pub(crate) world: String,
    /// By scheme.
    pub(crate) urls: BTreeMap<String, String>,
    pub(crate) is_draining: bool,
    pub(crate) players: u32,
    /// The zones whose first layer it runs, and maybe the parties.
    pub(super) homes: BTreeSet<String>,
    /// Its further layers and instances.
    pub(super) layers: Vec<Layer>,
    #[serde(rename = "society_version")]
    pub(super) parties_version: u64,
}

#[derive(Clone, Deserialize, Serialize)]
pub(super) struct Layer {
    pub(super) zone: String,
    pub(super) number: u32,
    pub(super) owner: Option<Group>,
    /// The accounts that an instance counts for.
    #[serde(default)]
    pub(super) holders: Vec<AccountId>,
}

impl Node {
    pub(crate) fn name(&self) -> &str {
        name_of(&self.id)
    }

    pub(super) fn load(&self) -> u32 {
        let zones = self.homes.iter().filter(|home| *home != PARTIES).count();
        self.players + LAYER_WEIGHT * (zones + self.layers.len()) as u32
    }
}

/// The node that `pin` names if it is up, and otherwise the least loaded. None that is draining.
pub(super) fn choose<'a>(
    nodes: impl IntoIterator<Item = &'a Node>,
    pin: Option<&str>,
) -> Option<&'a Node> {
    let able = nodes.into_iter().filter(|node| !node.is_draining);
    able.min_by_key(|node| (Some(node.name()) != pin, node.load(), &node.id))
}

/// The same for the same files, wherever they lie and however their lines end.
pub(crate) fn world_hash(content: &Content) -> String {
    let mut hash = Sha256::new();
    for (path, text) in &content.sources {
        hash.update(format!("{}\0{text}\0", path.to_string_lossy().replace('\\', "/")));
    }
    hex::encode(&hash.finalize()[..8])
}

/// Stands among a node's zones for the one copy of the parties that takes changes.
pub(super) const PARTIES: &str = "*";

pub(crate) fn name_of(node: &str) -> &str {
    node.split('~').next().unwrap_or(node)
}
