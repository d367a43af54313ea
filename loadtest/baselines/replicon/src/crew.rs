//! All the bots, on one thread.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use bevy::app::App;
use mio::{Events, Interest, Poll, Token};

use crate::bot::{Bot, Tally};
use crate::protocol::{self, Channels};

/// As Zoneline's bots rest: on loopback, waking a reader would be work for the server.
const REST: Duration = Duration::from_millis(4);

pub struct Crew {
    pub bots: Vec<Bot>,
    channels: Channels,
    poll: Poll,
    start: Instant,
}

impl Crew {
    pub fn new(count: usize, server: SocketAddr) -> anyhow::Result<Self> {
        let channels = Channels::of(App::new().add_plugins(protocol::plugin));
        let (poll, mut bots) = (Poll::new()?, Vec::new());
        for number in 0..count {
            let mut bot = Bot::new(number as u64, server, &channels)?;
            poll.registry().register(&mut bot.socket, Token(number), Interest::READABLE)?;
            bots.push(bot);
        }
        Ok(Self { bots, channels, poll, start: Instant::now() })
    }

    /// Returns what the bots received in that time.
    pub fn play(&mut self, seconds: u32) -> anyhow::Result<Tally> {
        let end = Instant::now() + Duration::from_secs(seconds.into());
        let (mut tally, mut events) = (Tally::default(), Events::with_capacity(self.bots.len()));
        while Instant::now() < end {
            std::thread::sleep(REST);
            self.poll.poll(&mut events, Some(Duration::ZERO))?;
            for event in &events {
                let bot = &mut self.bots[event.token().0];
                bot.receive(self.start.elapsed(), &self.channels, &mut tally)?;
            }
            let now = self.start.elapsed();
            self.bots.iter_mut().try_for_each(|bot| bot.act(now, &self.channels))?;
        }
        Ok(tally)
    }

    /// Plays second by second until one of them meets the condition, and says whether one did.
    pub fn play_until(&mut self, is_met: impl Fn(&Self, &Tally) -> bool) -> anyhow::Result<bool> {
        const PATIENCE_SECONDS: u32 = 15;
        for _ in 0..PATIENCE_SECONDS {
            let tally = self.play(1)?;
            if is_met(self, &tally) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
