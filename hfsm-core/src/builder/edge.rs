//! Edges as the builder's user declares them.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ops::{Deref, DerefMut};
use core::panic::Location;
use core::time::Duration;

use super::State;
use super::hook::{Action, Delay, Query, label_of};
use crate::{Context, Effect, HookResult, Lifecycle, Name, Named, Step, Trigger};

/// Where an edge leads: a name, an array of names with one per region, or one of the forms below.
///
/// ```
/// # use hfsm_core::{Life, Own, States, To};
/// # let mut states = States::<Life, Own<(), char>>::new();
/// states.add("Play").on_event('q', "Quit").on_event('m', To::push("Menu"));
/// states.add("Menu").on_event('m', To::POP);
/// states.add("Quit");
/// # states.chart(hfsm_core::Statechart).unwrap();
/// ```
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct To {
    pub(crate) effect: Effect,
    pub(crate) targets: Vec<Name>,
}

impl To {
    /// Nowhere: only the edge's [`action`](EdgeOptions::action) runs, and no timer restarts.
    pub const STAY: Self = Self { effect: Effect::Switch, targets: Vec::new() };
    /// Out of the pushed state, and back to what it suspended.
    pub const POP: Self = Self { effect: Effect::Pop, targets: Vec::new() };
    /// To the previous state.
    pub const REVERT: Self = Self { effect: Effect::Revert, targets: Vec::new() };

    /// To `target`, suspending what a switch would exit.
    pub fn push(target: impl Named) -> Self {
        Self { effect: Effect::Push, targets: alloc::vec![Name::copied(target.name())] }
    }
}

impl<N: Named> From<N> for To {
    fn from(target: N) -> Self {
        Self::from_iter([target])
    }
}

impl<N: Named, const LEN: usize> From<[N; LEN]> for To {
    fn from(targets: [N; LEN]) -> Self {
        Self::from_iter(targets)
    }
}

impl<N: Named> FromIterator<N> for To {
    fn from_iter<I: IntoIterator<Item = N>>(targets: I) -> Self {
        let targets = targets.into_iter().map(|target| Name::copied(target.name())).collect();
        Self { effect: Effect::Switch, targets }
    }
}

pub(crate) struct Declared<L: Lifecycle, C: Context> {
    pub trigger: Trigger,
    /// The state of a `Trigger::Done`, which has no id yet. `None` stands for the source.
    pub awaits: Option<Name>,
    pub to: To,
    pub forced: bool,
    pub reenters: bool,
    pub guarded: bool,
    pub defers: bool,
    /// A nested builder has declared it on its root, so its targets are names of that sub-chart.
    pub is_inner: bool,
    /// It leads to the next step of a sequence.
    pub is_step: bool,
    /// It takes the event of a `wait_for`.
    pub is_latch: bool,
    pub cooldown: Option<Duration>,
    pub held_for: Option<Duration>,
    pub label: Name,
    /// Where the condition, the pattern or the delay was given. It is shown if the label is empty.
    pub location: Option<&'static Location<'static>>,
    /// The event's pattern, the condition and the guards.
    pub guards: Vec<Arc<dyn Query<L, C, bool>>>,
    pub actions: Vec<Arc<dyn Action<L, C>>>,
    pub delay: Option<Delay<C>>,
}

impl<L: Lifecycle, C: Context> Declared<L, C> {
    pub fn new(trigger: Trigger, to: To) -> Self {
        let (guards, actions, delay) = (Vec::new(), Vec::new(), None);
        Self {
            trigger,
            awaits: None,
            to,
            forced: false,
            reenters: false,
            guarded: false,
            defers: false,
            is_inner: false,
            is_step: false,
            is_latch: false,
            cooldown: None,
            held_for: None,
            label: "".into(),
            location: None,
            guards,
            actions,
            delay,
        }
    }
}

impl<L: Lifecycle, C: Context> Clone for Declared<L, C> {
    fn clone(&self) -> Self {
        Self {
            awaits: self.awaits.clone(),
            to: self.to.clone(),
            label: self.label.clone(),
            guards: self.guards.clone(),
            actions: self.actions.clone(),
            delay: self.delay.clone(),
            ..*self
        }
    }
}

/// The edge that was just added. Set its options, or go on with its state's methods.
///
/// ```
/// # use hfsm_core::{Life, Own, States, To};
/// # let mut states = States::<Life, Own<i32>>::new();
/// states.add("Alive")
///     .when(|hp, _| *hp <= 0, "Dead").force()
///     .on(Life::Update, |hp, _| *hp += 1);
/// ```
pub struct EdgeOptions<'a, L: Lifecycle, C: Context>(
    pub(super) &'a mut State<L, C>,
    pub(super) usize,
);

impl<L: Lifecycle, C: Context> EdgeOptions<'_, L, C> {
    /// Lets the edge fire only while `guard` holds. A timer that is held back stays due.
    pub fn guard<F>(mut self, guard: F) -> Self
    where
        F: Fn(&C::Of<'_>, &Step<'_, C::Event>) -> bool + Send + Sync + 'static,
    {
        let edge = self.edge();
        edge.guarded = true;
        if edge.label.is_empty() {
            edge.label = label_of::<F>();
        }
        edge.guards.push(Arc::new(guard));
        self
    }

    /// Runs `action` when the edge is taken: after the exits and before the entries.
    pub fn action<R: HookResult<C::Event>>(
        mut self,
        action: impl Fn(&mut C::Of<'_>, &mut Step<'_, C::Event>) -> R + Send + Sync + 'static,
    ) -> Self {
        self.edge().actions.push(Arc::new(action));
        self
    }

    /// Lets a `when` edge fire only once its condition and guards have held on every tick for `duration`.
    pub fn held_for(mut self, duration: Duration) -> Self {
        (self.edge().held_for, self.edge().guarded) = (Some(duration), true);
        self
    }

    /// Keeps the edge from firing for `duration` after it was taken, whichever states are active meanwhile.
    pub fn cooldown(mut self, duration: Duration) -> Self {
        (self.edge().cooldown, self.edge().guarded) = (Some(duration), true);
        self
    }

    /// Ignores vetoes.
    pub fn force(mut self) -> Self {
        self.edge().forced = true;
        self
    }

    /// Makes the edge SCXML's external transition: it leaves its source even if the target is inside
    /// or around it, and restarts a target that is active.
    pub fn reenter(mut self) -> Self {
        self.edge().reenters = true;
        self
    }

    /// Names the edge in traces and diagrams. The default is the name of its event or function, or the
    /// file and line of its closure.
    pub fn label(mut self, label: impl Into<Name>) -> Self {
        (self.edge().label, self.edge().location) = (label.into(), None);
        self
    }

    /// Names the edge after its hook `F`, or else after the caller's location.
    #[track_caller]
    pub(super) fn label_by_hook<F>(mut self) -> Self {
        (self.edge().label, self.edge().location) = (label_of::<F>(), Some(Location::caller()));
        self
    }

    pub(super) fn edge(&mut self) -> &mut Declared<L, C> {
        &mut self.0.edges[self.1]
    }
}

impl<L: Lifecycle, C: Context> Deref for EdgeOptions<'_, L, C> {
    type Target = State<L, C>;

    fn deref(&self) -> &State<L, C> {
        self.0
    }
}

impl<L: Lifecycle, C: Context> DerefMut for EdgeOptions<'_, L, C> {
    fn deref_mut(&mut self) -> &mut State<L, C> {
        self.0
    }
}
