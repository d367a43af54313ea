//! A player's device: it logs in or resumes, follows redirects, lets its player play, and hangs up.

use std::rc::Rc;

use tokio::time::sleep;
use zoneline_proto::*;
use zoneline_test_support::token;

use super::Run;
use super::line::Line;
use super::player::Player;
use super::world::{CHARACTERS, name_of};

pub(super) struct Device {
    run: Rc<Run>,
    character: usize,
    /// A character's second device turns up only now and then.
    is_second: bool,
    resume_token: String,
    /// Until the reply comes, so that the same attempt can be made again.
    attempt_id: Option<[u8; 16]>,
    /// It has been followed once.
    last_redirect: Option<SRedirect>,
}

impl Device {
    pub(super) fn new(run: &Rc<Run>, number: usize) -> Self {
        let (character, is_second) = (number % CHARACTERS, number >= CHARACTERS);
        let (resume_token, attempt_id, last_redirect) = Default::default();
        Self { run: run.clone(), character, is_second, resume_token, attempt_id, last_redirect }
    }

    pub(super) async fn play(mut self) {
        let run = self.run.clone();
        let mut player = Player::new(&run, self.character);
        loop {
            sleep(run.up_to_ms(if self.is_second { 12_000 } else { 400 })).await;
            if !run.is_stormy.get() {
                return;
            }
            let Some(mut line) = self.get_in().await else { continue };
            for _ in 0..run.pick(if self.is_second { 10 } else { 120 }) {
                line.listen(run.up_to_ms(150)).await;
                // A client that dies between two nodes leaves a seat and a ticket behind.
                if let Some(redirect) = line.redirect.take().filter(|_| !run.one_in(10)) {
                    line = self.follow(redirect).await.unwrap_or(line);
                }
                if !line.is_open() || !run.is_stormy.get() {
                    break;
                }
                player.take_a_step(&mut line).await;
            }
            // Otherwise it hangs up on whatever is under way.
            if run.one_in(2) {
                line.settle().await;
                line.call(CLogoutReq {}).await;
            }
        }
    }

    /// After the storm: whatever has happened, the character can be played.
    pub(super) async fn check_in_once(mut self) {
        // The database is still late now and then.
        for _ in 0..20 {
            let mut line = Line::connect(&self.run, 0, self.character).unwrap();
            if self.log_in(&mut line).await.is_none() {
                continue;
            }
            // A quest may still owe a payment.
            line.listen(super::PAYMENT_PATIENCE).await;
            while let Some(redirect) = line.redirect.take() {
                line = self.follow(redirect).await.unwrap_or(line);
                line.listen(super::PAYMENT_PATIENCE).await;
            }
            if let Some(ServerMessage::Done(_)) = line.call(CLogoutReq {}).await {
                return;
            }
        }
        self.run.checker.borrow_mut().fail(format!("character {} is locked out", self.character));
    }

    async fn get_in(&mut self) -> Option<Line> {
        let run = self.run.clone();
        if let Some(used) = self.last_redirect.take().filter(|_| run.one_in(2)) {
            return self.follow(used).await;
        }
        let is_even = self.is_second || run.is_a_cluster;
        let process = usize::from(run.one_in(if is_even { 2 } else { 12 }));
        let mut line = Line::connect(&run, process, self.character)?;
        let resumes = !self.resume_token.is_empty() && !run.one_in(4);
        if resumes { self.resume(&mut line).await } else { self.log_in(&mut line).await }?;
        Some(line)
    }

    async fn log_in(&mut self, line: &mut Line) -> Option<()> {
        let name = name_of(self.character);
        line.call(CLoginReq { protocol_version: 1, token: token(&name), ..Default::default() })
            .await?;
        let asked_at = self.run.checker.borrow_mut().now();
        let request = CEnterGameReq { character_name: name, create: true, resumable: true };
        let ServerMessage::EnterGameRes(entered @ SEnterGameRes { success: true, .. }) =
            line.call(request).await?
        else {
            return None;
        };
        (self.resume_token, self.attempt_id) = (entered.resume_token, None);
        line.entered_at = self.run.checker.borrow_mut().logged_in(self.character, asked_at);
        Some(())
    }

    async fn resume(&mut self, line: &mut Line) -> Option<()> {
        let attempt_id =
            self.attempt_id.get_or_insert_with(|| self.run.checker.borrow_mut().new_id());
        let resumed = present(line, &self.resume_token, *attempt_id).await?;
        (self.resume_token, self.attempt_id) = (resumed.resume_token, None);
        self.run.count("resumed sessions");
        line.entered_at = self.run.checker.borrow_mut().now();
        Some(())
    }

    async fn follow(&mut self, redirect: SRedirect) -> Option<Line> {
        let mut line = Line::connect(&self.run, redirect.url.parse().unwrap(), self.character)?;
        let attempt_id = self.run.checker.borrow_mut().new_id();
        if present(&mut line, &redirect.ticket, attempt_id).await.is_none() {
            self.run.count("refused tickets");
            return None;
        }
        line.entered_at = self.run.checker.borrow_mut().admitted_by(&redirect.ticket);
        self.last_redirect = Some(redirect);
        Some(line)
    }
}

async fn present(line: &mut Line, token: &str, attempt_id: [u8; 16]) -> Option<SResumeRes> {
    let (token, attempt_id) = (token.into(), attempt_id.into());
    let request = CResumeReq { protocol_version: 1, token, attempt_id, ..Default::default() };
    match line.call(request).await? {
        ServerMessage::ResumeRes(resumed) => Some(resumed),
        _ => None,
    }
}
