//! One agent's place in a chart.

mod drive;
#[cfg(feature = "alloc")]
mod explain;
mod inspect;

#[cfg(feature = "alloc")]
pub use explain::Explanation;

use core::fmt;

use crate::chart::Features;
use crate::error::Error;
use crate::observer::Observer;
use crate::program::{Chart, Definition, Program};
use crate::runtime::{Clock, Header, Queues, QueuesIn, Slots};

/// One agent's place in a chart: its active states, their clocks, timers and data.
///
/// `D` is an enum with `#[derive(Chart)]`, or [`Built`](crate::Built). `O` is its [`Observer`]. A
/// machine owns nothing of the agent: each call is lent the context that the hooks work on.
///
/// ```
/// use core::time::Duration;
/// use hfsm_core::{Chart, Life, Machine, Own, Statechart};
///
/// #[derive(Chart, Clone, Copy, PartialEq, Debug)]
/// #[chart(life = Life, context = Own<u32>, rule = Statechart)]
/// enum Lamp {
///     #[state(after(Duration::from_secs(1), On))]
///     Off,
///     #[state(on(Life::Enter, |count, _| *count += 1))]
///     On,
/// }
///
/// let (mut lamp, mut count) = (Machine::new(Lamp::chart()), 0);
/// lamp.tick(&mut count, Duration::from_secs(1))?;
/// assert_eq!((lamp.leaf(), count), (Some(Lamp::On), 1));
/// # Ok::<(), hfsm_core::Error>(())
/// ```
pub struct Machine<D: Chart, O = ()> {
    pub(crate) chart: D::Definition,
    pub(crate) header: Header,
    pub(crate) clock: Clock,
    pub(crate) memory: <D::Program as Program>::Memory,
    pub(crate) queues: QueuesIn<D::Program>,
    pub(crate) observer: O,
}

/// What came of a switch that the host asked for.
///
/// ```
/// use hfsm_core::{Life, Machine, Outcome, Statechart, States};
///
/// let mut states = States::<Life>::new();
/// states.add("Stunned").can_exit(|_, _| false);
/// states.add("Run");
///
/// let mut hero = Machine::new(states.chart(Statechart)?);
/// assert_eq!(hero.switch(&mut (), "Run")?, Outcome::Vetoed("Stunned".into()));
/// assert_eq!(hero.force(&mut (), "Run")?, Outcome::Switched);
/// assert_eq!(hero.switch(&mut (), "Run")?, Outcome::Stayed);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Outcome<N> {
    /// The switch happened.
    Switched,
    /// The target was there already.
    Stayed,
    /// This state refused to be left.
    Vetoed(N),
}

impl<D: Chart> Machine<D> {
    /// A machine that has not started. No hook runs until its first call.
    ///
    /// With a derived chart this works in a `static` or a `const`.
    pub const fn new<T: Definition<Chart = D>>(chart: T) -> Self
    where
        D: Chart<Definition = T>,
    {
        Self {
            header: Header::FRESH,
            clock: Clock::START,
            memory: <D::Program as Program>::EMPTY_MEMORY,
            queues: Queues::EMPTY,
            observer: (),
            chart,
        }
    }
}

/// A derived chart needs no value, so its machines have a default.
impl<D: Chart<Definition: Default>, O: Observer + Default> Default for Machine<D, O> {
    fn default() -> Self {
        Machine::<D>::new(D::Definition::default()).observed_by(O::default())
    }
}

impl<D: Chart, O: Clone> Machine<D, O> {
    /// A copy of this machine. Fails where `clone` would panic: if it holds a deferred or delayed
    /// event, or state data, that cannot be cloned.
    pub fn try_clone(&self) -> Result<Self, Error> {
        if self.queues.postponed().is_some_and(|events| !events.can_clone()) {
            return Err(Error::NotCloneable { state: None });
        }
        if let Some((_, data)) = D::Program::view_memory(&self.memory)
            && let Some(state) = self.outline().states().find(|&state| {
                self.outline().node(state).has(Features::DATA) && !data.can_clone(state)
            })
        {
            return Err(Error::NotCloneable { state: Some(self.outline().name(state).clone()) });
        }
        Ok(self.clone())
    }
}

/// Panics where [`Machine::try_clone`] fails.
impl<D: Chart, O: Clone> Clone for Machine<D, O> {
    fn clone(&self) -> Self {
        Self {
            chart: self.chart.clone(),
            header: self.header,
            clock: self.clock,
            memory: self.memory.clone(),
            queues: self.queues.clone(),
            observer: self.observer.clone(),
        }
    }

    /// Reuses this machine's memory, so a rollback does not allocate.
    fn clone_from(&mut self, source: &Self) {
        self.copy_from(source);
        self.observer.clone_from(&source.observer);
    }
}

impl<D: Chart, O> Machine<D, O> {
    /// `clone_from` for everything but the observer.
    #[inline]
    pub(crate) fn copy_from<P>(&mut self, source: &Machine<D, P>) {
        self.chart.clone_from(&source.chart);
        (self.header, self.clock) = (source.header, source.clock);
        self.memory.clone_from(&source.memory);
        self.queues.clone_from(&source.queues);
    }
}

impl<D: Chart, O> fmt::Debug for Machine<D, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let active = fmt::from_fn(|f| f.debug_list().entries(self.active()).finish());
        f.debug_struct("Machine")
            .field("status", &self.status())
            .field("active", &active)
            .finish_non_exhaustive()
    }
}
