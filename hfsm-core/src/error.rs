//! What can go wrong while a machine runs.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

#[cfg(feature = "alloc")]
use crate::name::Cycle;
use crate::name::{DidYouMean, Name};

/// Why a call on a machine failed.
///
/// The switch that failed changed nothing, and the rest of the call still ran. Except after
/// [`Poisoned`](Self::Poisoned), the machine is in a legal configuration and can go on.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The host or a hook named a state that the chart lacks.
    #[error("the chart has no state `{name}`{}", DidYouMean(suggestion))]
    UnknownState {
        /// The name that was given.
        name: Name,
        /// The closest name that the chart has.
        suggestion: Option<Name>,
    },
    /// A `choose` hook picked a state outside its own.
    #[error("the `choose` hook of `{state}` picked `{choice}`; pick a state inside `{state}`")]
    BadChoice {
        /// The state whose hook chose.
        state: Name,
        /// What it chose.
        choice: Name,
    },
    /// A variant of one derived chart was given to a machine of another.
    #[error("`{name}` is a variant of another chart's enum; use this chart's own, or a string")]
    ForeignState {
        /// The name of the variant.
        name: Name,
    },
    /// The host triggered a phase that belongs to switches.
    #[error("only a switch may deliver the phase `{phase}`; call `switch`, `start` or `stop`")]
    ReservedPhase {
        /// The name of the phase.
        phase: &'static str,
    },
    /// The rule gave the exit phase to a state that is not leaving.
    #[error("the rule gives the exit phase to a state that stays; only the engine delivers it")]
    RuleExits,
    /// There is no previous state to revert to.
    #[error("nothing to revert to: the machine has not switched yet")]
    NoPrevious,
    /// There is no pushed state to pop.
    #[error("nothing to pop: no state has been pushed here")]
    EmptyStack,
    /// A push would pass [`Limits::stack`](crate::Limits::stack).
    #[error(
        "cannot push `{target}`: {limit} states are pushed already; pop, or raise {STACK_SETTING}"
    )]
    StackFull {
        /// The state that was to be pushed.
        target: Name,
        /// The limit in force.
        limit: u32,
    },
    /// A push would enter a suspended state a second time.
    #[error("cannot push `{target}`: its ancestor `{ancestor}` is suspended; pop first, or switch")]
    InsideSuspended {
        /// The state that was to be pushed.
        target: Name,
        /// Its outermost suspended ancestor.
        ancestor: Name,
    },
    /// Requests, `always` edges or raised events kept each other going. What was queued is dropped.
    #[cfg_attr(
        feature = "alloc",
        error(
            "still not settled after {limit} steps: {}; add a guard, or raise `Limits::cascade`",
            Cycle(cycle)
        )
    )]
    #[cfg_attr(
        not(feature = "alloc"),
        error("still not settled after {limit} steps; add a guard, or raise `Limits::cascade`")
    )]
    Cascade {
        /// The limit in force.
        limit: u32,
        /// The states that took turns at the end.
        #[cfg(feature = "alloc")]
        cycle: Vec<Name>,
    },
    /// Without the `alloc` feature, a hook raised an event or made a request that did not fit its
    /// queue. What was queued before it is still handled.
    #[error("the queue of {queue} is full at {capacity}; raise `#[chart(capacity({queue} = ..))]`")]
    QueueFull {
        /// `events` or `requests`.
        queue: &'static str,
        /// How many items the queue holds.
        capacity: usize,
    },
    /// An event could not be deferred or delayed, and is dropped. Those that wait already are kept.
    #[error(
        "cannot hold more than {limit} {kind} events; raise `#[chart(capacity({kind} = ..))]` or `States::{kind}_capacity`"
    )]
    TooManyEvents {
        /// `deferred` or `delayed`.
        kind: &'static str,
        /// The limit in force.
        limit: usize,
    },
    /// A hook has failed, and no edge took its error, which [`Machine::take_failure`](crate::Machine::take_failure)
    /// returns. If it was entering a state, the machine has stopped.
    #[cfg_attr(
        feature = "alloc",
        error("a hook of `{state}` failed with `{message}`, which no edge handles")
    )]
    #[cfg_attr(
        not(feature = "alloc"),
        error("a hook of `{state}` failed with an event that no edge handles")
    )]
    HookFailed {
        /// The state of the hook.
        state: Name,
        /// The `Debug` text of the error.
        #[cfg(feature = "alloc")]
        message: alloc::boxed::Box<str>,
    },
    /// An event was to be taken or deferred that is only borrowed and cannot be cloned, or an action's
    /// pattern binds an event that another hook has taken.
    #[error(
        "`{state}` cannot have the event, which is borrowed or was taken; send it by value, take it in one hook only, and do not call `step.event()` before that in the same hook"
    )]
    EventUnavailable {
        /// The state of the hook or edge.
        state: Name,
    },
    /// A hook called [`Step::data_mut`](crate::Step::data_mut) after [`Step::data`](crate::Step::data).
    #[error(
        "a hook of `{state}` called `step.data_mut` after `step.data`; call only `data_mut` in it"
    )]
    DataBorrowed {
        /// The state of the hook.
        state: Name,
    },
    /// The machine holds a deferred or delayed event, or state data, that is not known to be `Clone`.
    #[error("cannot clone {}; make it `Clone`, and in a builder call `clone_events` or `cloned`", describe_held_value(state.as_ref()))]
    NotCloneable {
        /// The state whose data it is; `None` for an event.
        state: Option<Name>,
    },
    /// One tick spanned more timers than 10,000 times [`Limits::cascade`](crate::Limits::cascade).
    /// The repeats past that limit are skipped.
    #[error(
        "over {limit} timers fell due in one tick, the next in `{state}`; clamp `dt`, or raise `Limits::cascade`"
    )]
    Backlog {
        /// The state whose timer was next.
        state: Name,
        /// The limit in force.
        limit: u32,
    },
    /// The machine was asked to switch after it had stopped or finished.
    #[error("the machine has stopped; call `start` to run it again")]
    Stopped,
    /// The agent is no longer in the crowd.
    #[error("the handle is stale: its agent has been despawned or taken out")]
    StaleHandle,
    /// A hook panicked during an earlier call.
    #[error("poisoned: a hook panicked in an earlier call; replace the machine, or restore a copy")]
    Poisoned,
}

debug_as_display!(Error);

pub(crate) fn describe_held_value(state: Option<&Name>) -> impl core::fmt::Display {
    core::fmt::from_fn(move |f| match state {
        Some(state) => write!(f, "the data of `{state}`"),
        None => f.write_str("a deferred or delayed event"),
    })
}

const STACK_SETTING: &str = if cfg!(feature = "alloc") {
    "`Limits::stack`"
} else {
    "`#[chart(capacity(stack = ..))]` and `Limits::stack`"
};
