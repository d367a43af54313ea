//! From a login, a resume token or a ticket to a loaded character that has a place in a zone.

use std::time::Duration;

use tokio::time::{Instant, sleep};
use zoneline_model::{Character, CharacterId, ErrorCode, Refusal, SaveTracker};
use zoneline_proto::CResumeReq;

use super::accounts::{Accounts, check_version};
use super::admission::{Applicant, admit, census, check_build};
use super::sessions::{ResumeToken, character_of};
use crate::clock::now_ms;
use crate::process::{Booking, Claim, Claimant, Member, Placement, seating};
use crate::secret::fingerprint;
use crate::store::{Admission, Credential, Login};

/// For a zone that has panicked to start again.
const RESTART_PATIENCE: Duration = Duration::from_secs(2);
const RETRY_PAUSE: Duration = Duration::from_millis(100);

pub(super) struct CheckedIn {
    pub(super) character: Character,
    pub(super) saves: SaveTracker,
    pub(super) claim: Claim,
    pub(super) zone: String,
    pub(super) placement: Placement,
}

/// What a `C_ResumeReq` has proved.
pub(super) enum Proof {
    /// It is used up.
    Ticket(CharacterId, Login),
    /// With the token that replaces it.
    Token(Login, ResumeToken),
}

impl Accounts {
    /// Also returns the resume token, which is empty unless the session is `resumable`.
    pub(super) async fn check_in(
        &self,
        owner: Credential,
        player: Member,
        node: Option<String>,
        resumable: bool,
    ) -> Result<(CheckedIn, String), Refusal> {
        let token = resumable.then(|| ResumeToken::random(player.id));
        let until_ms = now_ms() + self.services.settings().resume.token_ms();
        let stored = token.as_ref().map(|token| (token.hash(), until_ms));
        let checked_in = self.load(player, node, Admission::Login(owner, stored)).await?;
        Ok((checked_in, token.map(|token| token.text).unwrap_or_default()))
    }

    /// Checks the request's token or ticket.
    pub(super) async fn prove(&self, request: &CResumeReq) -> Result<Proof, Refusal> {
        check_version(request.protocol_version)?;
        if let Some(id) = request.token.strip_prefix('t').map(character_of).transpose()? {
            let login = self.services.store.punch_ticket(id, fingerprint(&request.token)).await?;
            return Ok(Proof::Ticket(id, login));
        }
        check_build(&self.services, request.client_build)?;
        self.renew(request).await.map(|(login, token)| Proof::Token(login, token))
    }

    /// For a session whose character is not in this process's game.
    pub(super) async fn check_in_again(&self, request: &CResumeReq) -> Result<CheckedIn, Refusal> {
        // Once more, so as not to evict a login that came in between.
        let (Login { account, name, node, .. }, token) = self.renew(request).await?;
        let others = census(&self.services).elsewhere;
        let is_in_the_game = node.as_ref().is_some_and(|node| others.contains_key(node));
        if !is_in_the_game {
            admit(&self.services, Applicant { account, client_build: request.client_build })
                .await?;
        }
        self.load(
            Member { id: token.character, account, name },
            node,
            Admission::Resume(token.hash()),
        )
        .await
    }

    pub(super) async fn check_in_with_ticket(
        &self,
        id: CharacterId,
        Login { account, name, epoch, node, baggage }: Login,
    ) -> Result<CheckedIn, Refusal> {
        let mut checked_in =
            self.load(Member { id, account, name }, node, Admission::Ticket(epoch)).await?;
        checked_in.character.unpack(&baggage.unwrap_or_default());
        Ok(checked_in)
    }

    /// Ends any earlier login, here or on `node`, and gives its last save time to land.
    pub(super) async fn take_over(
        &self,
        player: &Member,
        node: Option<String>,
        claimant: Claimant,
    ) -> Claim {
        if let Some((peers, node)) =
            self.services.peers().zip(node).filter(|(peers, node)| peers.node() != *node)
        {
            // A node that does not answer is fenced off by the epoch instead.
            let _ = peers.evict(node, player.clone(), claimant).await;
        }
        self.services.roster.claim(player, claimant, self.services.store.timeout).await
    }

    /// Checks the request's token, and replaces it with the one that is returned.
    async fn renew(&self, request: &CResumeReq) -> Result<(Login, ResumeToken), Refusal> {
        let [old, new] = ResumeToken::rotation(request, &self.resume_salt)?;
        Ok((self.services.store.renew_token(new.character, [old.hash(), new.hash()]).await?, new))
    }

    async fn load(
        &self,
        player: Member,
        node: Option<String>,
        admission: Admission,
    ) -> Result<CheckedIn, Refusal> {
        if self.services.peers().is_some_and(|peers| peers.is_replaced()) {
            return Err(Refusal::fixed(ErrorCode::Busy, "this node is cut off; try another"));
        }
        let claimant = if matches!(admission, Admission::Login(..)) {
            Claimant::Login
        } else {
            Claimant::Resume
        };
        let (claim, peers) = (self.take_over(&player, node, claimant).await, self.services.peers());
        claim.eviction().map_or(Ok(()), Err)?;
        let kept = peers.as_ref().and_then(|peers| peers.take_kept_seat(player.id));
        let node = peers.map(|peers| peers.node());
        let (character, saves) =
            self.services.store.enter_character(player.id, admission, node).await?;
        claim.set_circle(character.circle.clone());
        let own_zone = character.vitals.zone.clone();
        let (zone, placement) =
            match kept.filter(|seat| seat.zone.name == own_zone && seat.zone.is_open()) {
                Some(seat) => (own_zone, Placement::Here(seat)),
                None => self.find_place(own_zone, player, Booking::own(&character)).await?,
            };
        Ok(CheckedIn { character, saves, claim, zone, placement })
    }

    /// Waits for a zone that is on its way back. One that is full, closed or gone must not lock
    /// its players out of the world, so they enter another.
    async fn find_place(
        &self,
        zone: String,
        player: Member,
        booking: Booking,
    ) -> Result<(String, Placement), Refusal> {
        let (services, started) = (&self.services, Instant::now());
        let failover_patience = services.settings().cluster.lease() + RESTART_PATIENCE;
        // A zone that has failed over still has to start on its new node.
        let mut starting_since = started;
        let why = loop {
            let why = match seating::place(
                services.clone(),
                zone.clone(),
                player.clone(),
                booking.clone(),
            )
            .await
            {
                Ok(placement) => return Ok((zone, placement)),
                Err(why) => why,
            };
            match why.code() {
                ErrorCode::Busy if started.elapsed() >= failover_patience => return Err(why),
                ErrorCode::Busy => starting_since = Instant::now(),
                ErrorCode::ZoneUnavailable
                    if services.is_wanted(&zone) && starting_since.elapsed() < RESTART_PATIENCE => {
                }
                _ => break why,
            }
            sleep(RETRY_PAUSE).await;
        };
        seating::place_in_any(
            services.clone(),
            seating::refuges_from(services, &zone),
            player,
            booking,
        )
        .await
        .or(Err(why))
    }
}
