//! Connections that can change thread, with their half-read and half-written frames.

mod buffer;
mod certificate;
mod close;
mod connection;
mod gate;
mod incoming;
mod pem;
mod proxied;
mod quic;
mod round_trip;
mod socket;
mod throttle;
mod websocket;

use std::io;
use std::net::SocketAddr;

use tokio::net::{TcpListener, TcpSocket};

pub(crate) use certificate::{Certificate, crypto_provider};
pub(crate) use connection::{Connection, Traffic, Wire};
pub(crate) use gate::{Gate, Permit};
pub(crate) use incoming::{End, Incoming};
pub(crate) use pem::pem_blocks;
pub(crate) use proxied::{forwarded_client, read_proxy_header};
pub(crate) use quic::{Endpoint as QuicEndpoint, Handshake as QuicHandshake};
pub(crate) use socket::Stream;
pub(crate) use websocket::WebSocket;

/// Room for a whole world's players to reconnect at once.
const LISTEN_BACKLOG: u32 = 4096;

pub(crate) fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // On Windows this would let two servers share a port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(LISTEN_BACKLOG)
}
