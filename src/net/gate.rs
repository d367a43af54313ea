//! Who may connect, and who may try to log in: the limits in all, and for each address.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::Instant;
use zoneline_model::{ErrorCode, Meter, Refusal, require};

use crate::settings::{Limits, Settings};
use crate::sync::lock;

/// Beyond this, an address is forgotten with its last connection, whatever it has done.
const MAX_REMEMBERED_ADDRESSES: usize = 100_000;
const SWEEP_INTERVAL: Duration = Duration::from_secs(60);
/// How many of one address's lobby requests are worked on at once. The rest wait among themselves,
/// not in the queues of the database and the password hashes.
const TURNS_AN_ADDRESS: usize = 4;

pub(crate) struct Gate {
    opened: Instant,
    register: Mutex<Register>,
}

#[derive(Default)]
struct Register {
    connections: u32,
    addresses: HashMap<IpAddr, Record>,
    sweep_due: Duration,
}

impl Register {
    fn release(&mut self, address: Option<IpAddr>, now: Duration) {
        let is_crowded = self.addresses.len() > MAX_REMEMBERED_ADDRESSES;
        let Some(address) = &address else { return };
        let Some(record) = self.addresses.get_mut(address) else { return };
        record.connections -= 1;
        if record.is_blank(now) || (is_crowded && record.connections == 0) {
            self.addresses.remove(address);
        }
    }
}

struct Record {
    connections: u32,
    failed_logins: Meter,
    turns: Arc<Semaphore>,
}

impl Default for Record {
    fn default() -> Self {
        let turns = Arc::new(Semaphore::new(TURNS_AN_ADDRESS));
        Self { connections: 0, failed_logins: Meter::default(), turns }
    }
}

impl Record {
    fn is_blank(&self, now: Duration) -> bool {
        self.connections == 0 && self.failed_logins.debt(now).is_zero()
    }
}

/// Counts as one connection until it is dropped.
pub(crate) struct Permit {
    gate: Arc<Gate>,
    /// `None` for a trusted one, and until a proxy has told it.
    address: Option<IpAddr>,
    /// Nothing is known to stand between the client and the server.
    pub(super) is_direct: bool,
}

impl Default for Gate {
    fn default() -> Self {
        Self { opened: Instant::now(), register: Mutex::default() }
    }
}

impl Gate {
    pub(crate) fn admit(
        self: &Arc<Self>,
        from: IpAddr,
        settings: &Settings,
    ) -> Result<Permit, Refusal> {
        let mut permit = self.admit_unknown(&settings.limits)?;
        permit.is_direct = !settings.server.trusts(from) && !settings.server.is_proxy(from);
        permit.count_for(from, settings).map(|()| permit)
    }

    /// For a connection whose proxy has yet to say whose it is.
    pub(crate) fn admit_unknown(self: &Arc<Self>, limits: &Limits) -> Result<Permit, Refusal> {
        let (register, now) = (&mut *lock(&self.register), self.opened.elapsed());
        if register.sweep_due <= now {
            register.sweep_due = now + SWEEP_INTERVAL;
            register.addresses.retain(|_, record| !record.is_blank(now));
        }
        require(register.connections < limits.connections, ErrorCode::Busy, "the server is full")?;
        register.connections += 1;
        Ok(Permit { gate: self.clone(), address: None, is_direct: false })
    }

    pub(crate) fn connections(&self) -> usize {
        lock(&self.register).connections as usize
    }
}

impl Permit {
    /// From now on the connection is this address's, and no longer any other's.
    pub(crate) fn count_for(&mut self, from: IpAddr, settings: &Settings) -> Result<(), Refusal> {
        let register = &mut *lock(&self.gate.register);
        register.release(self.address.take(), self.gate.opened.elapsed());
        if !settings.server.trusts(from) {
            let address = subscriber(from.to_canonical());
            let record = register.addresses.entry(address).or_default();
            let has_room = record.connections < settings.limits.connections_per_address;
            require(has_room, ErrorCode::RateLimited, "too many connections from this address")?;
            record.connections += 1;
            self.address = Some(address);
        }
        Ok(())
    }

    pub(crate) fn check_may_log_in(&self, limits: &Limits) -> Result<(), Refusal> {
        let wait = self.with_record(|record, now| {
            record.failed_logins.wait_for(1, limits.failed_logins(), now)
        });
        let Some(wait) = wait.filter(|wait| !wait.is_zero()) else { return Ok(()) };
        let why =
            format!("too many failed logins from this address; wait {} s", wait.as_secs() + 1);
        Err(Refusal::new(ErrorCode::RateLimited, why))
    }

    /// Attempts that were under way together all count, so that guessing in parallel gains nothing.
    pub(crate) fn count_failed_login(&self, limits: &Limits) {
        self.with_record(|record, now| record.failed_logins.charge(1, limits.failed_logins(), now));
    }

    /// The turn lasts until the result is dropped. A trusted address needs none.
    pub(crate) fn turn(&self) -> impl Future<Output = Option<OwnedSemaphorePermit>> + use<> {
        let turns = self.with_record(|record, _| record.turns.clone());
        async { turns?.acquire_owned().await.ok() }
    }

    fn with_record<T>(&self, act: impl FnOnce(&mut Record, Duration) -> T) -> Option<T> {
        let addresses = &mut lock(&self.gate.register).addresses;
        Some(act(addresses.get_mut(&self.address?)?, self.gate.opened.elapsed()))
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        let register = &mut *lock(&self.gate.register);
        register.connections -= 1;
        register.release(self.address, self.gate.opened.elapsed());
    }
}

/// One IPv6 subscriber has a whole /64 to choose from.
fn subscriber(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V4(_) => address,
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_one_however_it_is_written_and_loopback_has_no_limit() {
        let (gate, mut settings) = (Arc::<Gate>::default(), Settings::default());
        settings.limits.connections_per_address = 1;
        let mut held = Vec::new();
        for (address, is_admitted) in [
            ("192.0.2.1", true),
            ("::ffff:192.0.2.1", false),
            ("192.0.2.2", true),
            ("2001:db8:0:1::1", true),
            ("2001:db8:0:1:ffff::2", false),
            ("2001:db8:0:2::1", true),
            ("127.0.0.1", true),
            ("::ffff:127.0.0.1", true),
            ("::1", true),
            ("::1", true),
        ] {
            let permit = gate.admit(address.parse().unwrap(), &settings);
            assert_eq!(permit.is_ok(), is_admitted, "{address}");
            held.extend(permit);
        }
        drop(held);
        assert_eq!((gate.connections(), lock(&gate.register).addresses.len()), (0, 0));
    }
}
