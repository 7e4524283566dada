//! A hook's handle on its machine.

mod choice;

use core::cell::Cell;
use core::fmt;
use core::time::Duration;

use crate::chart::{Outline, StateId};
use crate::context::HookResult;
use crate::error::Error;
use crate::name::{Hint, Name, Named};
use crate::runtime::{
    CloneEvent, Configuration, CurrentEvent, EventIn, Frame, InternalEvent, Pending, QueueAccess,
    Request, Runtime, Slots, Storage, Target, TransitionInfo, VetoPolicy, View, Wait,
};

/// A hook's handle on its machine: what time it is, why the hook runs, and a way to ask for more.
///
/// `E` is the chart's event type. Nothing that a hook asks for happens inside the hook: requests are
/// served, and raised events delivered, when the current walk or switch ends.
///
/// ```
/// use core::time::Duration;
/// use hfsm_core::{Life, Machine, Own, Statechart, States, Step};
///
/// fn burn(fuel: &mut Duration, step: &mut Step) {
///     *fuel = fuel.saturating_sub(step.dt());
///     if fuel.is_zero() {
///         step.switch("Out");
///     }
/// }
///
/// let mut states = States::<Life, Own<Duration>>::new();
/// states.add("Lit").on(Life::Update, burn);
/// states.add("Out");
///
/// let mut torch = Machine::new(states.chart(Statechart)?);
/// torch.tick(&mut Duration::from_secs(1), Duration::from_secs(2))?;
/// assert!(torch.is_in("Out"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Step<'a, E = ()> {
    state: StateId,
    configuration: Configuration<'a>,
    dt: Duration,
    // `event()` and `data()` return references that outlive `&self`, so they end the exclusive access.
    event: Cell<CurrentEvent<'a, E>>,
    data: Cell<DataAccess<'a>>,
    clone_event: CloneEvent<E>,
    /// Set once a hook has taken a copy of a borrowed event, which later hooks must not see either.
    is_event_taken: Option<&'a Cell<bool>>,
    transition: Option<&'a TransitionInfo<'a>>,
    access: Access<'a, E>,
}

enum DataAccess<'a> {
    Shared(&'a dyn Slots),
    Exclusive(&'a mut dyn Slots),
}

/// Guards get `&Step`, so they can run on a machine that is only borrowed.
enum Access<'a, E> {
    Read(&'a dyn QueueAccess<E>, Pending),
    Write(&'a mut dyn QueueAccess<E>, &'a mut Pending),
}

impl<'a, E> Step<'a, E> {
    /// The `dt` of the current tick or trigger; zero in any other call.
    #[inline]
    pub fn dt(&self) -> Duration {
        self.dt
    }

    /// The name of the state that this hook or edge belongs to.
    #[inline]
    pub fn state(&self) -> &'a Name {
        self.configuration.outline().name(self.state)
    }

    /// How long this state has been active, not counting time spent suspended.
    #[inline]
    pub fn time_in_state(&self) -> Duration {
        #[cfg(feature = "testing")]
        self.get_queues().log_read(crate::runtime::Read::Age(self.state));
        let frame = if self.configuration.is_active(self.state) {
            None
        } else {
            self.find_frame(self.state)
        };
        let visit = frame
            .map_or_else(|| self.configuration.visit(self.state), |frame| frame.visit(self.state));
        Duration::from_nanos(visit.age())
    }

    /// Whether `state` is active. During a switch the answer changes state by state, and a state
    /// counts as active in its own first and last phase. An unknown name is not active.
    #[inline]
    pub fn is_in(&self, state: impl Named) -> bool {
        self.configuration.outline().find_from(self.state, state).is_some_and(|state| {
            self.configuration.is_active(state)
                && !self.transition.is_some_and(|info| info.has_exited(state))
                && !self.is_skipped(state)
        })
    }

    /// The event that the machine took last in this call. It is visible to all that it causes, until
    /// the next event is taken.
    #[inline]
    pub fn event(&self) -> Option<&'a E> {
        let event = self.event.take().into_borrowed();
        self.event.set(event.into());
        event
    }

    /// Moves the [`event`](Self::event) out, so that a payload need not be `Clone`. Later hooks see none.
    ///
    /// An event that was sent by reference, or that this hook has read with `event`, is cloned instead.
    /// If the chart cannot do that, the call fails with [`Error::EventUnavailable`].
    #[inline]
    pub fn take_event(&mut self) -> Option<E> {
        match (self.event.get_mut(), self.clone_event) {
            (CurrentEvent::None, _) => None,
            (CurrentEvent::Owned(event), _) => event.take(),
            (CurrentEvent::Borrowed(event), Some(clone_event)) => {
                let copy = clone_event(event);
                self.is_event_taken.inspect(|is_taken| is_taken.set(true));
                self.event.take();
                Some(copy)
            }
            (CurrentEvent::Borrowed(_), None) => {
                self.report_unavailable_event();
                None
            }
        }
    }

    /// The leaf that the switch under way is leaving. `None` outside a switch, and at the start.
    #[inline]
    pub fn source(&self) -> Option<&'a Name> {
        self.get_name(self.transition?.source_leaf)
    }

    /// The state that the switch under way has named. `None` outside a switch, and at a stop.
    #[inline]
    pub fn target(&self) -> Option<&'a Name> {
        self.get_name(self.transition?.target)
    }

    /// Whether the switch under way has named `state` or one of its descendants.
    #[inline]
    pub fn is_heading_to(&self, state: impl Named) -> bool {
        let outline = self.configuration.outline();
        outline
            .find_from(self.state, state)
            .zip(self.transition)
            .is_some_and(|(state, info)| outline.contains(state, info.target))
    }

    /// The deepest active state at or below this one; in its first region, if it has several.
    #[inline]
    pub fn leaf(&self) -> &'a Name {
        let is_active = self.configuration.is_active(self.state);
        let leaf =
            if is_active { self.configuration.leaf_in_lane_of(self.state) } else { self.state };
        self.configuration.outline().name(leaf)
    }

    /// The leaf that the last switch in this region left.
    #[inline]
    pub fn previous(&self) -> Option<&'a Name> {
        #[cfg(feature = "testing")]
        self.get_queues().log_read(crate::runtime::Read::Previous);
        self.get_name(self.configuration.previous_near(self.state))
    }

    /// The data or the [`Behavior`](crate::Behavior) value of `state`, if it is a `T` and the state is active,
    /// suspended, or being left by the switch under way. A behavior reaches its own through `self`.
    pub fn data<T: 'static>(&self, state: impl Named) -> Option<&'a T> {
        let data = match self.data.replace(DataAccess::Shared(&())) {
            DataAccess::Shared(data) => data,
            DataAccess::Exclusive(data) => data,
        };
        self.data.set(DataAccess::Shared(data));
        data.get(self.find_data_owner(state)?)?.downcast_ref()
    }

    /// [`data`](Self::data), to change. After `data` in the same hook, the call fails with [`Error::DataBorrowed`].
    pub fn data_mut<T: 'static>(&mut self, state: impl Named) -> Option<&mut T> {
        let state = self.find_data_owner(state)?;
        if matches!(self.data.get_mut(), DataAccess::Shared(_)) {
            self.set_error(Error::DataBorrowed { state: self.state().clone() });
        }
        match self.data.get_mut() {
            DataAccess::Exclusive(data) => data.get_mut(state)?.downcast_mut(),
            DataAccess::Shared(_) => None,
        }
    }

    #[inline]
    fn is_skipped(&self, state: StateId) -> bool {
        let (queues, pending): (&dyn QueueAccess<E>, _) = match &self.access {
            Access::Read(queues, pending) => (*queues, *pending),
            Access::Write(queues, pending) => (*queues, **pending),
        };
        pending.uses_queues() && queues.is_skipped(self.configuration.outline(), state)
    }

    fn find_data_owner(&self, state: impl Named) -> Option<StateId> {
        let outline = self.configuration.outline();
        let state = outline.find_from(self.state, state)?;
        let has_data = self.configuration.is_active(state)
            || self.find_frame(state).is_some()
            || self.transition.is_some_and(|info| info.exit_set.contains(outline, state));
        has_data.then_some(state)
    }

    /// Asks for a switch to `target`. Nothing happens if it is active already.
    #[inline]
    pub fn switch(&mut self, target: impl Named) {
        self.request_named(target, Target::State, VetoPolicy::Respect);
    }

    /// Asks for a switch that ignores vetoes.
    #[inline]
    pub fn force(&mut self, target: impl Named) {
        self.request_named(target, Target::State, VetoPolicy::Ignore);
    }

    /// Asks for a switch that, if vetoed, is retried on every tick. See
    /// [`Machine::park`](crate::Machine::park).
    #[inline]
    pub fn park(&mut self, target: impl Named) {
        self.request_named(target, Target::State, VetoPolicy::Retry);
    }

    /// Asks for a switch that exits and enters `target` even if it is active.
    #[inline]
    pub fn reenter(&mut self, target: impl Named) {
        self.request_named(target, Target::Reenter, VetoPolicy::Respect);
    }

    /// Asks to push `target`. See [`Machine::push`](crate::Machine::push).
    #[inline]
    pub fn push(&mut self, target: impl Named) {
        self.request_named(target, Target::Push, VetoPolicy::Respect);
    }

    /// Asks to leave the state last pushed in this region, and to resume what it suspended.
    #[inline]
    pub fn pop(&mut self) {
        self.request(Target::Pop, VetoPolicy::Respect);
    }

    /// Asks for a switch to the [`previous`](Self::previous) state.
    #[inline]
    pub fn revert(&mut self) {
        #[cfg(feature = "testing")]
        self.get_queues().log_read(crate::runtime::Read::Previous);
        self.request(Target::Previous, VetoPolicy::Respect);
    }

    /// Queues an event, which the machine handles before the current call returns.
    #[inline]
    pub fn raise(&mut self, event: E) {
        let (queues, pending) = self.access.get_mut();
        pending.push_event(queues, InternalEvent::Raised(event));
    }

    /// Raises `event` once `delay` has passed, in order with the timers. It outlasts the state, unless
    /// it is [cancelled](Self::cancel). A delay of zero waits for the next tick.
    #[inline]
    pub fn raise_after(&mut self, delay: Duration, event: E) {
        self.postpone(event, Wait::Delay(delay));
    }

    /// Drops the delayed events for which `is_cancelled` returns `true`, and returns their count.
    #[inline]
    pub fn cancel(&mut self, mut is_cancelled: impl FnMut(&E) -> bool) -> usize {
        self.access.get_mut().0.cancel(&mut is_cancelled)
    }

    /// Fails this hook with `event` as the error, as returning `Err(event)` does.
    ///
    /// The event is offered to the edges. If none takes it, the call returns [`Error::HookFailed`]. In
    /// a state's first phase this also stops the entry: no state below it enters.
    #[inline]
    pub fn fail(&mut self, event: E) {
        let (queues, pending) = self.access.get_mut();
        pending.push_event(queues, InternalEvent::Failed(self.state, event));
    }

    /// The action of an edge that defers its event.
    #[doc(hidden)]
    #[inline]
    pub fn defer(&mut self, timeout: Option<Duration>) {
        if let Some(event) = self.take_event() {
            self.postpone(event, Wait::Defer { timeout });
        }
    }

    #[doc(hidden)]
    #[inline]
    pub fn report_unavailable_event(&mut self) {
        self.set_error(Error::EventUnavailable { state: self.state().clone() });
    }

    /// Fails if `result` is an error. Returns `true` if it is not.
    #[doc(hidden)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn accept_result(&mut self, result: impl HookResult<E>) -> bool {
        result.into_error().map(|event| self.fail(event)).is_none()
    }

    /// This step with a view of `data`. A behavior's step sees all data but the behavior's own.
    #[doc(hidden)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn with_data<'b>(&'b mut self, data: &'b mut dyn Slots) -> Step<'b, E> {
        let Self { state, configuration, dt, clone_event, is_event_taken, transition, .. } = *self;
        // Nothing is written, so that a hook that ignores its step leaves no trace of it.
        let event = if is_event_taken.is_some_and(Cell::get) {
            CurrentEvent::None
        } else {
            self.event.get_mut().reborrow()
        };
        let (queues, pending) = self.access.get_mut();
        Step {
            state,
            configuration,
            dt,
            event: Cell::new(event),
            data: Cell::new(DataAccess::Exclusive(data)),
            clone_event,
            is_event_taken,
            transition,
            access: Access::Write(queues, pending),
        }
    }

    #[inline]
    fn postpone(&mut self, event: E, wait: Wait) {
        let (queues, pending) = self.access.get_mut();
        pending.use_queues();
        queues.postpone(
            self.configuration.outline(),
            self.configuration.clock(),
            self.clone_event,
            event,
            wait,
        );
    }

    #[inline]
    fn set_error(&mut self, error: Error) {
        let (queues, pending) = self.access.get_mut();
        pending.fail(queues, error);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn request_named(
        &mut self,
        name: impl Named,
        target: impl FnOnce(StateId) -> Target,
        policy: VetoPolicy,
    ) {
        let (outline, source) = (self.configuration.outline(), self.state);
        let (queues, pending) = self.access.get_mut();
        match outline
            .find_by_key(name.hint())
            .or_else(|| resolve_name(outline, source, name.name(), name.hint(), queues))
        {
            Some(state) => self.request(target(state), policy),
            None => pending.use_queues(),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn request(&mut self, target: Target, policy: VetoPolicy) {
        let (queues, pending) = self.access.get_mut();
        pending.push_request(
            queues,
            Request { source: self.state, target, policy, is_eligible: false },
        );
    }

    #[inline]
    fn find_frame(&self, state: StateId) -> Option<Frame<'_>> {
        self.get_queues().view_stack(self.configuration.outline()).find_suspended(state)
    }

    #[inline]
    fn get_queues(&self) -> &dyn QueueAccess<E> {
        match &self.access {
            Access::Read(queues, _) => *queues,
            Access::Write(queues, _) => *queues,
        }
    }

    #[inline]
    fn get_name(&self, state: StateId) -> Option<&'a Name> {
        state.unless_root().map(|state| self.configuration.outline().name(state))
    }
}

/// Records an error for an unknown name. This is apart so that a hook that calls `Step::switch` stays
/// small enough to be inlined.
#[inline(never)]
fn resolve_name<E>(
    outline: &Outline,
    source: StateId,
    name: &str,
    hint: Hint,
    queues: &mut dyn QueueAccess<E>,
) -> Option<StateId> {
    let state = outline.find_by_name(source, name, hint);
    if state.is_none() {
        queues.set_error(outline.describe_unknown_state(name));
    }
    state
}

impl<E> Access<'_, E> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn get_mut(&mut self) -> (&mut dyn QueueAccess<E>, &mut Pending) {
        match self {
            Self::Write(queues, pending) => (*queues, pending),
            Self::Read(..) => unreachable!("a read-only step is only passed as `&Step`"),
        }
    }
}

impl<E: fmt::Debug> fmt::Debug for Step<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Step").field("state", self.state()))
            .field("dt", &self.dt)
            .field("event", &self.event())
            .field("source", &self.source())
            .field("target", &self.target())
            .finish_non_exhaustive()
    }
}

/// The step of a hook of `state` that cannot change the machine.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn create_guard_step<'a, S: Storage>(
    view: &View<'a, S>,
    state: StateId,
    transition: Option<&'a TransitionInfo<'a>>,
) -> Step<'a, EventIn<S>> {
    Step {
        state,
        configuration: view.configuration(),
        dt: view.call.dt,
        event: Cell::new(view.call.event.get().into()),
        data: Cell::new(DataAccess::Shared(view.data)),
        clone_event: None,
        is_event_taken: None,
        transition,
        access: Access::Read(view.queues, view.call.pending),
    }
}

/// Calls `hook` with the step of a phase hook or an action of `state`, and with the data of which it
/// must give that step a view through [`Step::with_data`].
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn with_hook_step<S: Storage, R>(
    runtime: &mut Runtime<'_, S>,
    state: StateId,
    transition: Option<&TransitionInfo<'_>>,
    hook: impl FnOnce(&mut Step<'_, EventIn<S>>, &mut S::Data) -> R,
) -> R {
    let Runtime { program, header, words, data, queues, call } = runtime;
    // A hook that is not inlined gets the address of a copy, so the runtime can stay in registers.
    let (mut pending, is_event_taken) = (call.pending, Cell::new(false));
    let mut step = Step {
        state,
        configuration: Configuration::new(
            program.outline(),
            header,
            (**words).as_ref(),
            call.clock,
        ),
        dt: call.dt,
        event: Cell::new(call.event.reborrow()),
        data: Cell::new(DataAccess::Shared(&())),
        clone_event: program.get_clone_event(),
        is_event_taken: Some(&is_event_taken),
        transition,
        access: Access::Write(*queues, &mut pending),
    };
    let result = hook(&mut step, data);
    call.pending = pending;
    if is_event_taken.get() {
        call.event = CurrentEvent::None;
    }
    result
}
