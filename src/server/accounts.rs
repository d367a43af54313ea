//! What a connection can do before it is in a zone: log in, and manage its characters.

use std::sync::Arc;

use zoneline_content::CharacterSettings;
use zoneline_model::{Custom, ErrorCode, Refusal, names, require};
use zoneline_proto::{CLoginReq, PROTOCOL_VERSION};

use super::admission::check_build;
use super::passwords::Passwords;
use super::tokens::Tokens;
use crate::process::node_hooks;
use crate::process::society;
use crate::process::{Claimant, Member, Services};
use crate::settings::Config;
use crate::store::{Account, Allowance, Credential, Listed, NewCharacter};
use zoneline_model::Progress;
use zoneline_sim::Start;

const MIN_PASSWORD_CHARS: usize = 8;
const WRONG_PASSWORD: Refusal =
    Refusal::fixed(ErrorCode::BadCredentials, "wrong account or password");
const NO_REGISTRATION: Refusal =
    Refusal::fixed(ErrorCode::RegistrationClosed, "registration is closed");

pub(super) struct Accounts {
    pub(super) services: Arc<Services>,
    pub(super) passwords: Passwords,
    pub(super) tokens: Option<Tokens>,
    pub(super) resume_salt: String,
}

/// A login that worked.
pub(super) struct Entry {
    pub(super) credential: Credential,
    /// It made a password account.
    pub(super) is_registration: bool,
}

impl Accounts {
    pub(super) async fn log_in(&self, request: CLoginReq) -> Result<Entry, Refusal> {
        check_version(request.protocol_version)?;
        check_build(&self.services, request.client_build)?;
        let (account, is_registration) = if request.token.is_empty() {
            self.log_in_with_password(request).await?
        } else {
            (self.log_in_with_token(&request.token).await?, false)
        };
        Ok(Entry { credential: account.credential()?, is_registration })
    }

    async fn log_in_with_token(&self, token: &str) -> Result<Account, Refusal> {
        let tokens = self.tokens.as_ref();
        let tokens = tokens
            .ok_or(Refusal::fixed(ErrorCode::BadCredentials, "this server takes no tokens"))?;
        // No account name has a colon, so nobody can register a subject's account first.
        let login = format!("token:{}", tokens.subject(token).await?);
        self.services.store.find_or_create_account(login, None).await
    }

    /// Also returns whether it made the account. No refusal depends on whether the account exists.
    async fn log_in_with_password(&self, request: CLoginReq) -> Result<(Account, bool), Refusal> {
        let CLoginReq { account: name, password, create, .. } = request;
        let store = &self.services.store;
        let registers = create && self.services.settings().accounts.registration;
        names::require_possible(&name)?;
        let is_long_enough = !registers || password.chars().count() >= MIN_PASSWORD_CHARS;
        require(is_long_enough, ErrorCode::WeakPassword, "a password needs at least 8 characters")?;
        let mut account = store.find_account(names::key(&name)).await?;
        if account.is_none() && registers {
            let hash = Some(self.passwords.hash(password.clone()).await?);
            let stored = store.find_or_create_account(names::key(&name), hash.clone()).await?;
            if stored.password_hash == hash {
                return Ok((stored, true));
            }
            account = Some(stored);
        }
        let hash = account.as_ref().and_then(|account| account.password_hash.clone());
        let is_right = self.passwords.verify(password, hash).await?;
        let refusal = if create && !registers { NO_REGISTRATION } else { WRONG_PASSWORD };
        Ok((account.filter(|_| is_right).ok_or(refusal)?, false))
    }

    /// Also returns the public part of its state.
    pub(super) async fn create_character(
        &self,
        owner: &Credential,
        name: String,
        payload: Vec<u8>,
    ) -> Result<(Listed, Custom), Refusal> {
        let name = names::for_character(&name)?;
        let Config { settings, content } = self.services.config();
        let CharacterSettings { bag_slots, bank_slots, .. } = content.characters;
        let Start { outfit, vitals, progress } =
            node_hooks::create_character(&self.services, name.clone(), payload).await?;
        let mut shown = progress.state.clone();
        shown.retain(|key, _| content.custom.public_state.contains(key));
        let progress = (progress != Progress::default()).then(|| progress.to_json());
        let new = NewCharacter { name, vitals, progress, bag_slots, bank_slots, outfit };
        let allowance = Allowance {
            at_once: settings.accounts.max_characters,
            per_day: settings.accounts.new_characters_per_day,
        };
        Ok((self.services.store.create_character(owner.clone(), new, allowance).await?, shown))
    }

    pub(super) async fn delete_character(
        &self,
        owner: &Credential,
        name: String,
    ) -> Result<(), Refusal> {
        let Listed { id, account, name, node, .. } = self.own_character(owner, name).await?;
        let _claim = self.take_over(&Member { id, account, name }, node, Claimant::Login).await;
        let notices = self.services.store.delete_character(owner.clone(), id).await?;
        society::notify_all(&self.services, notices).await;
        Ok(())
    }

    /// The account's character of this name, which is created if it is new and `create` is set.
    pub(super) async fn choose_character(
        &self,
        owner: &Credential,
        name: String,
        create: bool,
    ) -> Result<Listed, Refusal> {
        match self.own_character(owner, name.clone()).await {
            Err(missing) if missing.code() == ErrorCode::NoSuchCharacter && create => {
                match self.create_character(owner, name.clone(), Vec::new()).await {
                    // Another connection of this account may have been quicker.
                    Err(taken) if taken.code() == ErrorCode::NameTaken => {
                        self.own_character(owner, name).await.or(Err(taken))
                    }
                    created => created.map(|(listed, _)| listed),
                }
            }
            found => found,
        }
    }

    async fn own_character(&self, owner: &Credential, name: String) -> Result<Listed, Refusal> {
        names::require_possible(&name)?;
        self.services.store.find_own_character(owner.clone(), name).await
    }
}

pub(super) fn check_version(version: u32) -> Result<(), Refusal> {
    if version == PROTOCOL_VERSION {
        return Ok(());
    }
    let message = format!("this server speaks protocol version {PROTOCOL_VERSION}, not {version}");
    Err(Refusal::new(ErrorCode::ProtocolVersion, message))
}
