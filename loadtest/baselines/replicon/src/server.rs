//! The server: a headless Bevy app that takes one frame for each tick, and sleeps in between.

use std::f32::consts::TAU;
use std::net::{Ipv4Addr, UdpSocket};
use std::time::Duration;

use anyhow::ensure;
use bevy::app::ScheduleRunnerPlugin;
use bevy::prelude::*;
use bevy_replicon::prelude::*;
use bevy_replicon_renet::netcode::{NetcodeServerTransport, ServerAuthentication, ServerConfig};
use bevy_replicon_renet::{RenetServer, RepliconRenetPlugins};

use crate::protocol::{self, Channels, PROTOCOL_ID, Ping, Pong, Position, Steer};
use crate::sight::{self, Sight};

const TICK: Duration = Duration::from_millis(50);
const SPEED: f32 = 5.0;
/// The socket is read once a tick, and must hold a few datagrams from each player until then.
const RECEIVE_BUFFER_A_PLAYER: usize = 4096;

#[derive(Resource)]
pub struct Field {
    pub side: f32,
}

/// A player, on the entity of their connection.
#[derive(Component)]
#[require(Replicated, Sight)]
pub struct Body {
    pub at: Vec2,
    velocity: Vec2,
    heading: Option<u16>,
}

/// Prints its address, and runs until the process ends.
pub fn serve(players: usize) -> anyhow::Result<()> {
    let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
    let (options, buffer) = (socket2::SockRef::from(&socket), players * RECEIVE_BUFFER_A_PLAYER);
    options.set_recv_buffer_size(buffer)?;
    ensure!(
        options.recv_buffer_size()? >= buffer,
        "the socket would drop datagrams: raise net.core.rmem_max to {buffer}"
    );
    let address = socket.local_addr()?;
    let config = ServerConfig {
        current_time: protocol::unix_time(),
        max_clients: players,
        protocol_id: PROTOCOL_ID,
        public_addresses: vec![address],
        authentication: ServerAuthentication::Unsecure,
    };

    let mut app = App::new();
    app.add_plugins((
        MinimalPlugins.set(ScheduleRunnerPlugin::run_loop(TICK)),
        protocol::plugin,
        RepliconRenetPlugins,
    ));
    let connection = Channels::of(&app).config;
    app.insert_resource(RenetServer::new(connection))
        .insert_resource(NetcodeServerTransport::new(config, socket)?)
        .insert_resource(Field { side: protocol::side(players) })
        .init_resource::<sight::RangeBit>()
        .add_systems(
            Update,
            (spawn, sight::hide_newcomers, steer, walk, sight::refresh, answer_pings).chain(),
        );
    println!("{address}");
    app.run();
    Ok(())
}

fn spawn(
    mut commands: Commands,
    field: Res<Field>,
    newcomers: Query<Entity, Added<AuthorizedClient>>,
) {
    for client in &newcomers {
        let at = Vec2::new(fastrand::f32(), fastrand::f32()) * field.side;
        let body = Body { at, velocity: Vec2::ZERO, heading: None };
        commands.entity(client).insert((body, Position::new(at, field.side)));
    }
}

fn steer(mut inputs: MessageReader<FromClient<Steer>>, mut bodies: Query<&mut Body>) {
    for input in inputs.read() {
        let Steer(heading) = input.message;
        if let Some(client) = input.client_id.entity()
            && let Ok(mut body) = bodies.get_mut(client)
            && body.heading != heading
        {
            let velocity = |turn| Vec2::from_angle(f32::from(turn) / 65_536.0 * TAU) * SPEED;
            body.heading = heading;
            body.velocity = heading.map_or(Vec2::ZERO, velocity);
        }
    }
}

/// Bodies bounce off the walls, so that nobody stands still.
fn walk(time: Res<Time>, field: Res<Field>, mut bodies: Query<(&mut Body, &mut Position)>) {
    for (mut body, mut position) in &mut bodies {
        let wanted = body.at + body.velocity * time.delta_secs();
        body.at = wanted.clamp(Vec2::ZERO, Vec2::splat(field.side));
        body.velocity = Vec2::select(body.at.cmpeq(wanted), body.velocity, -body.velocity);
        position.set_if_neq(Position::new(body.at, field.side));
    }
}

fn answer_pings(
    mut pings: MessageReader<FromClient<Ping>>,
    mut pongs: MessageWriter<ToClients<Pong>>,
) {
    for ping in pings.read() {
        let targets = SendTargets::Single(ping.client_id);
        pongs.write(ToClients { targets, message: Pong(ping.message.0) });
    }
}
