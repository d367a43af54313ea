//! All that goes into a simulation, and all that comes out. It is plain data, so it can be recorded.

use alloc::sync::Arc;
use zoneline_space::Waypoint;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use zoneline_content::{Content, ZoneTemplate};
use zoneline_model::prelude::*;
use zoneline_model::{
    Board, Books, Character, CharacterId, Circle, EntityId, ErrorCode, Inquiry, Inventory, Placing,
    Receipt, Record, RecordWrite, Refusal, Rng, Spot, Transaction, Vec2, Vec3, require,
};
use zoneline_proto::{ClientMessage, SNotice};

use crate::event::Event;
use crate::identity::{Identity, Sought};
use crate::parcels::Chest;

/// One reading of both of a machine's clocks, in milliseconds.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct Moment {
    /// For what is stored. It jumps when someone sets the clock.
    pub unix_ms: u64,
    /// For lengths of time. It never jumps, and is the same in all layers of a process.
    pub steady_ms: u64,
}

/// An input that names a player who is not here is ignored.
#[derive(Deserialize, Serialize)]
pub enum Input {
    /// Ticks cannot stand in for it, since an empty zone has none.
    Time(Moment),
    /// The layer's first input, once it knows the time. Its scripts run.
    Start,
    /// An empty layer needs one only when [`View::alarm`](crate::View::alarm) says so.
    Tick,
    /// Unless [`is_immediate`], the player must be ready for it.
    Message {
        player: EntityId,
        request_id: u32,
        #[serde(with = "crate::wire_form")]
        message: ClientMessage,
    },
    /// Answered by [`Output::Entered`].
    Enter {
        character: Box<Character>,
        entrance: Entrance,
        party: Option<u64>,
    },
    /// The player's client is gone: the character stands, and deals with nobody.
    Disconnected(EntityId),
    /// Tells a client that knows nothing all that it would hear on entering the game.
    Reconnected(EntityId),
    /// The player is about to leave: it stops, and nobody can start dealing with it.
    Freeze(EntityId),
    /// It stays after all.
    Thaw(EntityId),
    /// The player must be settled. Answered by [`Output::Left`].
    Leave(EntityId),
    /// The same, for one who leaves the game.
    LogOut(EntityId),
    /// How the player's [`Output::Transact`] went.
    Receipt(EntityId, Receipt),
    /// Its transaction is late and cannot be called back: answer now, and settle when it ends.
    Overdue(EntityId),
    /// Answers its operation in flight so that the client sends it again after a resume.
    HandBack(EntityId),
    /// Its inventory, as someone else's transaction has left it.
    Inventory(EntityId, Inventory),
    Party(EntityId, Option<u64>),
    /// A commit has changed its guild, its friends or its blocks.
    Circle(EntityId, Circle),
    Mute {
        player: EntityId,
        until_ms: u64,
    },
    /// The most lag that the player can have, by what its transport has measured.
    LagCeiling {
        player: EntityId,
        ms: u32,
    },
    /// The waypoints for an [`Output::FindPath`], the first one last.
    Path(PathSearch, Option<Vec<Waypoint>>),
    NpcArrives(Migrant, Entrance),
    /// For the [`Output::Ask`] of this number.
    Answer(u64, Answer),
    Published(Publication),
    /// An edited world. One that lacks this zone is ignored. A journal records its files instead.
    #[serde(skip)]
    Reload(Arc<Content>),
}

impl Input {
    /// The player whom it concerns.
    pub fn player(&self) -> Option<EntityId> {
        match *self {
            Self::Message { player, .. }
            | Self::Mute { player, .. }
            | Self::LagCeiling { player, .. }
            | Self::Disconnected(player)
            | Self::Reconnected(player)
            | Self::Freeze(player)
            | Self::Thaw(player)
            | Self::Leave(player)
            | Self::LogOut(player)
            | Self::Receipt(player, _)
            | Self::Overdue(player)
            | Self::HandBack(player)
            | Self::Inventory(player, _)
            | Self::Circle(player, _)
            | Self::Party(player, _) => Some(player),
            Self::Time(_)
            | Self::Start
            | Self::Answer(..)
            | Self::Published(_)
            | Self::Tick
            | Self::Enter { .. }
            | Self::Path(..)
            | Self::NpcArrives(..)
            | Self::Reload(_) => None,
        }
    }
}

/// What a simulation asks of whoever drives it, or tells them.
#[derive(Debug, Deserialize, Serialize)]
pub enum Output {
    Frame(EntityId, Vec<u8>),
    /// One frame for many players, which can wait for the tick's writes.
    Broadcast(Vec<EntityId>, Vec<u8>),
    /// For all within earshot of the place, but for its source and its target, who have been told.
    Notice(Vec2, #[serde(with = "crate::wire_form::notice")] SNotice),
    /// The newcomer's id. It comes before all else that concerns the player.
    Entered(EntityId),
    Left(EntityId, Box<Character>),
    /// The player has been sent the zone anew, and so knows of no other entity.
    ViewReset(EntityId),
    /// Have each player's login sign this, run it, and give the receipt to the first player.
    Transact(Vec<EntityId>, Transaction),
    /// The player's requests need wait no longer.
    Unblocked(EntityId),
    Kick(EntityId, Refusal),
    /// The player has stopped in a portal to the zone of this name, or the rules send it there.
    Portal {
        player: EntityId,
        zone: String,
        entrance: Entrance,
        together: Option<Together>,
    },
    /// An NPC has left for the zone of this name. If it cannot get there, it comes back.
    NpcLeaves {
        migrant: Migrant,
        zone: String,
        entrance: Entrance,
    },
    FindPath(PathSearch),
    /// Carry this out, and answer the player's request.
    Social {
        player: EntityId,
        request_id: u32,
        request: SocialRequest,
    },
    /// The player has spoken to those nearby, or to the whole zone. Keep it, in case of a report.
    Said {
        player: EntityId,
        is_to_zone: bool,
        text: String,
    },
    /// It needs no action, and is there for the journal.
    Happened(Event),
    /// Put this to the store.
    Ask(u64, Question),
    /// From now on, pass on what is published on this topic.
    Subscribe(String),
    Publish(Publication),
    /// Show this to every player of the world.
    Announce(String),
    Diagnostic(Diagnostic),
}

/// All whom the rules send with an equal one get one instance.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum Together {
    Once(u64),
    /// The instance knows it.
    Key(String),
}

impl Together {
    pub fn number(&self) -> u64 {
        match self {
            Self::Once(number) => *number,
            Self::Key(key) => {
                let digest = Sha256::digest(key);
                u64::from_le_bytes(core::array::from_fn(|n| digest[n]))
            }
        }
    }

    pub fn key(&self) -> Option<String> {
        if let Self::Key(key) = self { Some(key.clone()) } else { None }
    }
}

#[derive(Debug, Deserialize, Serialize)]
pub enum Question {
    ReadRecord(String),
    WriteRecord(RecordWrite),
    /// One that no player takes part in.
    Commit(Box<Transaction>),
    LookUp(Lookup),
}

#[derive(Debug, Deserialize, Serialize)]
pub enum Lookup {
    Chest(String),
    /// The top, or those around a character.
    Leaderboard(Board, Option<CharacterId>),
    Character(Sought),
    Guild(Sought),
}

impl Lookup {
    pub fn answer(&self, books: &dyn Books) -> Result<Answer, Refusal> {
        match self {
            Self::Chest(name) => Chest::read(books, name).map(Answer::Chest),
            Self::Character(sought) => sought.character(books).map(Answer::Identity),
            Self::Guild(sought) => sought.guild(books).map(Answer::Identity),
            Self::Leaderboard(board, around) => {
                Placing::read(books, board, *around).map(Answer::Placings)
            }
        }
    }
}

#[derive(Deserialize, Serialize)]
pub enum Answer {
    Record(Record),
    /// Whether it had been done before, or why it failed.
    Done(Result<bool, Refusal>),
    Chest(Chest),
    Placings(Vec<Placing>),
    Identity(Option<Identity>),
}

impl Answer {
    /// For one that is not what was asked for.
    pub(crate) fn into_refusal(self) -> Refusal {
        if let Self::Done(Err(refusal)) = self { refusal } else { Refusal::INTERNAL }
    }
}

/// A message for the layers that listen to its topic.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Publication {
    pub topic: String,
    pub body: String,
}

impl Publication {
    pub(crate) fn new(topic: &str, body: &str) -> Result<Self, Refusal> {
        let fits = (1..=100).contains(&topic.len()) && body.len() <= 16_384;
        require(
            fits,
            ErrorCode::InvalidArgument,
            "a topic has 1 to 100 bytes, and a message up to 16 KiB",
        )?;
        Ok(Self { topic: topic.to_owned(), body: body.to_owned() })
    }
}

/// A script's error, or what it has printed.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Diagnostic {
    pub script: String,
    pub line: Option<u32>,
    /// Of an error.
    #[serde(skip)]
    pub traceback: Option<String>,
    /// A journal leaves it out, since it may show an address, which differs in a replay.
    #[serde(skip)]
    pub message: String,
}

impl core::fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        write!(f, "{}{line}: {}", self.script, self.message)?;
        self.traceback
            .iter()
            .flat_map(|all| all.lines())
            .try_for_each(|frame| write!(f, "\n  {frame}"))
    }
}

/// Whether `message` may overtake the requests that wait for a transaction.
pub fn is_immediate(message: &ClientMessage) -> bool {
    use ClientMessage as M;
    matches!(
        message,
        M::SteerInput(_)
            | M::MoveToInput(_)
            | M::MotionAckInput(_)
            | M::PingReq(_)
            | M::LagEchoInput(_)
    )
}

/// Where an arriving player or NPC appears.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub enum Entrance {
    /// Its own position if that is in this zone and open, or else the spawn.
    Resume,
    /// This point if it is open, or else the spawn.
    At(Spot),
    Spawn,
}

impl Entrance {
    /// `own` is where the arriving one last stood in this zone.
    pub fn point(self, zone: &ZoneTemplate, own: Option<Vec3>, rng: &mut Rng) -> Vec3 {
        let wanted = match self {
            Self::Resume => own.map(Spot::from),
            Self::At(point) => Some(point),
            Self::Spawn => None,
        };
        let open = wanted.and_then(|spot| zone.terrain.floor(spot));
        open.unwrap_or_else(|| zone.point_in(&zone.spawn, rng))
    }
}

/// An NPC between two zones.
#[derive(Debug, Deserialize, Serialize)]
pub struct Migrant {
    pub name: String,
    pub(crate) health: u32,
    pub(crate) ai_state: Option<String>,
    /// Set by its first journey, and not put off by later ones.
    pub(crate) vanishes_ms: Option<u64>,
    /// Where it left, in case it has to return.
    pub(crate) position: Vec3,
}

/// A request for a way around walls.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct PathSearch {
    pub entity: EntityId,
    pub from: Vec3,
    pub to: Vec3,
}

/// A request that needs other zones.
#[derive(Debug, Deserialize, Serialize)]
pub enum SocialRequest {
    Shout(String),
    Whisper {
        to: String,
        text: String,
    },
    TellParty(String),
    TellGuild(String),
    /// With the language of who asks.
    Inquire(Box<Inquiry>, String),
    Invite(String),
    Accept(String),
    /// Names the member to remove, or nobody for the player.
    Leave(String),
    /// Tells the moderators of the character of this name.
    Report {
        name: String,
        text: String,
    },
}
