//! The zone, lent to Luau for the length of a call. A coroutine outlives that, and a borrow cannot.

use mlua::{Error, Result};
use scoped_tls_hkt::{ReborrowMut, scoped_thread_local};
use zoneline_sim::Zone;

use crate::machine::Surroundings;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    /// In the middle of an action, as for a veto.
    Look,
    Change,
}

struct Loan<'a>(Zone<'a>, Access);

impl<'a, 'b: 'a> ReborrowMut<'a> for Loan<'b> {
    type Result = Loan<'a>;

    fn reborrow_mut(&'a mut self) -> Loan<'a> {
        Loan(self.0.reborrow(), self.1)
    }
}

scoped_thread_local!(static mut LOAN: for<'a> Loan<'a>);

pub(crate) const IN_A_ZONE: Surroundings = Surroundings {
    utc: || borrow(Access::Look, |zone| Ok(zone.utc())),
    random: || borrow(Access::Look, |zone| Ok(zone.random())),
    report: |diagnostic| {
        borrow(Access::Look, |zone| {
            zone.report(diagnostic);
            Ok(())
        })
    },
};

pub(crate) fn lend<T>(zone: &mut Zone<'_>, access: Access, run: impl FnOnce() -> T) -> T {
    LOAN.set(Loan(zone.reborrow(), access), run)
}

pub(crate) fn borrow<T>(
    needed: Access,
    work: impl FnOnce(&mut Zone<'_>) -> Result<T>,
) -> Result<T> {
    if !LOAN.is_set() {
        return Err(Error::runtime("there is no zone here; a test reads one within `look`"));
    }
    LOAN.with(|Loan(mut zone, given)| match (needed, given) {
        (Access::Change, Access::Look) => {
            Err(Error::runtime("a veto or a damage formula can only look"))
        }
        _ => work(&mut zone),
    })
}
