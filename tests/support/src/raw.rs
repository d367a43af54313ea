//! A client that does only what it is told, byte by byte.

use std::net::SocketAddr;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpSocket, TcpStream};
use zoneline_client::proto::frame::{self, Frame};
use zoneline_client::proto::{CEnterGameReq, CLoginReq, Framed, ServerMessage};

use crate::PATIENCE;

/// A connection that reads only when asked.
pub struct Raw {
    /// The socket, for what the methods do not cover.
    pub stream: TcpStream,
    inbox: Vec<u8>,
}

impl Raw {
    /// Connects with a small receive buffer, so that not reading soon backs the server up.
    pub async fn connect(address: SocketAddr) -> Self {
        let socket = TcpSocket::new_v4().unwrap();
        socket.set_recv_buffer_size(65_536).unwrap();
        let stream = socket.connect(address).await.unwrap();
        stream.set_nodelay(true).unwrap();
        Self { stream, inbox: Vec::new() }
    }

    /// Connects and logs in to the account `name`.
    pub async fn logged_in(address: SocketAddr, name: &str) -> Self {
        let mut raw = Self::connect(address).await;
        raw.send(
            1,
            &CLoginReq { protocol_version: 1, token: crate::token(name), ..Default::default() },
        )
        .await;
        assert!(matches!(raw.reply(1).await, ServerMessage::LoginRes(reply) if reply.success));
        raw
    }

    /// Enters the game as `name`, and reads up to the first snapshot.
    pub async fn player(address: SocketAddr, name: &str) -> Self {
        let mut raw = Self::logged_in(address, name).await;
        raw.send(2, &CEnterGameReq { character_name: name.into(), create: true }).await;
        assert!(
            matches!(raw.next().await, Some((2, ServerMessage::EnterGameRes(reply))) if reply.success)
        );
        assert!(matches!(raw.next().await, Some((0, ServerMessage::ZoneEntered(_)))));
        assert!(matches!(raw.next().await, Some((0, ServerMessage::InventorySnapshot(_)))));
        raw
    }

    /// One frame's bytes.
    pub fn encode(request_id: u32, message: &impl Framed) -> Vec<u8> {
        frame::to_bytes(request_id, message)
    }

    /// Sends one frame.
    pub async fn send(&mut self, request_id: u32, message: &impl Framed) {
        self.write(&Self::encode(request_id, message)).await;
    }

    /// Sends any bytes.
    pub async fn write(&mut self, bytes: &[u8]) {
        self.stream.write_all(bytes).await.unwrap();
    }

    /// The next frame's request id and message, or `None` once the server has closed.
    pub async fn next(&mut self) -> Option<(u32, ServerMessage)> {
        loop {
            if let Some(frame) = Frame::parse(&self.inbox, usize::MAX).unwrap() {
                let message = ServerMessage::decode(frame.opcode, frame.body).unwrap().unwrap();
                let (request_id, length) = (frame.request_id, frame.wire_bytes());
                self.inbox.drain(..length);
                return Some((request_id, message));
            }
            self.inbox.reserve(16_384);
            let read = tokio::time::timeout(PATIENCE, self.stream.read_buf(&mut self.inbox));
            read.await.expect("the server is silent").ok().filter(|&count| count > 0)?;
        }
    }

    /// The next frame that is not a push. It must answer `request_id`.
    pub async fn reply(&mut self, request_id: u32) -> ServerMessage {
        loop {
            match self.next().await.expect("the server closed the connection") {
                (0, _) => {}
                (id, message) => {
                    assert_eq!(id, request_id, "{message:?}");
                    return message;
                }
            }
        }
    }
}
