//! What a zone does for each player and tick, and for each request: `cargo bench --features internals`.

use std::f64::consts::{PI, SQRT_2};
use std::hint::black_box;

use criterion::{Criterion, Throughput};
use zoneline::internals::Field;
use zoneline::proto::frame::{self, Frame};
use zoneline::proto::{
    CInventoryMoveReq, CInventorySnapshotReq, CSteerInput, ClientMessage, SWorldUpdate, json,
};
use zoneline::{Sandbox, Setup};

/// A square zone, as in the load tests.
fn field(side: f64, players: usize) -> Field {
    let folder = tempfile::TempDir::new().unwrap();
    let size = format!("size = [{side}, {side}]");
    let world = format!(
        "[[zone]]\nname = 'field'\n{size}\nobject = [{{ class = 'spawn', at = [0, 0], {size} }}]"
    );
    std::fs::write(folder.path().join("world.toml"), world).unwrap();
    Field::new(&folder.path().join("world.toml"), players)
}

fn ticks(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("tick");
    let open_side = |players: f64| (players * PI * 50.0).sqrt();
    for (name, players, side, turns_every) in [
        ("plain 2000", 2000, open_side(2000.0), 40),
        ("stick 500", 500, open_side(500.0), 2),
        ("crowd 500", 500, 50.0 / SQRT_2, 40),
    ] {
        group.throughput(Throughput::Elements(players as u64));
        let [mut alone, mut watched] = [(); 2].map(|()| field(side, players));
        group.bench_function(format!("{name}, step"), |bencher| {
            bencher.iter(|| alone.step(turns_every))
        });
        group.bench_function(format!("{name}, step and updates"), |bencher| {
            bencher.iter(|| {
                watched.step(turns_every);
                watched.replicate()
            })
        });
    }
}

fn messages(criterion: &mut Criterion) {
    let input =
        CSteerInput { sequence: 900, visit: 1, heading: 1.0, throttle: 1.0, turn_rate: 0.0 };
    let input = frame::to_bytes(0, &input);
    criterion.bench_function("decode an input", |bencher| {
        bencher.iter(|| {
            let frame = Frame::parse(black_box(&input), 100).unwrap().unwrap();
            ClientMessage::decode(frame.opcode, frame.body)
        })
    });
    let update = SWorldUpdate {
        tick: 900,
        turned_ids: vec![7, 8],
        turned_headings: vec![1.0, 2.0],
        ..Default::default()
    };
    let update = frame::to_bytes(0, &update);
    criterion.bench_function("write an update as JSON", |bencher| {
        bencher.iter(|| json::from_frame(Frame::parse(black_box(&update), 100).unwrap().unwrap()))
    });
}

fn items(criterion: &mut Criterion) {
    let world = concat!(env!("CARGO_MANIFEST_DIR"), "/config/world.toml");
    let mut sandbox = Sandbox::new(Setup::default(), world, 1).unwrap();
    let player = sandbox.join("Ann");
    let bag = sandbox.call(player, CInventorySnapshotReq {}).unwrap();
    let (mut revision, mut slots) = (bag.revision, [0, 30]);
    criterion.bench_function("move an item, without SQL", |bencher| {
        bencher.iter(|| {
            let request = CInventoryMoveReq {
                client_request_id: u128::from(revision).to_le_bytes().into(),
                expected_revision: revision,
                item_instance_id: bag.items[0].item_instance_id,
                source_slot: slots[0],
                destination_slot: slots[1],
                quantity: bag.items[0].quantity,
                ..Default::default()
            };
            assert!(sandbox.call(player, request).unwrap().success);
            revision += 1;
            slots.reverse();
        })
    });
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    [ticks, messages, items].iter().for_each(|benches| benches(&mut criterion));
    criterion.final_summary();
}
