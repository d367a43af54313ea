//! Several processes as one world, on real NATS and database servers.

mod faults;
mod fights;
mod nats;
mod scripts;
mod society;
mod support;
mod together;

use serde_json::Value;

use crate::harness::*;

/// Where it makes no difference which.
const BACKEND: Backend =
    if cfg!(feature = "postgres") { Backend::Postgres } else { Backend::Mariadb };

/// `west` on the node `a`, and `east` on `b`.
const PINNED: &str = "cluster.lease_seconds = 3
    zone = [{ name = 'west', node = 'a' }, { name = 'east', node = 'b' }, { name = 'field', node = 'a' }]";

struct Cluster {
    /// Its process is the node `a`.
    server: Server,
    b: Process,
    nats: Nats,
}

impl Cluster {
    async fn start(patch: &str) -> Self {
        Self::on(BACKEND, patch, Nats::start(1, &[])).await
    }

    async fn on(backend: Backend, patch: &str, nats: Nats) -> Self {
        let server = Server::with(backend, patch, &["--cluster", &nats.url(), "--node", "a"]).await;
        let cluster = Self { b: node(&server, &nats, "b").await, server, nats };
        cluster.settle(&[cluster.a(), &cluster.b], "east", "b").await;
        cluster
    }

    fn a(&self) -> &Process {
        &self.server.process
    }

    /// Waits until exactly `nodes` see each other, and `zone` runs on the node `home` alone.
    async fn settle(&self, nodes: &[&Process], zone: &str, home: &str) {
        for node in nodes {
            eventually("the cluster has settled", async || {
                let status = node.order(&["status"]).await;
                status["nodes"].as_array().unwrap().len() == nodes.len()
                    && nodes_of(&status, zone) == [home]
            })
            .await;
        }
    }

    /// The world holds `players` characters in all, none twice, and the books are right.
    async fn assert_whole(&self, asked: &Process, players: u64) {
        eventually("each character has one owner", async || {
            let status = asked.order(&["status"]).await;
            let zones = status["zones"].as_array().unwrap().iter();
            zones.map(|zone| zone["players"].as_u64().unwrap()).sum::<u64>() == players
        })
        .await;
        self.server.assert_clean_audit().await;
    }
}

async fn node(server: &Server, nats: &Nats, name: &str) -> Process {
    Process::start(zoneline(
        &[&server.arguments()[..], &["--cluster", &nats.url(), "--node", name]].concat(),
    ))
    .await
}

/// The node of each running layer of `zone`.
fn nodes_of<'a>(status: &'a Value, zone: &str) -> Vec<&'a str> {
    let layers = status["zones"].as_array().unwrap().iter().filter(|layer| layer["name"] == zone);
    layers.map(|layer| layer["node"].as_str().unwrap()).collect()
}

async fn node_of(asked: &Process, character: &str) -> Value {
    asked.order(&["character", character]).await["node"].clone()
}
