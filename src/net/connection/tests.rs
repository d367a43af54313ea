use std::sync::mpsc;

use zoneline_proto::{CCraftReq, ClientMessage};
use zoneline_test_support::Raw;

use super::*;
use crate::net::listen;

fn runtime() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap()
}

#[test]
fn t4_half_a_frame_read_and_half_a_frame_written_survive_the_end_of_the_old_thread() {
    let request = CCraftReq { recipe: "a recipe".into(), ..Default::default() };
    let inbound = Raw::encode(7, &request);
    // Far more than the kernel buffers.
    let push = SError {
        message: (0..2_000_000).map(|n| format!("{n:08}")).collect(),
        ..Default::default()
    };
    let outbound = Raw::encode(0, &push);

    let new_runtime = runtime();
    let (addresses, address) = mpsc::channel();
    let old_thread = std::thread::spawn(move || {
        runtime().block_on(async {
            let listener = listen("127.0.0.1:0".parse().unwrap()).unwrap();
            addresses.send(listener.local_addr().unwrap()).unwrap();
            let limits = Limits { send_backlog_bytes: u32::MAX, ..Limits::default() };
            let stream = Stream::clear(listener.accept().await.unwrap().0);
            let mut connection = Connection::new(Wire::Stream(stream), limits, None);
            poll_fn(|context| connection.poll_read(context)).await.unwrap();
            assert!(matches!(connection.next_buffered(), Ok(None)));

            connection.send(0, &push);
            let whole = connection.outbox.rest().len();
            poll_fn(|context| {
                assert!(connection.poll_flush(context).is_pending());
                if connection.outbox.rest().len() < whole { Poll::Ready(()) } else { Poll::Pending }
            })
            .await;
            connection.park();
            connection
        })
    });

    new_runtime.block_on(async {
        let mut client = Raw::connect(address.recv().unwrap()).await;
        client.write(&inbound[..13]).await;
        let mut connection = old_thread.join().unwrap();
        client.write(&inbound[13..]).await;
        let received = poll_fn(|context| connection.poll_receive(context)).await;
        assert_eq!(received, Ok((7, Ok(ClientMessage::CraftReq(request)))));

        let send_rest =
            async move { poll_fn(|context| connection.poll_flush(context)).await.unwrap() };
        let ((), arrived) = tokio::join!(send_rest, client.read_to_end());
        assert!(arrived == outbound, "{} bytes arrived, of {}", arrived.len(), outbound.len());
    });
}
