//! One player: a renet client on a socket of its own, with ten inputs and a ping each second.

use std::io::ErrorKind;
use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use anyhow::bail;
use bevy_replicon::postcard_utils::{from_buf, to_extend_mut};
use bevy_replicon::shared::backend::channels::{ClientChannel, ServerChannel};
use bevy_replicon_renet::renet::RenetClient;
use mio::net::UdpSocket;
use renetcode::{ClientAuthentication, NETCODE_MAX_PACKET_BYTES, NetcodeClient};
use serde::Serialize;

use crate::protocol::{self, Channels, PROTOCOL_ID, Ping, Pong, Steer};
use crate::view::View;

const INPUT_EVERY: Duration = Duration::from_millis(100);
const PING_EVERY: Duration = Duration::from_secs(1);

/// What all the bots have received.
#[derive(Default)]
pub struct Tally {
    /// Without UDP and IP headers.
    pub bytes: u64,
    pub first_tick: Option<u32>,
    pub last_tick: u32,
    pub moves: u64,
    pub replies: Vec<Duration>,
    /// Counted at each reply.
    visible_sum: u64,
}

impl Tally {
    pub fn visible_mean(&self) -> f64 {
        self.visible_sum as f64 / self.replies.len() as f64
    }
}

/// Its times count from the start of the run.
pub struct Bot {
    pub socket: UdpSocket,
    pub is_walking: bool,
    netcode: NetcodeClient,
    renet: RenetClient,
    view: View,
    heading: u16,
    flushed_at: Duration,
    turn_at: Duration,
    input_at: Duration,
    ping_at: Duration,
}

impl Bot {
    pub fn new(client_id: u64, server: SocketAddr, channels: &Channels) -> anyhow::Result<Self> {
        let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0).into())?;
        socket.connect(server)?;
        let authentication = ClientAuthentication::Unsecure {
            protocol_id: PROTOCOL_ID,
            client_id,
            server_addr: server,
            user_data: None,
        };
        let input_at = INPUT_EVERY.mul_f32(fastrand::f32());
        Ok(Self {
            socket,
            is_walking: true,
            netcode: NetcodeClient::new(protocol::unix_time(), authentication)?,
            renet: RenetClient::new(channels.config.clone()),
            view: View::default(),
            heading: 0,
            flushed_at: Duration::ZERO,
            turn_at: Duration::ZERO,
            input_at,
            ping_at: input_at + INPUT_EVERY * fastrand::u32(..10),
        })
    }

    pub fn is_connected(&self) -> bool {
        self.netcode.is_connected()
    }

    /// Sends an input, and perhaps a ping, if one is due.
    pub fn act(&mut self, now: Duration, channels: &Channels) -> anyhow::Result<()> {
        if now < self.input_at {
            return Ok(());
        }
        self.input_at += INPUT_EVERY;
        if self.turn_at <= now {
            self.heading = fastrand::u16(..);
            self.turn_at = now + Duration::from_millis(fastrand::u64(1500..=2500));
        }
        self.send(channels.steer, &Steer(self.is_walking.then_some(self.heading)))?;
        if self.ping_at <= now {
            self.send(channels.ping, &Ping(self.ping_at.as_micros() as u64))?;
            self.ping_at += PING_EVERY;
        }
        self.flush(now)
    }

    /// Reads all that has come, and acknowledges it.
    pub fn receive(
        &mut self,
        now: Duration,
        channels: &Channels,
        tally: &mut Tally,
    ) -> anyhow::Result<()> {
        let mut buffer = [0; NETCODE_MAX_PACKET_BYTES];
        loop {
            let length = match self.socket.recv(&mut buffer) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                length => length?,
            };
            tally.bytes += length as u64;
            if let Some(payload) = self.netcode.process_packet(&mut buffer[..length]) {
                self.renet.set_connected();
                self.renet.process_packet(payload);
            }
        }
        while let Some(message) = self.renet.receive_message(ServerChannel::Updates as u8) {
            self.view.update(message)?;
        }
        while let Some(mut message) = self.renet.receive_message(channels.pong) {
            let Pong(due) = from_buf(&mut message)?;
            tally.replies.push(now.saturating_sub(Duration::from_micros(due)));
            tally.visible_sum += self.view.others() as u64;
        }
        let mut receipts = Vec::new();
        while let Some(message) = self.renet.receive_message(ServerChannel::Mutations as u8) {
            let mutations = self.view.mutate(message)?;
            receipts.extend(mutations.receipt);
            tally.first_tick.get_or_insert(mutations.tick);
            tally.last_tick = tally.last_tick.max(mutations.tick);
            tally.moves += mutations.moves;
        }
        // Each flush costs the server a datagram of renet's acknowledgements, so there are few.
        if receipts.is_empty() {
            return Ok(());
        }
        self.renet.send_message(ClientChannel::MutationAcks as u8, receipts);
        self.flush(now)
    }

    fn send(&mut self, channel: u8, message: &impl Serialize) -> anyhow::Result<()> {
        if self.is_connected() {
            let mut bytes: Vec<u8> = Vec::new();
            to_extend_mut(message, &mut bytes)?;
            self.renet.send_message(channel, bytes);
        }
        Ok(())
    }

    fn flush(&mut self, now: Duration) -> anyhow::Result<()> {
        if let Some(reason) = self.netcode.disconnect_reason() {
            bail!("a bot was dropped: {reason}");
        }
        if let Some(reason) = self.renet.disconnect_reason() {
            bail!("a bot gave up: {reason}");
        }
        let passed = now - std::mem::replace(&mut self.flushed_at, now);
        self.renet.update(passed);
        if let Some((handshake, _)) = self.netcode.update(passed) {
            self.socket.send(handshake)?;
        }
        for payload in self.renet.get_packets_to_send() {
            self.socket.send(self.netcode.generate_payload_packet(&payload)?.1)?;
        }
        Ok(())
    }
}
