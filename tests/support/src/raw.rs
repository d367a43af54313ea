//! A client that does only what it is told, byte by byte.

use tokio::io::AsyncWriteExt;
use zoneline_client::proto::frame::{self, Frame};
use zoneline_client::proto::{CEnterGameReq, CLoginReq, Framed, ServerMessage};

use crate::PATIENCE;
use crate::Route;
use crate::transport::Pipe;

/// A connection that reads only when asked.
pub struct Raw {
    pipe: Pipe,
    inbox: Vec<u8>,
}

impl Raw {
    /// Connects with a small receive buffer, so that not reading soon backs the server up.
    pub async fn connect(route: impl Into<Route>) -> Self {
        Self { pipe: Pipe::open(&route.into()).await, inbox: Vec::new() }
    }

    /// Connects and logs in to the account `name`.
    pub async fn logged_in(route: impl Into<Route>, name: &str) -> Self {
        let mut raw = Self::connect(route).await;
        raw.send(
            1,
            &CLoginReq { protocol_version: 1, token: crate::token(name), ..Default::default() },
        )
        .await;
        assert!(matches!(raw.reply(1).await, ServerMessage::LoginRes(reply) if reply.success));
        raw
    }

    /// Enters the game as `name`, and reads up to the first snapshot.
    pub async fn player(route: impl Into<Route>, name: &str) -> Self {
        let mut raw = Self::logged_in(route, name).await;
        raw.send(
            2,
            &CEnterGameReq { character_name: name.into(), create: true, ..Default::default() },
        )
        .await;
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
        self.try_write(bytes).await.expect("the server closed the connection");
    }

    /// `None` once the server has closed.
    pub async fn try_write(&mut self, bytes: &[u8]) -> Option<()> {
        self.pipe.write(bytes).await
    }

    /// Ends the client's input, where the transport can do so and still read.
    pub async fn finish(&mut self) {
        if let Pipe::Stream(stream) = &mut self.pipe {
            stream.shutdown().await.unwrap();
        }
    }

    /// Ends a plain TCP connection with a reset.
    pub fn reset(self) {
        let Pipe::Stream(stream) = self.pipe else { panic!("not a TCP connection") };
        let stream: Box<dyn std::any::Any> = stream;
        stream.downcast::<tokio::net::TcpStream>().unwrap().set_zero_linger().unwrap();
    }

    /// The bytes that are left to come.
    pub async fn read_to_end(mut self) -> Vec<u8> {
        while self.pipe.read(&mut self.inbox).await.is_some() {}
        self.inbox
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
            let read = tokio::time::timeout(PATIENCE, self.pipe.read(&mut self.inbox));
            read.await.expect("the server is silent")?;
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
