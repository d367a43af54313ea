//! A loopback UDP proxy that loses, delays and reorders packets.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use tokio::net::UdpSocket;
use tokio::task::{AbortHandle, JoinSet};

/// What a packet meets, in each direction.
#[derive(Clone, Copy)]
pub struct Weather {
    /// The share that is lost.
    pub loss: f64,
    /// The least that one is held back.
    pub delay: Duration,
    /// Each is held back by up to this much more, which reorders them.
    pub jitter: Duration,
}

impl Weather {
    /// Passes everything on at once.
    pub const CALM: Self = Self { loss: 0.0, delay: Duration::ZERO, jitter: Duration::ZERO };
}

struct Sky {
    weather: Mutex<(Weather, Xoshiro256PlusPlus)>,
    lost: AtomicU64,
}

/// Stops when dropped.
pub struct LossyProxy {
    /// Where it listens.
    pub address: SocketAddr,
    sky: Arc<Sky>,
    task: AbortHandle,
}

impl LossyProxy {
    /// Passes packets on to `target`.
    pub async fn to(target: SocketAddr, weather: Weather) -> Self {
        let near = Arc::new(UdpSocket::bind("127.0.0.1:0").await.unwrap());
        let weather = Mutex::new((weather, Xoshiro256PlusPlus::seed_from_u64(1)));
        let sky = Arc::new(Sky { weather, lost: AtomicU64::new(0) });
        let (address, task) = (near.local_addr().unwrap(), relay(near, target, sky.clone()));
        Self { address, sky, task: tokio::spawn(task).abort_handle() }
    }

    /// Takes effect at once.
    pub fn set(&self, weather: Weather) {
        self.sky.weather.lock().unwrap().0 = weather;
    }

    /// How many packets it has lost.
    pub fn lost(&self) -> u64 {
        self.sky.lost.load(Ordering::Relaxed)
    }
}

impl Drop for LossyProxy {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Sky {
    fn send(&self, socket: Arc<UdpSocket>, packet: Vec<u8>, to: SocketAddr) {
        let (weather, rng) = &mut *self.weather.lock().unwrap();
        if rng.random_bool(weather.loss) {
            self.lost.fetch_add(1, Ordering::Relaxed);
            return;
        }
        let delay = weather.delay + weather.jitter.mul_f64(rng.random());
        tokio::spawn(async move {
            tokio::time::sleep(delay).await;
            socket.send_to(&packet, to).await
        });
    }
}

async fn relay(near: Arc<UdpSocket>, target: SocketAddr, sky: Arc<Sky>) {
    let (mut far_sockets, mut ways_back, mut packet) = (HashMap::new(), JoinSet::new(), [0; 2048]);
    while let Ok((length, client)) = near.recv_from(&mut packet).await {
        if let std::collections::hash_map::Entry::Vacant(entry) = far_sockets.entry(client) {
            let far = entry.insert(Arc::new(UdpSocket::bind("127.0.0.1:0").await.unwrap())).clone();
            let (near, sky) = (near.clone(), sky.clone());
            ways_back.spawn(async move {
                while let Ok(length) = far.recv(&mut packet).await {
                    sky.send(near.clone(), packet[..length].to_vec(), client);
                }
            });
        }
        sky.send(far_sockets[&client].clone(), packet[..length].to_vec(), target);
    }
}
