//! What a connection can do before it is in a zone: log in, and manage its characters.

use std::sync::Arc;

use zoneline_proto::{CEnterGameReq, CLoginReq, CResumeReq, PROTOCOL_VERSION};

use super::passwords::Passwords;
use super::sessions::ResumeToken;
use super::tokens::Tokens;
use crate::base::{AccountId, CharacterId, ErrorCode, Refusal, require};
use crate::game::Character;
use crate::store::{Admission, Listed, Renewed, now_ms};
use crate::zone::{Claim, Seat, Services};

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

/// A character that is loaded, and has its place in a zone.
pub(super) struct CheckedIn {
    pub(super) character: Character,
    pub(super) claim: Claim,
    pub(super) seat: Seat,
}

impl Accounts {
    pub(super) async fn log_in(&self, request: CLoginReq) -> Result<AccountId, Refusal> {
        check_version(request.protocol_version)?;
        if request.token.is_empty() {
            return self.log_in_with_password(request).await;
        }
        let tokens = self.tokens.as_ref();
        let tokens = tokens
            .ok_or(Refusal::fixed(ErrorCode::BadCredentials, "this server takes no tokens"))?;
        // No account name has a colon, so nobody can register a subject's account first.
        let login = format!("token:{}", tokens.subject(&request.token)?);
        Ok(self.services.store.find_or_create_account(login, None).await?.id)
    }

    async fn log_in_with_password(&self, request: CLoginReq) -> Result<AccountId, Refusal> {
        let CLoginReq { account: name, password, create, .. } = request;
        let store = &self.services.store;
        let may_register = self.services.content.settings.accounts.registration;
        check_name(&name)?;
        let mut account = store.find_account(name.to_lowercase()).await?;
        if account.is_none() && create && may_register {
            let is_long_enough = password.chars().count() >= MIN_PASSWORD_CHARS;
            require(
                is_long_enough,
                ErrorCode::WeakPassword,
                "a password needs at least 8 characters",
            )?;
            let hash = Some(self.passwords.hash(password.clone()).await?);
            let stored = store.find_or_create_account(name.to_lowercase(), hash.clone()).await?;
            if stored.password_hash == hash {
                return Ok(stored.id);
            }
            account = Some(stored);
        }
        let (id, hash) = account.map(|account| (account.id, account.password_hash)).unzip();
        let is_right = self.passwords.verify(password, hash.flatten()).await?;
        id.filter(|_| is_right).ok_or(if create && !may_register {
            NO_REGISTRATION
        } else {
            WRONG_PASSWORD
        })
    }

    pub(super) async fn create_character(
        &self,
        account: AccountId,
        name: String,
    ) -> Result<Listed, Refusal> {
        check_name(&name)?;
        self.services.store.create_character(account, name, self.services.content.clone()).await
    }

    pub(super) async fn delete_character(
        &self,
        account: AccountId,
        name: String,
    ) -> Result<(), Refusal> {
        let Services { store, roster, .. } = &*self.services;
        let Listed { id, name, .. } = self.own_character(account, name).await?;
        let _claim = roster.claim(id, &name, store.timeout).await;
        store.delete_character(id).await
    }

    /// Also returns the resume token, which is empty unless the request asks for one.
    pub(super) async fn check_in(
        &self,
        account: AccountId,
        request: CEnterGameReq,
    ) -> Result<(CheckedIn, String), Refusal> {
        let name = request.character_name;
        let Listed { id, name, .. } = match self.own_character(account, name.clone()).await {
            Err(missing) if missing.code == ErrorCode::NoSuchCharacter && request.create => {
                match self.create_character(account, name.clone()).await {
                    // Another connection of this account may have been quicker.
                    Err(taken) if taken.code == ErrorCode::NameTaken => {
                        self.own_character(account, name).await.or(Err(taken))
                    }
                    created => created,
                }
            }
            found => found,
        }?;

        let token = request.resumable.then(|| ResumeToken::random(id));
        let until_ms = now_ms() + self.services.content.settings.resume.token_ms();
        let admission = Admission::Login(token.as_ref().map(|token| (token.hash(), until_ms)));
        Ok((
            self.load(id, &name, admission).await?,
            token.map(|token| token.text).unwrap_or_default(),
        ))
    }

    /// Checks the request's token, and replaces it with the one that is returned.
    pub(super) async fn renew(
        &self,
        request: &CResumeReq,
    ) -> Result<(Renewed, ResumeToken), Refusal> {
        check_version(request.protocol_version)?;
        let [old, new] = ResumeToken::rotation(request, &self.resume_salt)?;
        Ok((self.services.store.renew_token(new.character, [old.hash(), new.hash()]).await?, new))
    }

    /// For a session whose character has left the game meanwhile.
    pub(super) async fn check_in_again(&self, request: &CResumeReq) -> Result<CheckedIn, Refusal> {
        // Once more, so as not to evict a login that came in between.
        let (Renewed { name, .. }, token) = self.renew(request).await?;
        self.load(token.character, &name, Admission::Resume(token.hash())).await
    }

    /// Takes the character from any earlier login, loads it, and reserves its place in a zone.
    async fn load(
        &self,
        id: CharacterId,
        name: &str,
        admission: Admission,
    ) -> Result<CheckedIn, Refusal> {
        let Services { store, roster, content, .. } = &*self.services;
        let claim = roster.claim(id, name, store.timeout).await;
        if claim.is_evicted() {
            return Err(Refusal::LOGGED_IN_ELSEWHERE);
        }
        let character = store.enter_character(id, admission).await?;
        // A zone that is full, stopped or gone must not lock its players out of the world.
        let own_zone = content.zone_named(&character.vitals.zone).unwrap_or(content.start_zone);
        let seat = self
            .services
            .reserve(own_zone, &claim)
            .or_else(|why| self.services.reserve(content.start_zone, &claim).or(Err(why)))?;
        Ok(CheckedIn { character, claim, seat })
    }

    async fn own_character(&self, account: AccountId, name: String) -> Result<Listed, Refusal> {
        check_name(&name)?;
        let found = self.services.store.find_character(name).await?;
        found.filter(|found| found.account == account).ok_or(Refusal::NO_SUCH_CHARACTER)
    }
}

fn check_version(version: u32) -> Result<(), Refusal> {
    if version == PROTOCOL_VERSION {
        return Ok(());
    }
    let message = format!("this server speaks protocol version {PROTOCOL_VERSION}, not {version}");
    Err(Refusal::new(ErrorCode::ProtocolVersion, message))
}

fn check_name(name: &str) -> Result<(), Refusal> {
    let is_valid =
        (3..=20).contains(&name.chars().count()) && name.chars().all(char::is_alphanumeric);
    require(is_valid, ErrorCode::InvalidName, "a name needs 3 to 20 letters and digits")
}
