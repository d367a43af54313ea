//! A client's connection. It tells the checker all that passes, and keeps what a player would see.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream};
use tokio::time::{Instant, timeout_at};
use zoneline_proto::frame::{self, Frame};
use zoneline_proto::*;

use super::Run;
use super::checker::{Attempt, Key};
use super::goods::Effect;

/// No fault of the simulation delays a reply this long.
const PATIENCE: Duration = Duration::from_secs(60);

/// An operation that can be sent, and sent again.
pub(super) struct Prepared {
    key: Key,
    opcode: u16,
    /// For any revision.
    body: Box<dyn Fn(u64) -> Vec<u8>>,
}

pub(super) struct Line {
    run: Rc<Run>,
    pub(super) character: usize,
    pipe: Option<DuplexStream>,
    inbox: Vec<u8>,
    last_request_id: u32,
    /// The requests that are owed a reply.
    open: BTreeMap<u32, Option<Attempt>>,
    /// The checker's time at which it got into the game.
    pub(super) entered_at: u64,
    pub(super) visit: u32,
    own_entity: u32,
    pub(super) is_dead: bool,
    entities: BTreeMap<u32, Entity>,
    pub(super) inventory: SInventorySnapshot,
    pub(super) trade: Option<STrade>,
    pub(super) redirect: Option<SRedirect>,
}

impl Line {
    /// `None` while the process is down.
    pub(super) fn connect(run: &Rc<Run>, process: usize, character: usize) -> Option<Self> {
        let (inbox, open, entities, inventory) = Default::default();
        let (pipe, run) = (Some(run.process(process)?.connect()), run.clone());
        Some(Self {
            run,
            character,
            pipe,
            inbox,
            last_request_id: 0,
            open,
            entered_at: 0,
            visit: 0,
            own_entity: 0,
            is_dead: false,
            entities,
            inventory,
            trade: None,
            redirect: None,
        })
    }

    pub(super) fn is_open(&self) -> bool {
        self.pipe.is_some()
    }

    /// 0 if it sees none.
    pub(super) fn any(&self, kind: EntityKind) -> u32 {
        let seen = self.entities.values().filter(|entity| entity.kind() == kind);
        self.run.any(seen).map_or(0, |entity| entity.entity_id)
    }

    pub(super) fn any_part_of_a_stack(&self) -> (InventoryItem, u32) {
        let item = self.run.any(self.inventory.items.iter()).cloned().unwrap_or_default();
        let quantity = 1 + self.run.pick(item.quantity.max(1) as usize) as u32;
        (item, quantity)
    }

    /// With no effect, it is a trade's confirmation.
    pub(super) fn prepare<R: Operation + Clone>(
        &self,
        mut operation: R,
        effect: impl Into<Option<Effect>>,
    ) -> Prepared {
        let key = self.run.checker.borrow_mut().new_operation(self.character, effect.into());
        *operation.stamp_mut().0 = key.to_vec();
        let body = move |revision| {
            let mut operation = operation.clone();
            *operation.stamp_mut().1 = revision;
            operation.encode_to_vec()
        };
        Prepared { key, opcode: R::OPCODE, body: Box::new(body) }
    }

    /// At the newest revision, so that only its key stands between a retry and a second effect.
    pub(super) async fn attempt(&mut self, Prepared { key, opcode, body }: &Prepared) {
        self.ask(*opcode, &body(self.inventory.revision), Some(*key)).await;
    }

    /// Does not wait for the reply. It leaves no operation to send.
    pub(super) async fn request<R: Request>(&mut self, request: R) -> Option<Prepared> {
        self.ask(R::OPCODE, &request.encode_to_vec(), None).await;
        None
    }

    pub(super) async fn send(&mut self, request_id: u32, opcode: u16, body: &[u8]) {
        let mut bytes = Vec::new();
        frame::encode_with(&mut bytes, opcode, request_id, |out| out.extend(body));
        // Often in two pieces, so that handoffs meet half a frame.
        let (start, rest) =
            bytes.split_at(if self.run.one_in(3) { self.run.pick(bytes.len()) } else { 0 });
        for piece in [start, rest].into_iter().filter(|piece| !piece.is_empty()) {
            tokio::time::sleep(self.run.up_to_ms(30)).await;
            if let Some(pipe) = &mut self.pipe {
                // A failure shows when it reads, after the server's last words.
                let _ = pipe.write_all(piece).await;
            }
        }
    }

    /// Returns the request's id. With a key, it is an attempt at that operation.
    async fn ask(&mut self, opcode: u16, body: &[u8], key: Option<Key>) -> u32 {
        let attempt = key.map(|key| self.run.checker.borrow_mut().attempt(key, self.entered_at));
        self.last_request_id += 1;
        self.open.insert(self.last_request_id, attempt);
        self.send(self.last_request_id, opcode, body).await;
        self.last_request_id
    }

    /// `None` if the connection ends first.
    pub(super) async fn call<R: Request>(&mut self, request: R) -> Option<ServerMessage> {
        let wanted = self.ask(R::OPCODE, &request.encode_to_vec(), None).await;
        let deadline = Instant::now() + PATIENCE;
        while let Some((request_id, message)) = self.next(deadline).await {
            if request_id == wanted {
                return Some(message);
            }
        }
        if self.pipe.take().is_some() {
            self.fail(format!("request {:#06x} got no reply", R::OPCODE));
        }
        None
    }

    pub(super) async fn listen(&mut self, time: Duration) {
        let deadline = Instant::now() + time;
        while self.next(deadline).await.is_some() {}
    }

    /// Waits for every reply that is owed.
    pub(super) async fn settle(&mut self) {
        let deadline = Instant::now() + PATIENCE;
        while !self.open.is_empty() && self.next(deadline).await.is_some() {}
        if !self.open.is_empty() && self.pipe.take().is_some() {
            self.fail(format!("requests {:?} got no reply", self.open.keys()));
        }
    }

    fn fail(&self, what: String) {
        self.run.checker.borrow_mut().fail(format!("character {}: {what}", self.character));
    }

    async fn next(&mut self, deadline: Instant) -> Option<(u32, ServerMessage)> {
        loop {
            if let Some(frame) = Frame::parse(&self.inbox, usize::MAX).unwrap() {
                let message = ServerMessage::decode(frame.opcode, frame.body).unwrap().unwrap();
                let (request_id, length) = (frame.request_id, frame.wire_bytes());
                self.inbox.drain(..length);
                self.hear(request_id, &message);
                return Some((request_id, message));
            }
            let read = timeout_at(deadline, self.pipe.as_mut()?.read_buf(&mut self.inbox));
            if !matches!(read.await.ok()?, Ok(1..)) {
                self.pipe = None;
            }
        }
    }

    fn hear(&mut self, request_id: u32, message: &ServerMessage) {
        use ServerMessage as M;
        let asked = self.open.remove(&request_id);
        if request_id != 0 && asked.is_none() {
            self.fail(format!("a reply to no request: {message:?}"));
        }
        self.run.checker.borrow_mut().hear(self.character, asked.flatten(), message);
        match message.clone() {
            M::ZoneEntered(zone) => {
                if self.visit > 0 {
                    self.run.count("zone changes");
                }
                (self.own_entity, self.is_dead) =
                    zone.you.as_ref().map_or((0, false), |you| (you.entity_id, you.health == 0));
                (self.visit, self.trade) = (zone.visit, None);
                self.entities = zone.you.into_iter().map(|you| (you.entity_id, you)).collect();
            }
            M::WorldUpdate(update) => self.see(update),
            M::InventorySnapshot(snapshot)
            | M::InventoryOperationResult(SInventoryOperationResult {
                snapshot: Some(snapshot),
                ..
            })
            | M::TradeConfirmRes(STradeConfirmRes { snapshot: Some(snapshot), .. }) => {
                if snapshot.revision < self.inventory.revision {
                    self.fail(format!("its revision fell to {}", snapshot.revision));
                }
                self.run.checker.borrow_mut().see_inventory(self.character, &snapshot);
                self.inventory = snapshot;
            }
            M::Trade(trade) => self.trade = Some(trade),
            M::Redirect(redirect) => self.redirect = Some(redirect),
            M::Notice(notice)
                if notice.kind() == NoticeKind::Died && notice.target == self.own_entity =>
            {
                self.run.count("dead players");
                self.is_dead = true;
            }
            _ => {}
        }
    }

    fn see(&mut self, update: SWorldUpdate) {
        for id in update.removed {
            if self.entities.remove(&id).is_none() {
                self.fail(format!("entity {id} was removed twice"));
            }
        }
        for entity in update.appeared {
            if let Some(twin) = self.entities.insert(entity.entity_id, entity) {
                self.fail(format!("entity {} appeared twice", twin.entity_id));
            }
        }
    }
}
