//! This process's copy of operators' lasting orders, so that they hold while the database is away.

use std::sync::{Arc, Mutex};

use crate::store::support::orders::{Maintenance, Orders, StaffToken};
use crate::sync::lock;

#[derive(Default)]
pub(crate) struct KnownOrders {
    /// Held from reading the database until the copy is replaced.
    pub(crate) reading: tokio::sync::Mutex<()>,
    copy: Mutex<Orders>,
}

impl KnownOrders {
    pub(crate) fn replace(&self, orders: Orders) {
        *lock(&self.copy) = orders;
    }

    pub(crate) fn maintenance(&self) -> Option<Arc<Maintenance>> {
        lock(&self.copy).maintenance.clone()
    }

    pub(crate) fn staff(&self) -> Arc<[StaffToken]> {
        lock(&self.copy).staff.clone()
    }

    pub(crate) fn open_reports(&self) -> i64 {
        lock(&self.copy).open_reports
    }
}
