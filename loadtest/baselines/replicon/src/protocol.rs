//! What the server and the bots agree on.

use std::f32::consts::PI;
use std::time::{Duration, SystemTime};

use bevy::prelude::*;
use bevy::state::app::StatesPlugin;
use bevy_replicon::prelude::*;
use bevy_replicon::shared::message::registry::RemoteMessageRegistry;
use bevy_replicon_renet::RenetChannelsExt;
use bevy_replicon_renet::renet::ConnectionConfig;
use serde::{Deserialize, Serialize};

pub const PROTOCOL_ID: u64 = 1;
pub const VIEW_RADIUS: f32 = 50.0;
const NEIGHBOURS: f32 = 50.0;

/// In 65,535ths of the field's side.
///
/// Nothing else is replicated, since each further component costs a pass over all clients.
#[derive(Component, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Position {
    #[serde(with = "bevy_replicon::postcard::fixint::le")]
    x: u16,
    #[serde(with = "bevy_replicon::postcard::fixint::le")]
    y: u16,
}

impl Position {
    pub fn new(at: Vec2, side: f32) -> Self {
        let steps = at / side * f32::from(u16::MAX);
        Self { x: steps.x as u16, y: steps.y as u16 }
    }
}

/// A heading in 65,536ths of a turn, or `None` to stand.
#[derive(Message, Serialize, Deserialize)]
pub struct Steer(pub Option<u16>);

/// When it was due, in microseconds on the bots' clock.
#[derive(Message, Serialize, Deserialize)]
pub struct Ping(pub u64);

#[derive(Message, Serialize, Deserialize)]
pub struct Pong(pub u64);

/// Replicon, and all that it carries.
pub fn plugin(app: &mut App) {
    let replicon = RepliconPlugins
        .set(RepliconSharedPlugin { auth_method: AuthMethod::None })
        .set(ServerPlugin::new(PostUpdate));
    app.add_plugins((StatesPlugin, replicon))
        .replicate::<Position>()
        // The next input makes up for a lost one.
        .add_client_message::<Steer>(Channel::Unreliable)
        .add_client_message::<Ping>(Channel::Ordered)
        .add_server_message::<Pong>(Channel::Ordered)
        .make_message_independent::<Pong>();
}

/// The channels that Replicon chose.
pub struct Channels {
    pub config: ConnectionConfig,
    pub steer: u8,
    pub ping: u8,
    pub pong: u8,
}

impl Channels {
    /// The app must have [`plugin`].
    pub fn of(app: &App) -> Self {
        let channels = app.world().resource::<RepliconChannels>();
        let messages = app.world().resource::<RemoteMessageRegistry>();
        let id = |channel: Option<usize>| channel.expect("the plugin registers it") as u8;
        Self {
            config: ConnectionConfig {
                server_channels_config: channels.server_configs(),
                client_channels_config: channels.client_configs(),
                ..default()
            },
            steer: id(messages.client_message_channel::<Steer>()),
            ping: id(messages.client_message_channel::<Ping>()),
            pong: id(messages.server_message_channel::<Pong>()),
        }
    }
}

/// That of the square field, as in Zoneline's `plain`.
pub fn side(players: usize) -> f32 {
    (players as f32 * PI * VIEW_RADIUS.powi(2) / NEIGHBOURS).sqrt()
}

/// The clock by which netcode's tokens expire.
pub fn unix_time() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}
