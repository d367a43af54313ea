//! What a layer's rules ask of the database and of the other nodes. The layer waits for none of it.

use std::collections::VecDeque;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use tokio::task::JoinSet;
use zoneline_proto::{ChatChannel, SChat, frame};
use zoneline_sim::{Answer, Publication, Question};

use super::tasks::Finished;
use crate::process::telling;
use crate::process::{Services, social};

/// Scripts must not fill the queue that every player's operations share.
const MAX_QUESTIONS_AT_ONCE: usize = 8;
const MAX_WAITING_MESSAGES: usize = 1024;

#[derive(Default)]
pub(super) struct OutsideWork {
    /// Each has its closure in the simulation, which bounds them.
    questions: VecDeque<(u64, Question)>,
    asked: usize,
    /// One at a time, so that they arrive in order.
    messages: VecDeque<BoxFuture<'static, ()>>,
    is_sending: bool,
}

impl OutsideWork {
    pub(super) fn ask(&mut self, number: u64, question: Question) {
        self.questions.push_back((number, question));
    }

    pub(super) fn publish(&mut self, publication: Publication, services: &Services) {
        social::publish_here(services, &publication);
        if let Some(peers) = services.peers() {
            self.send(services, async { drop(peers.publish(publication).await) });
        }
    }

    pub(super) fn announce(&mut self, text: String, services: &Services) {
        let frame = frame::to_bytes(
            0,
            &SChat { channel: ChatChannel::Announcement.into(), from: String::new(), text },
        );
        telling::tell_here(services, None, &frame);
        if let Some(peers) = services.peers() {
            self.send(services, async { drop(peers.tell(None, frame).await) });
        }
    }

    /// How many tasks it has under way. A layer that has stood empty does not stay for them.
    pub(super) fn running(&self) -> usize {
        self.asked + usize::from(self.is_sending)
    }

    pub(super) fn note_answer(&mut self) {
        self.asked -= 1;
    }

    pub(super) fn note_sent(&mut self) {
        self.is_sending = false;
    }

    /// Starts all that has its turn.
    pub(super) fn go_on(&mut self, services: &Arc<Services>, tasks: &mut JoinSet<Finished>) {
        while self.asked < MAX_QUESTIONS_AT_ONCE
            && let Some((number, question)) = self.questions.pop_front()
        {
            self.asked += 1;
            let store = services.store.clone();
            tasks.spawn(async move {
                let answer = match question {
                    Question::ReadRecord(key) => store.read_record(key).await.map(Answer::Record),
                    Question::WriteRecord(write) => {
                        store.write_record(write).await.map(|()| Answer::Done(Ok(false)))
                    }
                    Question::Commit(transaction) => store
                        .commit(*transaction)
                        .await
                        .map(|is_repeat| Answer::Done(Ok(is_repeat))),
                    Question::LookUp(lookup) => {
                        store.consult(move |books, _| lookup.answer(books)).await
                    }
                };
                Finished::Answered(number, answer.unwrap_or_else(|why| Answer::Done(Err(why))))
            });
        }
        if !self.is_sending
            && let Some(message) = self.messages.pop_front()
        {
            self.is_sending = true;
            tasks.spawn(async {
                message.await;
                Finished::Sent
            });
        }
    }

    fn send(&mut self, services: &Services, message: impl Future<Output = ()> + Send + 'static) {
        match self.messages.len() < MAX_WAITING_MESSAGES {
            true => self.messages.push_back(Box::pin(message)),
            false => drop(services.metrics.lost_publications.inc()),
        }
    }
}
