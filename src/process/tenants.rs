//! Which accounts hold an instance: those who are in it, or once it is empty, the last to leave.

use zoneline_model::{AccountId, CharacterId};

use super::parties::Member;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Tenant {
    account: AccountId,
    character: CharacterId,
}

impl From<&Member> for Tenant {
    fn from(member: &Member) -> Self {
        Self { account: member.account, character: member.id }
    }
}

#[derive(Default)]
pub(super) struct Tenants {
    /// One for each seat that is taken.
    seated: Vec<Tenant>,
    last_to_leave: Option<AccountId>,
}

impl Tenants {
    pub(super) fn add(&mut self, tenant: Tenant) {
        self.seated.push(tenant);
    }

    pub(super) fn remove(&mut self, tenant: Tenant) {
        if let Some(index) = self.seated.iter().position(|&other| other == tenant) {
            self.last_to_leave = Some(self.seated.swap_remove(index).account);
        }
    }

    pub(super) fn holders(&self) -> Vec<AccountId> {
        let lingering = self.last_to_leave.filter(|_| self.seated.is_empty());
        self.seated.iter().map(|tenant| tenant.account).chain(lingering).collect()
    }

    /// Whether another character of the same account is in it.
    pub(super) fn has_sibling_of(&self, tenant: Tenant) -> bool {
        self.seated.iter().any(|&other| other.account == tenant.account && other != tenant)
    }

    pub(super) fn was_left_empty_by(&self, account: AccountId) -> bool {
        self.seated.is_empty() && self.last_to_leave == Some(account)
    }
}
