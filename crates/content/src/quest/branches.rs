//! Choices. A quest's steps stay one list, in which a branch is a jump forward.

use alloc::collections::BTreeSet;

use zoneline_model::prelude::*;

use super::mistake::Mistake;
use super::{Command, Quest};

impl Quest {
    /// The name and the step of each option of every choice.
    pub fn options(&self) -> impl Iterator<Item = (&str, usize)> {
        self.steps.iter().enumerate().filter_map(|(index, step)| match &step.command {
            Command::Option { name, .. } => Some((name.as_str(), index)),
            _ => None,
        })
    }

    /// The step, the name and the text of each option of the choice at `step`, if that is one.
    pub fn options_at(&self, step: usize) -> impl Iterator<Item = (usize, &str, &str)> {
        let options = match self.steps.get(step).map(|step| &step.command) {
            Some(Command::Choose { options, .. }) => options.as_slice(),
            _ => &[],
        };
        options.iter().filter_map(|&index| match &self.steps[index].command {
            Command::Option { name, text, .. } => Some((index, name.as_str(), text.as_str())),
            _ => None,
        })
    }

    /// `None` at a choice that has yet to be made, and at the end.
    pub fn step_after(&self, step: usize, choices: &BTreeSet<String>) -> Option<usize> {
        match self.steps.get(step)?.command {
            Command::Choose { .. } => {
                let taken = self.options_at(step).find(|(_, name, _)| choices.contains(*name));
                taken.map(|(index, ..)| index + 1)
            }
            // Whoever comes to an option has come to the end of the one before it.
            Command::Option { end, .. } => Some(end),
            _ => Some(step + 1),
        }
    }

    /// The steps that these choices lead through, as far as they go.
    pub fn path<'a>(&'a self, choices: &'a BTreeSet<String>) -> impl Iterator<Item = usize> + 'a {
        let steps = core::iter::successors(Some(0), |&step| self.step_after(step, choices));
        steps.take_while(|&step| step < self.steps.len())
    }

    /// The options that must be taken on the way to `step`.
    pub fn choices_leading_to(&self, step: usize) -> BTreeSet<String> {
        let taken = |choice| {
            let (index, name, _) =
                self.options_at(choice).take_while(|&(index, ..)| index <= step).last()?;
            let is_within =
                matches!(self.steps[index].command, Command::Option { end, .. } if step < end);
            is_within.then(|| name.to_owned())
        };
        (0..step).filter_map(taken).collect()
    }

    /// Tells each choice of its options, and each option where the choice ends.
    pub(super) fn link_branches(&mut self) -> Vec<Mistake> {
        let mut open: Vec<(usize, Vec<usize>)> = Vec::new();
        let (mut names, mut mistakes) = (BTreeSet::new(), Vec::new());
        for index in 0..self.steps.len() {
            let step = &self.steps[index];
            let mut refuse = |why: &str| mistakes.push(step.source.mistake(why));
            let follows_choose = open.last().is_some_and(|(choice, _)| choice + 1 == index);
            match (&step.command, open.last_mut()) {
                (Command::Option { name, .. }, Some((_, options))) => {
                    if !names.insert(name.clone()) {
                        refuse("the quest has another option of this name");
                    }
                    options.push(index);
                }
                (Command::Option { .. } | Command::EndChoice, None) => {
                    refuse("no `choose` is open here")
                }
                (Command::EndChoice, Some(_)) => {
                    mistakes.extend(open.pop().and_then(|choice| self.close(choice, index)))
                }
                (command, _) => {
                    if follows_choose {
                        refuse("an `option` must follow `choose`");
                    }
                    if matches!(command, Command::Choose { .. }) {
                        open.push((index, Vec::new()));
                    }
                }
            }
        }
        let end = self.steps.len();
        mistakes.extend(open.into_iter().filter_map(|choice| self.close(choice, end)));
        mistakes
    }

    fn close(&mut self, (choice, all): (usize, Vec<usize>), at: usize) -> Option<Mistake> {
        for &index in &all {
            if let Command::Option { end, .. } = &mut self.steps[index].command {
                *end = at;
            }
        }
        let step = &mut self.steps[choice];
        let mistake = (all.len() < 2).then(|| {
            step.source
                .mistake("a choice needs two options or more, and one within it an `end_choice`")
        });
        if let Command::Choose { options, .. } = &mut step.command {
            *options = all;
        }
        mistake
    }
}
