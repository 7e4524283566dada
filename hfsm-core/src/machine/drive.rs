//! The calls that drive a machine.

use core::time::Duration;

use super::{Machine, Outcome};
use crate::chart::Features;
use crate::context::AsEvent;
use crate::engine::{Interpreter, TransitionResult, find_next_state, is_event_accepted};
use crate::error::Error;
use crate::name::Named;
use crate::observer::Observer;
use crate::program::{Chart, ContextOf, Definition, EventOf, Program};
use crate::runtime::{
    CallState, Clock, CurrentEvent, Runtime, Status, Storage, Target, VetoPolicy,
};

/// Driving a machine. Each call runs to completion: when it returns, nothing is queued.
impl<D: Chart, O: Observer> Machine<D, O> {
    /// Moves the clock on by `dt`, gives each active state its phase from parent to child, and takes
    /// the first answer of [`check`](Self::check) in each region. Does nothing once stopped.
    ///
    /// A `dt` of zero is a whole tick in which no time passes, which suits a game that counts turns.
    #[inline]
    pub fn tick(&mut self, cx: &mut ContextOf<'_, D>, dt: Duration) -> Result<(), Error> {
        let (mut interpreter, now) = self.begin_tick(dt);
        interpreter.tick(now, cx)
    }

    /// [`tick`](Self::tick) that reports to `observer`, and not to the machine's own.
    ///
    /// A host can so give most ticks an observer that does not [hear ticks](Observer::HEARS_TICKS).
    #[inline]
    pub fn tick_observed_by(
        &mut self,
        cx: &mut ContextOf<'_, D>,
        dt: Duration,
        observer: &mut impl Observer,
    ) -> Result<(), Error> {
        let (Interpreter { runtime, .. }, now) = self.begin_tick(dt);
        Interpreter { runtime, observer }.tick(now, cx)
    }

    /// Advances the clock. Returns an interpreter at the time before the tick, and the time after it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn begin_tick(&mut self, dt: Duration) -> (Interpreter<'_, D::Program, O>, Clock) {
        let (before, now) = (self.clock, self.clock.advance(dt));
        self.clock.nanos = now.nanos;
        if D::Program::FEATURES.intersects(Features::TICK_TIMEOUTS) {
            self.clock.ticks = now.ticks;
        }
        let now = self.clock;
        let mut interpreter = self.create_interpreter(dt);
        interpreter.runtime.call.clock = before;
        (interpreter, now)
    }

    /// Moves the clock on by `dt` and fires the timers that fall due, without a phase or a condition.
    ///
    /// A host without frames calls this before it sends an event, so that the event meets the state
    /// that the machine has reached by then. Delays of zero and `after_ticks` wait for a tick.
    pub fn advance(&mut self, cx: &mut ContextOf<'_, D>, dt: Duration) -> Result<(), Error> {
        let before = self.clock;
        self.clock.nanos = before.advance(dt).nanos;
        let now = self.clock;
        let mut interpreter = self.create_interpreter(dt);
        interpreter.runtime.call.clock = before;
        interpreter.advance(now, cx)
    }

    /// How long a host without frames may sleep before it must [`tick`](Self::tick). `None` if no timer,
    /// cooldown or `held_for` is running and no postponed event has a deadline, and zero if the machine waits for a tick itself, as before it has started.
    ///
    /// Conditions do not count, nor does a timeout that its guard or a veto has refused: tick after
    /// changing what they read.
    pub fn next_timeout(&self) -> Option<Duration> {
        let call = CallState::new(self.clock, Duration::ZERO);
        match self.status() {
            _ if self.is_poisoned() => None,
            Status::Stopped | Status::Finished => None,
            Status::Running if !self.header.has_pending_entries() => {
                let view = self.view(&call)?;
                let configuration = view.configuration();
                let timeouts = configuration
                    .active_states()
                    .filter_map(|state| configuration.find_next_timeout(state));
                let deadlines =
                    self.get_postponed_events().filter_map(|event| event.get_remaining());
                timeouts.map(Duration::from_nanos).chain(deadlines).min()
            }
            _ => Some(Duration::ZERO),
        }
    }

    /// Gives `phase` to each active state from parent to child, and serves what their hooks ask for.
    ///
    /// This is how a host drives phases such as `FixedUpdate` or `Render`. Hooks see `dt`, but no
    /// clock moves and no condition is checked. Phases that belong to switches are refused.
    #[inline]
    pub fn trigger(
        &mut self,
        cx: &mut ContextOf<'_, D>,
        phase: D::Life,
        dt: Duration,
    ) -> Result<(), Error> {
        self.create_interpreter(dt).trigger(phase, cx)
    }

    /// Asks the active states' conditions, due timers and `check` hooks, parent first, and returns the
    /// first target that nobody vetoes. Changes nothing.
    pub fn check(&self, cx: &ContextOf<'_, D>) -> Result<Option<D::Name>, Error> {
        if self.is_poisoned() {
            return Err(Error::Poisoned);
        }
        let call = CallState::new(self.clock, Duration::ZERO);
        let Some(view) = self.view(&call).filter(|_| self.status() == Status::Running) else {
            return Ok(None);
        };
        Ok(find_next_state(&view, cx)?.and_then(|state| self.name_of(state)))
    }

    /// Offers `event`, by value or by reference, to the active states, deepest first. Returns whether
    /// an edge took it or deferred it. Only an event that is sent by value can be moved by a hook.
    #[inline]
    pub fn send(
        &mut self,
        cx: &mut ContextOf<'_, D>,
        event: impl AsEvent<EventOf<D>>,
    ) -> Result<bool, Error> {
        lend_event(
            event,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |event| self.create_interpreter(Duration::ZERO).send(event, cx),
        )
    }

    /// Whether [`send`](Self::send) would return `true` for `event`. It asks guards and vetoes, and runs
    /// no other hook. A machine that is not running accepts nothing.
    pub fn accepts(&self, cx: &ContextOf<'_, D>, event: impl AsEvent<EventOf<D>>) -> bool {
        let call = CallState {
            event: Some(event.borrow()).into(),
            ..CallState::new(self.clock, Duration::ZERO)
        };
        self.status() == Status::Running
            && !self.is_poisoned()
            && self.view(&call).is_some_and(|view| is_event_accepted(&view, cx))
    }

    /// Takes the error of the last [`Error::HookFailed`] that a call has returned.
    pub fn take_failure(&mut self) -> Option<EventOf<D>> {
        self.queues.take_failure()
    }

    /// Switches to `target`, unless it is active or a state vetoes.
    pub fn switch(
        &mut self,
        cx: &mut ContextOf<'_, D>,
        target: impl Named,
    ) -> Result<Outcome<D::Name>, Error> {
        self.request(
            cx,
            Target::State(self.outline().resolve(target)?),
            VetoPolicy::Respect,
            CurrentEvent::None,
        )
    }

    /// [`switch`](Self::switch) with a payload, which the hooks read as [`Step::event`](crate::Step::event).
    pub fn switch_with(
        &mut self,
        cx: &mut ContextOf<'_, D>,
        target: impl Named,
        event: impl AsEvent<EventOf<D>>,
    ) -> Result<Outcome<D::Name>, Error> {
        let target = Target::State(self.outline().resolve(target)?);
        lend_event(event, |event| self.request(cx, target, VetoPolicy::Respect, event))
    }

    /// [`switch`](Self::switch) without asking for vetoes.
    pub fn force(
        &mut self,
        cx: &mut ContextOf<'_, D>,
        target: impl Named,
    ) -> Result<Outcome<D::Name>, Error> {
        self.request(
            cx,
            Target::State(self.outline().resolve(target)?),
            VetoPolicy::Ignore,
            CurrentEvent::None,
        )
    }

    /// [`switch`](Self::switch) that exits and enters `target` even if it is active.
    pub fn reenter(
        &mut self,
        cx: &mut ContextOf<'_, D>,
        target: impl Named,
    ) -> Result<Outcome<D::Name>, Error> {
        self.request(
            cx,
            Target::Reenter(self.outline().resolve(target)?),
            VetoPolicy::Respect,
            CurrentEvent::None,
        )
    }

    /// [`switch`](Self::switch) that, if vetoed, is retried on every tick: buffered input.
    ///
    /// There is one parked request, the latest. A switch that exits the refusing state drops it.
    pub fn park(
        &mut self,
        cx: &mut ContextOf<'_, D>,
        target: impl Named,
    ) -> Result<Outcome<D::Name>, Error> {
        self.request(
            cx,
            Target::State(self.outline().resolve(target)?),
            VetoPolicy::Retry,
            CurrentEvent::None,
        )
    }

    /// Cancels the parked request, and returns its target.
    pub fn unpark(&mut self) -> Option<D::Name> {
        let parked = self.create_interpreter(Duration::ZERO).runtime.replace_parked(None)?;
        self.name_of(parked.target)
    }

    /// Enters `target` and suspends the states that a switch would exit, with their timers and data,
    /// until [`pop`](Self::pop). Leaving `target` in any other way exits them.
    pub fn push(
        &mut self,
        cx: &mut ContextOf<'_, D>,
        target: impl Named,
    ) -> Result<Outcome<D::Name>, Error> {
        self.request(
            cx,
            Target::Push(self.outline().resolve(target)?),
            VetoPolicy::Respect,
            CurrentEvent::None,
        )
    }

    /// Exits the state that was pushed last, and resumes what it suspended.
    pub fn pop(&mut self, cx: &mut ContextOf<'_, D>) -> Result<Outcome<D::Name>, Error> {
        self.request(cx, Target::Pop, VetoPolicy::Respect, CurrentEvent::None)
    }

    /// Switches to the [`previous`](Self::previous) state.
    pub fn revert(&mut self, cx: &mut ContextOf<'_, D>) -> Result<Outcome<D::Name>, Error> {
        #[cfg(feature = "testing")]
        crate::runtime::QueueAccess::log_read(&self.queues, crate::runtime::Read::Previous);
        self.request(cx, Target::Previous, VetoPolicy::Respect, CurrentEvent::None)
    }

    /// Enters the first state now instead of on the first call. A stopped or finished machine begins
    /// anew, without history; a running one is left alone.
    pub fn start(&mut self, cx: &mut ContextOf<'_, D>) -> Result<(), Error> {
        self.create_interpreter(Duration::ZERO).start(cx)
    }

    /// Exits every state once, suspended ones and the root included. Nobody can veto.
    pub fn stop(&mut self, cx: &mut ContextOf<'_, D>) -> Result<(), Error> {
        self.create_interpreter(Duration::ZERO).stop(cx)
    }

    fn request(
        &mut self,
        cx: &mut ContextOf<'_, D>,
        target: Target,
        policy: VetoPolicy,
        mut payload: CurrentEvent<'_, EventOf<D>>,
    ) -> Result<Outcome<D::Name>, Error> {
        Ok(
            match self.create_interpreter(Duration::ZERO).switch(
                target,
                policy,
                payload.reborrow(),
                cx,
            )? {
                TransitionResult::Switched => Outcome::Switched,
                TransitionResult::Stayed | TransitionResult::Failed => Outcome::Stayed,
                TransitionResult::Vetoed(state) => {
                    Outcome::Vetoed(D::name_at(self.outline(), state))
                }
            },
        )
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn create_interpreter(&mut self, dt: Duration) -> Interpreter<'_, D::Program, O> {
        let Self { chart, header, clock, memory, queues, observer } = self;
        let program = chart.program();
        let (words, data) = program.open_memory(memory);
        Interpreter {
            runtime: Runtime {
                program,
                header,
                words,
                data,
                queues,
                call: CallState::new(*clock, dt),
            },
            observer,
        }
    }
}

/// Calls `body` with `event`, which hooks can move if it was given by value.
#[cfg_attr(not(debug_assertions), inline(always))]
fn lend_event<E, R>(event: impl AsEvent<E>, body: impl FnOnce(CurrentEvent<'_, E>) -> R) -> R {
    let (mut owned, borrowed);
    body(match event.into_owned() {
        Ok(event) => {
            owned = Some(event);
            CurrentEvent::Owned(&mut owned)
        }
        Err(event) => {
            borrowed = event;
            CurrentEvent::Borrowed(borrowed.borrow())
        }
    })
}
