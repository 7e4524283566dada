//! A scripted run for a test.

use core::fmt;
use core::marker::PhantomData;
use core::time::Duration;

use super::Coverage;
use crate::runtime::{get_tolerance, to_nanos};
use crate::{AsEvent, Chart, ContextOf, Definition, Error, EventOf, Machine, Trace};

/// The machine of a [`Scenario`] or an [`Explorer`](crate::Explorer).
pub type TestMachine<D> = Machine<D, (Trace, Coverage)>;

/// Calls a closure with the context that hooks receive, borrowed from a `C`.
pub(super) type Lender<D, C> = fn(&mut C, &mut dyn FnMut(&mut ContextOf<'_, D>));

/// A machine and its context, driven by a script. It displays as a [folded](Trace::folded) trace.
///
/// Its steps panic, showing the trace so far, if the machine returns an error. To test for an error,
/// use [`call`](Self::call). `C` is the context, or the [value](crate::Explorable) that owns it.
///
/// ```
/// use core::time::Duration;
/// use hfsm_core::{Life, Own, Scenario, Statechart, States};
///
/// let mut states = States::<Life, Own<bool>>::new();
/// states.add("Shut").when(|near, _| *near, "Open").label("near");
/// states.add("Open");
///
/// let mut run = Scenario::new(states.chart(Statechart)?, false, Duration::from_millis(100));
/// run.wait(Duration::from_secs(2)).change("someone comes", |near| *near = true).ticks(1);
/// assert_eq!(run.to_string(), "\
/// tick: Shut.Enter Shut.Update
/// 19 ticks: Shut.Update
/// -- someone comes
/// tick: Shut.Update Shut.Exit Open.Enter  # Shut -> Open (when near)
/// ");
/// # Ok::<(), hfsm_core::BuildError>(())
/// ```
pub struct Scenario<'a, D: Chart, C = ContextOf<'a, D>> {
    machine: TestMachine<D>,
    context: C,
    lend: Lender<D, C>,
    dt: Duration,
    lifetime: PhantomData<&'a ()>,
}

impl<'a, D: Chart> Scenario<'a, D> {
    /// A fresh machine of `chart` that works on `context`, with ticks of `dt` each.
    pub fn new<T>(chart: T, context: ContextOf<'a, D>, dt: Duration) -> Self
    where
        T: Definition<Chart = D>,
        D: Chart<Definition = T>,
    {
        let machine = Machine::new(chart).observed_by((Trace::folded(), Coverage::new()));
        Self::from_parts(machine, context, |context, call| call(context), dt)
    }
}

impl<D: Chart, C> Scenario<'_, D, C> {
    pub(super) fn from_parts(
        machine: TestMachine<D>,
        context: C,
        lend: Lender<D, C>,
        dt: Duration,
    ) -> Self {
        Self { machine, context, lend, dt, lifetime: PhantomData }
    }

    /// Records into `trace` from now on, such as `Trace::folded().hooks_only(&chart)`.
    #[must_use]
    pub fn traced_by(mut self, trace: Trace) -> Self {
        self.machine.observer_mut().0 = trace;
        self
    }

    /// Starts the machine now instead of in the first step.
    #[track_caller]
    pub fn start(&mut self) -> &mut Self {
        self.run_step(|machine, context| machine.start(context))
    }

    /// Ticks `count` times.
    #[track_caller]
    pub fn ticks(&mut self, count: u64) -> &mut Self {
        let dt = self.dt;
        for _ in 0..count {
            self.run_step(|machine, context| machine.tick(context, dt));
        }
        self
    }

    /// Ticks once, by the time that remains until the [next timer](Machine::next_timeout) is due.
    ///
    /// # Panics
    ///
    /// If no timer is running.
    #[track_caller]
    pub fn wait_for_timer(&mut self) -> &mut Self {
        let Some(dt) = begin_wait(&mut self.machine) else {
            panic!("the scenario failed: `wait_for_timer` found no running timer\n{self}");
        };
        self.run_step(|machine, context| machine.tick(context, dt))
    }

    /// Ticks until `time` has passed: as often as an `after` edge of that delay would need.
    ///
    /// # Panics
    ///
    /// If the scenario's `dt` is zero.
    #[track_caller]
    pub fn wait(&mut self, time: Duration) -> &mut Self {
        assert!(!self.dt.is_zero(), "no time passes in a scenario whose `dt` is zero; use `ticks`");
        let (time, dt) = (to_nanos(time), to_nanos(self.dt));
        let (whole, rest) = (time / dt, time % dt);
        let is_enough = rest == 0 || (whole > 0 && rest <= get_tolerance(dt));
        self.ticks(whole + u64::from(!is_enough))
    }

    /// Sends `event`.
    #[track_caller]
    pub fn send(&mut self, event: impl AsEvent<EventOf<D>>) -> &mut Self {
        self.run_step(|machine, context| machine.send(context, event.borrow()).map(drop))
    }

    /// Triggers `phase` with the scenario's `dt`.
    #[track_caller]
    pub fn trigger(&mut self, phase: D::Life) -> &mut Self {
        let dt = self.dt;
        self.run_step(|machine, context| machine.trigger(context, phase, dt))
    }

    /// Changes the context, and writes `what` into the trace.
    pub fn change(&mut self, what: &str, change: impl FnOnce(&mut C)) -> &mut Self {
        self.machine.observer_mut().0.note(what);
        change(&mut self.context);
        self
    }

    /// Makes any other call, such as `|machine, cx| machine.push(cx, "Menu")`, and returns its result.
    pub fn call<R>(&mut self, call: impl FnOnce(&mut TestMachine<D>, &mut C) -> R) -> R {
        call(&mut self.machine, &mut self.context)
    }

    /// The machine, to ask where it is.
    pub fn machine(&self) -> &TestMachine<D> {
        &self.machine
    }

    /// The context, to see what the hooks did.
    pub fn context(&self) -> &C {
        &self.context
    }

    /// What this scenario has covered so far.
    pub fn coverage(&self) -> &Coverage {
        &self.machine.observer().1
    }

    #[track_caller]
    fn run_step(
        &mut self,
        step: impl Fn(&mut TestMachine<D>, &mut ContextOf<'_, D>) -> Result<(), Error>,
    ) -> &mut Self {
        let mut result = Ok(());
        (self.lend)(&mut self.context, &mut |context| result = step(&mut self.machine, context));
        self.expect_success(result)
    }

    #[track_caller]
    pub(super) fn expect_success(&mut self, result: Result<(), Error>) -> &mut Self {
        if let Err(error) = result {
            panic!("the scenario failed: {error}\n{self}");
        }
        self
    }
}

/// Returns the time until the next timer of `machine`, and writes it into the trace.
#[inline]
pub(super) fn begin_wait<D: Chart>(machine: &mut TestMachine<D>) -> Option<Duration> {
    let dt = machine.next_timeout()?;
    machine.observer_mut().0.note(format_args!("wait {dt:?}"));
    Some(dt)
}

impl<D: Chart, C> fmt::Display for Scenario<'_, D, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.machine.observer().0.fmt(f)
    }
}

impl<D: Chart, C> fmt::Debug for Scenario<'_, D, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scenario").field("machine", &self.machine).finish_non_exhaustive()
    }
}
