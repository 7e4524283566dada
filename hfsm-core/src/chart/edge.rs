//! An edge's row in the tables.

use core::time::Duration;

use super::{Features, StateId, TransitionDomain};

/// An edge's position in its chart.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct EdgeId(pub(crate) u32);

impl EdgeId {
    /// The position as an index, below [`Outline::edges`](crate::Outline::edges)`.len()`.
    #[inline(always)]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// What makes an edge fire.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Trigger {
    /// A condition that is asked on every tick.
    When,
    /// A time in the state.
    After(Duration),
    /// A number of ticks in the state.
    AfterTicks(u32),
    /// A time in the state that a hook computes on entry.
    AfterComputed,
    /// Each time that a period has passed.
    Every(Duration),
    /// An event.
    Event,
    /// The notice that this state has reached its final child, in every region if it has them.
    /// For a final state, the notice that it is the one that its parent has reached.
    Done(StateId),
    /// Nothing: the edge is taken as soon as its guard allows.
    Always,
    /// The source is entered, or as history has nothing to restore, and no descendant was named.
    Default,
    /// The `check` hook or a request may name the target. Such an edge is only validated and drawn.
    Hook,
}

/// What an edge does with its targets.
#[derive(Clone, Copy, PartialEq, Eq, Debug, strum::Display)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Effect {
    /// Switches to them. With no target, only the action runs.
    Switch,
    /// Pushes the target.
    Push,
    /// Leaves the pushed state and resumes what it suspended.
    Pop,
    /// Switches to the previous state.
    Revert,
}

/// The groups in which a state's edges are stored, so that each walk reads only its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
    When,
    Every,
    After,
    Event,
    Done,
    Always,
    Default,
    Hook,
}

impl Class {
    pub(crate) const COUNT: usize = Self::Hook as usize + 1;
}

impl Trigger {
    pub(crate) const fn class(self) -> Class {
        match self {
            Self::When => Class::When,
            Self::Every(_) => Class::Every,
            Self::After(_) | Self::AfterTicks(_) | Self::AfterComputed => Class::After,
            Self::Event => Class::Event,
            Self::Done(_) => Class::Done,
            Self::Always => Class::Always,
            Self::Default => Class::Default,
            Self::Hook => Class::Hook,
        }
    }
}

/// One declared edge, as tools see it. Its targets and its label are in the [`Outline`](crate::Outline).
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub(crate) source: StateId,
    pub(crate) trigger: Trigger,
    pub(crate) effect: Effect,
    /// The start and end of the targets in their table. Each edge's are in document order.
    pub(crate) targets: (u32, u32),
    pub(crate) forced: bool,
    pub(crate) reenters: bool,
    pub(crate) guarded: bool,
    pub(crate) acts: bool,
    /// Its action defers the event.
    pub(crate) defers: bool,
    /// It leads to the next step of a sequence, so no rule makes it exit the sequence.
    pub(crate) is_step: bool,
    /// The position among the source's edges as declared, which errors and labels refer to.
    pub(crate) slot: u32,
    /// The first target; the root if there is none.
    pub(crate) target: StateId,
    /// The [declared domain](super::compute_declared_domain) for `target`.
    pub(crate) domain: Option<TransitionDomain>,
}

impl Edge {
    /// The flags are: forced, reenters, guarded, acts.
    #[doc(hidden)]
    pub const fn new(
        source: StateId,
        trigger: Trigger,
        effect: Effect,
        targets: (u32, u32),
        [forced, reenters, guarded, acts]: [bool; 4],
    ) -> Self {
        Self {
            source,
            trigger,
            effect,
            targets,
            forced,
            reenters,
            guarded,
            acts,
            defers: false,
            is_step: false,
            slot: 0,
            target: StateId::ROOT,
            domain: None,
        }
    }

    #[doc(hidden)]
    #[must_use]
    pub const fn with_deferral(self, defers: bool) -> Self {
        Self { defers, ..self }
    }

    #[doc(hidden)]
    #[must_use]
    pub const fn with_step(self, is_step: bool) -> Self {
        Self { is_step, ..self }
    }

    /// Whether it defers its event, to be offered again in other states.
    #[inline(always)]
    pub const fn is_deferral(&self) -> bool {
        self.defers
    }

    /// The state that declares the edge.
    pub fn source(&self) -> StateId {
        self.source
    }

    /// What makes it fire.
    pub fn trigger(&self) -> Trigger {
        self.trigger
    }

    /// What it does with its targets.
    pub fn effect(&self) -> Effect {
        self.effect
    }

    /// Whether it ignores vetoes.
    pub fn is_forced(&self) -> bool {
        self.forced
    }

    /// Whether it leaves its source even when the target is inside or around it.
    pub fn reenters(&self) -> bool {
        self.reenters
    }

    /// Whether a condition or guard can hold it back.
    pub fn is_guarded(&self) -> bool {
        self.guarded
    }

    /// Whether it changes no state.
    #[inline(always)]
    pub const fn only_acts(&self) -> bool {
        matches!(self.effect, Effect::Switch) && self.targets.0 == self.targets.1
    }

    #[inline]
    pub(crate) const fn has_several_targets(&self) -> bool {
        self.targets.1 - self.targets.0 > 1
    }

    /// The features that this edge adds to its source. Its domain must have been computed.
    pub(super) const fn compute_features(&self) -> Features {
        let trigger = match self.trigger {
            Trigger::When => {
                Features::CONDITIONS.or(Features::FORCED_CONDITIONS.only_if(self.forced))
            }
            Trigger::After(_) => Features::TIMEOUTS,
            Trigger::AfterTicks(_) => Features::TIMEOUTS.or(Features::TICK_TIMEOUTS),
            Trigger::AfterComputed => Features::TIMEOUTS.or(Features::COMPUTED_TIMEOUTS),
            Trigger::Every(_) => Features::INTERVALS,
            Trigger::Event => Features::EVENT_EDGES,
            Trigger::Done(_) => Features::DONE_EDGES,
            Trigger::Always => Features::ALWAYS_EDGES,
            Trigger::Default => {
                return Features::DEFAULT_ACTIONS.or(Features::ACTIONS).only_if(self.acts);
            }
            Trigger::Hook => return Features::NONE,
        };
        let effect = match self.effect {
            Effect::Switch if self.only_acts() => Features::TARGETLESS_EDGES,
            Effect::Switch => Features::DYNAMIC_DOMAINS.only_if(self.domain.is_none()),
            Effect::Push | Effect::Pop | Effect::Revert => Features::DYNAMIC_DOMAINS,
        };
        trigger.or(effect).or(Features::ACTIONS.only_if(self.acts))
    }
}

/// How long the step `repeat(count, interval, ..)` lasts: from its first run to its last. It is never
/// zero, because such a timeout would wait for the next tick while the interval went on.
#[doc(hidden)]
pub const fn compute_repeat_duration(count: u32, interval: Duration) -> Duration {
    if count > 1 { interval.saturating_mul(count - 1) } else { Duration::from_nanos(1) }
}

/// What caused a switch.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
#[non_exhaustive]
pub enum Reason {
    /// A declared edge.
    Edge(EdgeId),
    /// The `check` hook of this state.
    Check(StateId),
    /// A request from a hook of this state.
    Request(StateId),
    /// A parked request.
    Parked,
    /// The host.
    Host,
}
