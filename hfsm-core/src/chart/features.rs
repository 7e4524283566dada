//! Which parts of the engine a state, a chain of states or a whole chart needs.

use crate::lifecycle::Lifecycle;
use crate::rule::{Entry, Order, RuleFacts, Scope};

/// A set of engine features. It is a constant for a derived chart, so code for the others is never
/// generated.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Features(u32);

impl Features {
    pub(crate) const NONE: Self = Self(0);
    #[cfg(feature = "alloc")]
    pub(crate) const ALL: Self = Self(u32::MAX);

    /// Set on every state that can be active, but not on a root without hooks or edges.
    pub(crate) const VISIT: Self = Self(1);
    /// A hook for any phase.
    pub(crate) const PHASE_HOOKS: Self = Self(1 << 1);
    /// A hook that may act on the update phase.
    pub(crate) const UPDATE_HOOKS: Self = Self(1 << 2);
    pub(crate) const CHECK_HOOKS: Self = Self(1 << 3);
    pub(crate) const VETO_HOOKS: Self = Self(1 << 4);
    pub(crate) const CHOOSE_HOOKS: Self = Self(1 << 5);
    /// A behavior that is not zero-sized.
    pub(crate) const DATA: Self = Self(1 << 6);
    /// `when` edges.
    pub(crate) const CONDITIONS: Self = Self(1 << 7);
    /// `every` edges.
    pub(crate) const INTERVALS: Self = Self(1 << 8);
    /// `after`, `after_ticks` and `after_with` edges.
    pub(crate) const TIMEOUTS: Self = Self(1 << 9);
    pub(crate) const TICK_TIMEOUTS: Self = Self(1 << 10);
    pub(crate) const COMPUTED_TIMEOUTS: Self = Self(1 << 11);
    pub(crate) const EVENT_EDGES: Self = Self(1 << 12);
    pub(crate) const DONE_EDGES: Self = Self(1 << 13);
    pub(crate) const ALWAYS_EDGES: Self = Self(1 << 14);
    /// A cooldown, a `held_for` or a `wait_for`. The root has it if any state has a cooldown.
    pub(crate) const COUNTDOWNS: Self = Self(1 << 15);
    /// Edges that only run their action.
    pub(crate) const TARGETLESS_EDGES: Self = Self(1 << 16);
    /// Edges whose domain depends on the configuration, which includes all that push, pop or revert.
    pub(crate) const DYNAMIC_DOMAINS: Self = Self(1 << 17);
    pub(crate) const ACTIONS: Self = Self(1 << 18);
    pub(crate) const DEFAULT_ACTIONS: Self = Self(1 << 19);
    /// The chart has more than one lane.
    pub(crate) const REGIONS: Self = Self(1 << 20);
    /// A parent of a history state.
    pub(crate) const HISTORY: Self = Self(1 << 21);
    /// A final child of the root.
    pub(crate) const TERMINAL: Self = Self(1 << 22);
    /// Room for at least one pushed state.
    pub(crate) const STACK: Self = Self(1 << 23);
    /// The rule is not `STEADY`.
    pub(crate) const VARYING_PHASES: Self = Self(1 << 24);
    /// The rule has `Entry::NextTick`.
    pub(crate) const DEFERRED_ENTRY: Self = Self(1 << 25);
    /// The rule has `Scope::WholeChain`.
    pub(crate) const WHOLE_CHAIN: Self = Self(1 << 26);
    /// The rule has `Order::ParentFirst`.
    pub(crate) const PARENT_FIRST_EXIT: Self = Self(1 << 27);
    /// The rule delivers phases before the exit phase or after the first phase.
    pub(crate) const EXTRA_PHASES: Self = Self(1 << 28);
    pub(crate) const FINAL: Self = Self(1 << 30);
    pub(crate) const FORCED_CONDITIONS: Self = Self(1 << 31);
    /// Set on every state, for a walk that skips none.
    pub(crate) const STATE: Self = Self(1 << 29);

    pub(crate) const HOOKS: Self = Self::PHASE_HOOKS
        .or(Self::CHECK_HOOKS)
        .or(Self::VETO_HOOKS)
        .or(Self::CHOOSE_HOOKS)
        .or(Self::DATA);
    pub(crate) const TIMERS: Self = Self::INTERVALS.or(Self::TIMEOUTS);
    /// What a tick asks for a transition, apart from requests.
    pub(crate) const TICK_SOURCES: Self = Self::CONDITIONS.or(Self::TIMERS).or(Self::CHECK_HOOKS);
    pub(crate) const MICROSTEP_EDGES: Self =
        Self::EVENT_EDGES.or(Self::DONE_EDGES).or(Self::ALWAYS_EDGES);
    /// What makes a machine act without an event, a tick or a request.
    pub(crate) const EVENTLESS: Self = Self::ALWAYS_EDGES.or(Self::TERMINAL);
    /// Two active states can be in different phases, so each visit stores its own.
    pub(crate) const STORED_PHASES: Self = Self::VARYING_PHASES.or(Self::DEFERRED_ENTRY);

    #[inline(always)]
    pub(crate) const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline(always)]
    pub(crate) const fn only_if(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }

    /// Returns `true` if the two sets have a feature in common.
    #[inline(always)]
    pub(crate) const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub(crate) const fn insert(&mut self, other: Self) {
        self.0 |= other.0;
    }

    pub(crate) const fn from_rule<L: Lifecycle>(rule: &RuleFacts<L>) -> Self {
        let switch = &rule.switch;
        let has_extra_phases = !switch.before_exit.is_empty() || !rule.follow_ups().is_empty();
        (Self::VARYING_PHASES.only_if(!rule.steady))
            .or(Self::DEFERRED_ENTRY.only_if(matches!(switch.entry, Entry::NextTick)))
            .or(Self::WHOLE_CHAIN.only_if(matches!(switch.scope, Scope::WholeChain)))
            .or(Self::PARENT_FIRST_EXIT.only_if(matches!(switch.exit_order, Order::ParentFirst)))
            .or(Self::EXTRA_PHASES.only_if(has_extra_phases))
    }
}
