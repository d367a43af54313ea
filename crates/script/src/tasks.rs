//! Runs a layer's Luau: each handler is a task, which may wait, within the budgets of `[limits]`.

use std::sync::{Arc, Mutex};

use mlua::{Error, FromLuaMulti, Function, IntoLuaMulti, Lua, MultiValue, Result, Value, WeakLua};
use zoneline_model::{ErrorCode, Refusal};
use zoneline_sim::{Reply, Timer, Zone};

use crate::budget::{Budget, steps_for_growth};
use crate::costs::Tally;
use crate::faults::{FAILED, diagnose, refusal_in};
use crate::json;
use crate::lent::{Access, lend};
use crate::machine::{Machine, lock, relieve};
use crate::task_table::{Frame, Origin, Task, TaskTable};

/// What starting or resuming a task costs, and reporting its error.
const STEPS_A_CALL: usize = 100;
const STEPS_AN_ERROR: i64 = 2000;
/// Of tasks that start tasks at once. Each level takes stack from the zone's thread.
const MAX_DEPTH: usize = 16;
/// They wait outside Luau's memory.
const MAX_KEPT_ARGUMENTS: usize = 64;
const MAX_SPARE_THREADS: usize = 16;
const OVERLOADED: Refusal = Refusal::fixed(ErrorCode::Busy, "the zone's scripts are overloaded");

pub(crate) struct Tasks {
    lua: WeakLua,
    budget: Arc<Budget>,
    /// Never held while Luau runs.
    state: Mutex<TaskTable>,
}

impl Tasks {
    pub(crate) fn new(machine: &Machine) -> Arc<Self> {
        Arc::new(Self {
            lua: machine.lua.weak(),
            budget: machine.budget.clone(),
            state: Mutex::default(),
        })
    }

    /// Of the code that is running.
    pub(crate) fn origin(&self) -> Result<Origin> {
        let state = lock(&self.state);
        state
            .running
            .last()
            .map(|frame| frame.origin.clone())
            .ok_or_else(|| Error::runtime("no script is running"))
    }

    /// Runs a handler now, or in a later tick if this one's steps are spent.
    pub(crate) fn start(
        self: &Arc<Self>,
        zone: &mut Zone<'_>,
        origin: &Origin,
        (body, arguments): (&Function, impl IntoLuaMulti),
        reply: Option<Reply>,
    ) {
        let started =
            self.new_task(origin.clone(), None, Some(body), reply).and_then(|(id, task)| {
                if self.may_run(zone) {
                    let _ = self.run(zone, id, task, arguments);
                    return Ok(());
                }
                let arguments = arguments.into_lua_multi(&self.lua.upgrade())?;
                self.admit(zone, task.family)?;
                lock(&self.state).park(id, task);
                self.postpone(zone, id, arguments);
                Ok(())
            });
        if let Err(error) = started {
            self.report(zone, &origin.tally, &error);
            reply.into_iter().for_each(|reply| zone.reply(reply, Err(OVERLOADED)));
        }
    }

    /// For what cannot be put off, whatever the tick has spent. Returns whether it went well.
    pub(crate) fn start_now(
        self: &Arc<Self>,
        zone: &mut Zone<'_>,
        origin: &Origin,
        body: &Function,
        arguments: impl IntoLuaMulti,
    ) -> bool {
        match self.new_task(origin.clone(), None, Some(body), None) {
            Ok((id, task)) => self.run(zone, id, task, arguments),
            Err(error) => {
                self.report(zone, &origin.tally, &error);
                false
            }
        }
    }

    /// For the running task: another, which runs at once and on the same budget.
    pub(crate) fn spawn(
        self: &Arc<Self>,
        zone: &mut Zone<'_>,
        body: &Function,
        arguments: MultiValue,
    ) -> Result<u64> {
        if lock(&self.state).running.len() >= MAX_DEPTH {
            return Err(Error::runtime(
                "tasks are spawned within tasks too deeply; use task.delay",
            ));
        }
        let (id, task) = self.child(zone, Some(body))?;
        self.run(zone, id, task, arguments);
        Ok(id)
    }

    /// Likewise, one that starts later.
    pub(crate) fn delay(
        self: &Arc<Self>,
        zone: &mut Zone<'_>,
        seconds: f64,
        body: &Function,
        arguments: MultiValue,
    ) -> Result<u64> {
        if arguments.len() > MAX_KEPT_ARGUMENTS {
            return Err(Error::runtime("a delayed task has at most 64 arguments"));
        }
        let ((id, task), tasks) = (self.child(zone, Some(body))?, self.clone());
        let timer = zone.after(seconds, move |zone| tasks.resume(zone, id, |_| Ok(arguments)));
        lock(&self.state).park(id, Task { timer: Some(timer.map_err(Error::runtime)?), ..task });
        Ok(id)
    }

    pub(crate) fn schedule(
        self: &Arc<Self>,
        zone: &mut Zone<'_>,
        cron: &str,
        body: Function,
    ) -> Result<u64> {
        let ((id, task), tasks) = (self.child(zone, None)?, self.clone());
        // What it has begun is finished, as a handler's work is.
        let origin = Origin { is_of_load: false, ..task.origin.clone() };
        let timer = zone.schedule(cron, move |zone| tasks.start(zone, &origin, (&body, ()), None));
        // The search for a time that never comes is long, and must not be repeated in a `pcall`.
        let timer = timer.inspect_err(|_| self.budget.use_up());
        lock(&self.state).park(id, Task { timer: Some(timer.map_err(Error::runtime)?), ..task });
        Ok(id)
    }

    /// Checks that the running task can wait. `begin` gets its id, and must have it resumed.
    pub(crate) fn wait(
        self: &Arc<Self>,
        zone: &mut Zone<'_>,
        may_yield: bool,
        begin: impl FnOnce(&mut Zone<'_>, u64) -> Result<Option<Timer>>,
    ) -> Result<()> {
        let thread = Some(self.lua.upgrade().current_thread()).filter(|_| may_yield);
        let own = lock(&self.state)
            .running
            .last()
            .filter(|frame| thread.is_some() && frame.thread == thread)
            .map(|it| (it.id, it.family));
        let (id, family) =
            own.ok_or_else(|| Error::runtime("this code cannot wait; start it with task.spawn"))?;
        self.admit(zone, family)?;
        let timer = begin(zone, id)?;
        if let Some(frame) = lock(&self.state).running.last_mut() {
            (frame.waits, frame.timer) = (true, timer);
        }
        Ok(())
    }

    /// Does nothing if the task has been cancelled.
    pub(crate) fn resume<A: IntoLuaMulti>(
        self: &Arc<Self>,
        zone: &mut Zone<'_>,
        id: u64,
        answer: impl FnOnce(&Lua) -> Result<A>,
    ) {
        if !lock(&self.state).waiting.contains_key(&id) {
            return;
        }
        let lua = self.lua.upgrade();
        let answer = answer(&lua).and_then(|answer| answer.into_lua_multi(&lua));
        // As for an answer that is an error: the wait throws.
        let answer = answer.unwrap_or_else(|_| MultiValue::from_iter([Value::Boolean(false)]));
        if !self.may_run(zone) {
            self.postpone(zone, id, answer);
        } else if let Some(task) = self.unpark(id) {
            self.run(zone, id, task, answer);
        }
    }

    pub(crate) fn cancel(&self, zone: &mut Zone<'_>, id: u64) {
        lock(&self.state).running.iter_mut().for_each(|frame| frame.is_cancelled |= frame.id == id);
        self.unpark(id).into_iter().for_each(|task| abandon(zone, task));
    }

    /// Cancels what the top level of these loads has started.
    pub(crate) fn cancel_loads(&self, zone: &mut Zone<'_>, is_over: impl Fn(u64) -> bool) {
        self.cancel_where(zone, |task| task.origin.is_of_load && is_over(task.origin.generation));
    }

    /// A handler that must answer at once. The error is reported.
    pub(crate) fn call<R: FromLuaMulti>(
        &self,
        zone: &mut Zone<'_>,
        access: Access,
        origin: &Origin,
        (body, arguments): (&Function, impl IntoLuaMulti),
    ) -> std::result::Result<R, Refusal> {
        let (limit, mut state) = (zone.content().limits.script_tick_steps, lock(&self.state));
        if state.spent_in(zone)[1] >= limit.into() || state.running.len() > MAX_DEPTH {
            return Err(OVERLOADED);
        }
        let id = state.next_id();
        drop(state);
        let frame = Frame {
            id,
            origin: origin.clone(),
            family: id,
            thread: None,
            waits: false,
            timer: None,
            is_cancelled: false,
        };
        let (result, _) = self.within(zone, access, frame, || body.call(arguments));
        result.map_err(|error| self.refusal_for(zone, &origin.tally, &error))
    }

    /// Returns whether it had no error.
    fn run(
        self: &Arc<Self>,
        zone: &mut Zone<'_>,
        id: u64,
        task: Task,
        arguments: impl IntoLuaMulti,
    ) -> bool {
        let Task { origin, family, thread: Some(thread), reply, .. } = task else { return true };
        let frame = Frame {
            id,
            origin,
            family,
            thread: Some(thread.clone()),
            waits: false,
            timer: None,
            is_cancelled: false,
        };
        let mut has_ended = true;
        let (result, Frame { origin, waits, timer, is_cancelled, .. }) =
            self.within(zone, Access::Change, frame, || {
                let value: Value = thread.resume(arguments)?;
                has_ended = thread.is_finished();
                match reply.is_some() && has_ended {
                    true => json::body_of(&value, &self.lua.upgrade(), &self.budget),
                    false => Ok(Vec::new()),
                }
            });
        let result = match result {
            Ok(_) if !has_ended && waits => {
                let task = Task { origin, family, thread: Some(thread), reply, timer };
                if is_cancelled {
                    abandon(zone, task)
                } else {
                    lock(&self.state).park(id, task)
                }
                return true;
            }
            Ok(_) if !has_ended => {
                Err(Error::runtime("a task cannot yield by itself; use task.wait"))
            }
            ended => ended,
        };
        let answer = result.map_err(|error| self.refusal_for(zone, &origin.tally, &error));
        let went_well = answer.is_ok();
        if went_well {
            let spare = &mut lock(&self.state).spare_threads;
            spare.extend(Some(thread).filter(|_| spare.len() < MAX_SPARE_THREADS));
        }
        reply.into_iter().zip([answer]).for_each(|(reply, answer)| zone.reply(reply, answer));
        went_well
    }

    /// Keeps the books of one stretch of Luau. One within another shares that one's budget.
    fn within<R>(
        &self,
        zone: &mut Zone<'_>,
        access: Access,
        frame: Frame,
        run: impl FnOnce() -> Result<R>,
    ) -> (Result<R>, Frame) {
        let is_outermost = {
            let running = &mut lock(&self.state).running;
            running.push(frame);
            running.len() == 1
        };
        if is_outermost {
            self.budget.open(zone.content().limits.script_call_steps);
        }
        let lua = self.lua.upgrade();
        let (before, memory) = (self.budget.left(), lua.used_memory());
        let result = self.budget.charge(STEPS_A_CALL).and_then(|()| lend(zone, access, run));
        // A short call ends before the budget has looked at the memory.
        let mut steps =
            (before - self.budget.left()).max(steps_for_growth(memory, lua.used_memory()) as i64);
        if result.as_ref().is_err_and(|error| refusal_in(error).is_none()) {
            steps += STEPS_AN_ERROR + relieve(&lua, &zone.content().limits);
        }
        let state = &mut *lock(&self.state);
        let frame = state.running.pop().expect("it was pushed above");
        if is_outermost {
            state.spent_in(zone)[usize::from(frame.thread.is_none())] += steps;
            frame.origin.tally.count_call(steps.cast_unsigned());
        }
        (result, frame)
    }

    fn refusal_for(&self, zone: &mut Zone<'_>, tally: &Tally, error: &Error) -> Refusal {
        refusal_in(error).unwrap_or_else(|| {
            self.report(zone, tally, error);
            FAILED
        })
    }

    fn report(&self, zone: &mut Zone<'_>, tally: &Tally, error: &Error) {
        tally.count_error();
        zone.report(diagnose(error, &tally.script));
    }

    fn new_task(
        &self,
        origin: Origin,
        family: Option<u64>,
        body: Option<&Function>,
        reply: Option<Reply>,
    ) -> Result<(u64, Task)> {
        let (id, spare) = {
            let state = &mut *lock(&self.state);
            (state.next_id(), body.and_then(|_| state.spare_threads.pop()))
        };
        let thread = body.map(|body| match spare {
            Some(thread) => thread.reset(body.clone()).map(|()| thread),
            None => self.lua.upgrade().create_thread(body.clone()),
        });
        Ok((
            id,
            Task {
                origin,
                family: family.unwrap_or(id),
                thread: thread.transpose()?,
                reply,
                timer: None,
            },
        ))
    }

    fn child(&self, zone: &mut Zone<'_>, body: Option<&Function>) -> Result<(u64, Task)> {
        let family = lock(&self.state).running.last().map(|frame| frame.family);
        self.budget.charge(STEPS_A_CALL)?;
        self.admit(zone, family.unwrap_or_default())?;
        self.new_task(self.origin()?, family, body, None)
    }

    /// At the limit, a family that has a tenth of the tasks is taken to be breeding, and ends.
    fn admit(&self, zone: &mut Zone<'_>, family: u64) -> Result<()> {
        let (limit, state) = (zone.content().limits.script_tasks, lock(&self.state));
        if state.waiting.len() < limit as usize {
            return Ok(());
        }
        let is_breeding = state.families.get(&family).is_some_and(|&count| count > limit / 10);
        drop(state);
        if is_breeding {
            self.cancel_where(zone, |task| task.family == family);
            lock(&self.state)
                .running
                .iter_mut()
                .for_each(|frame| frame.is_cancelled |= frame.family == family);
            self.budget.use_up();
        }
        Err(Error::runtime("too many tasks are waiting (`limits.script_tasks`)"))
    }

    fn cancel_where(&self, zone: &mut Zone<'_>, is_meant: impl Fn(&Task) -> bool) {
        let meant: Vec<_> = lock(&self.state)
            .waiting
            .iter()
            .filter(|(_, task)| is_meant(task))
            .map(|(&id, _)| id)
            .collect();
        meant.into_iter().for_each(|id| self.cancel(zone, id));
    }

    /// Apart, so that the lock is free again when the task runs.
    fn unpark(&self, id: u64) -> Option<Task> {
        lock(&self.state).unpark(id)
    }

    /// Those that have been put off keep their turn.
    fn may_run(&self, zone: &Zone<'_>) -> bool {
        let state = &mut *lock(&self.state);
        state.postponed.is_empty() && state.has_steps(zone)
    }

    fn postpone(self: &Arc<Self>, zone: &mut Zone<'_>, id: u64, arguments: MultiValue) {
        let postponed = &mut lock(&self.state).postponed;
        postponed.push_back((id, arguments));
        if postponed.len() == 1 {
            self.catch_up_soon(zone);
        }
    }

    fn catch_up_soon(self: &Arc<Self>, zone: &mut Zone<'_>) {
        let tasks = self.clone();
        // There are fewer tasks than a layer has room for timers.
        let _ = zone.after(0.0, move |zone| tasks.catch_up(zone));
    }

    fn catch_up(self: &Arc<Self>, zone: &mut Zone<'_>) {
        loop {
            let next = {
                let state = &mut *lock(&self.state);
                if !state.postponed.is_empty() && !state.has_steps(zone) {
                    return self.catch_up_soon(zone);
                }
                state.postponed.pop_front()
            };
            let Some((id, arguments)) = next else { return };
            if let Some(task) = self.unpark(id) {
                self.run(zone, id, task, arguments);
            }
        }
    }
}

fn abandon(zone: &mut Zone<'_>, task: Task) {
    task.timer.into_iter().for_each(|timer| zone.cancel(timer));
    task.reply.into_iter().for_each(|reply| zone.reply(reply, Err(FAILED)));
}
