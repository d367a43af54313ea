//! A connection that is fed from memory.

use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use tokio::io::AsyncWrite;

use crate::net::{Connection, Stream, WebSocket, Wire};
use crate::settings::Limits;

/// All that a connection makes of `bytes`, if they arrive `chunk_bytes` at a time.
pub fn read_frames(bytes: &[u8], is_websocket: bool, chunk_bytes: usize) -> Vec<String> {
    let limits = Limits {
        frame_bytes: 1024,
        request_burst: u32::MAX,
        receive_bytes_per_second: 1 << 30,
        ..Limits::default()
    };
    let (mut client, server) = tokio::io::duplex(1 << 24);
    let wire = match Stream::Memory(server) {
        stream if is_websocket => Wire::WebSocket(Box::new(WebSocket::new(stream, &[], &limits))),
        stream => Wire::Stream(stream),
    };
    let (mut connection, mut received) = (Connection::new(wire, limits, None), Vec::new());
    let context = &mut Context::from_waker(Waker::noop());
    for chunk in bytes.chunks(chunk_bytes) {
        assert!(Pin::new(&mut client).poll_write(context, chunk).is_ready());
        // A connection also gives up its turn while it has more to read.
        let mut idle_turns = 0;
        while idle_turns <= chunk.len() / 64 + 1 {
            match connection.poll_receive(context) {
                Poll::Pending => idle_turns += 1,
                Poll::Ready(Err(end)) => return [received, vec![end.to_string()]].concat(),
                Poll::Ready(Ok((request_id, message))) => {
                    if let Err(refusal) = &message {
                        connection.send(request_id, &refusal.to_wire());
                        assert_eq!(connection.poll_flush(context), Poll::Ready(Ok(())));
                    }
                    received.push(format!("{request_id} {message:?}"));
                }
            }
        }
    }
    received
}
