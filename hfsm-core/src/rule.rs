//! Rules: how phases advance, and which phases a switch delivers to whom.

use crate::lifecycle::Lifecycle;

/// Decides what ticks and switches do to the phases of a lifecycle.
///
/// A rule only describes; the engine runs the description. So whatever a rule says, a visit begins
/// with [`FIRST`](Self::FIRST), ends with one exit phase, and old states leave before new ones come.
///
/// ```
/// use hfsm_core::{LifeRule, Lifecycle, Switch};
///
/// #[derive(Lifecycle, Clone, Copy, PartialEq, Eq, Debug)]
/// enum Phase { #[life(enter)] Enter, WindUp, #[life(update)] Update, #[life(exit)] Exit }
///
/// /// Every state winds up for three ticks before it updates.
/// struct Heavy;
///
/// impl LifeRule<Phase> for Heavy {
///     const SWITCH: Switch<Phase> = Switch::STATECHART;
///
///     fn advance(&self, phase: Phase, ticks_in_phase: u32) -> Phase {
///         match (phase, ticks_in_phase) {
///             (Phase::Enter, _) | (Phase::WindUp, ..3) => Phase::WindUp,
///             _ => Phase::Update,
///         }
///     }
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a rule for the lifecycle `{L}`",
    note = "use `Statechart` or `EnterUpdate`, or implement `LifeRule<{L}>`"
)]
pub trait LifeRule<L: Lifecycle>: Send + Sync + 'static {
    /// The first phase of every visit.
    const FIRST: L = L::ENTER;

    /// The phases that a switch delivers, and to whom.
    const SWITCH: Switch<L>;

    /// Set this if every phase is followed by the update phase. [`advance`](Self::advance) is then
    /// never asked, and machines tick faster because they need not track phases.
    const STEADY: bool = false;

    /// The phase for a state's next tick, now that it has had `phase` `ticks_in_phase` times in a
    /// row. Returning the exit phase is an [`Error::RuleExits`](crate::Error::RuleExits).
    fn advance(&self, phase: L, ticks_in_phase: u32) -> L {
        let _ = (phase, ticks_in_phase);
        L::UPDATE
    }
}

/// The steps of a switch, in the order of the fields.
///
/// Each phase goes to all the states concerned before the next phase begins.
#[derive(Clone, Copy, Debug)]
pub struct Switch<L: 'static> {
    /// Which states leave.
    pub scope: Scope,
    /// The order in which they get each phase. Entering is always parent first.
    pub exit_order: Order,
    /// Phases that they get before their exit phase.
    pub before_exit: &'static [L],
    /// When the new states get their first phase.
    pub entry: Entry<L>,
    /// Phases for the active chain when the host's switch names a state that is already active.
    pub on_stay: &'static [L],
}

impl<L> Switch<L> {
    /// The switch of [`Statechart`], and a base for your own: `Switch { .., ..Switch::STATECHART }`.
    pub const STATECHART: Self = Self {
        scope: Scope::BelowCommonAncestor,
        exit_order: Order::ChildFirst,
        before_exit: &[],
        entry: Entry::AtOnce { then: &[] },
        on_stay: &[],
    };
}

/// Which states a switch leaves.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Scope {
    /// Only those that the old and the new chain do not share.
    BelowCommonAncestor,
    /// Shared parents too, up to and including the innermost region or pushed state. Never the root.
    WholeChain,
}

/// A direction along a chain of states.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Order {
    /// From the outermost state to the leaf.
    ParentFirst,
    /// From the leaf to the outermost state.
    ChildFirst,
}

/// When the states that a switch enters get their first phase.
#[derive(Clone, Copy, Debug)]
pub enum Entry<L: 'static> {
    /// Within the switch.
    AtOnce {
        /// More phases to deliver within the switch, after the first.
        then: &'static [L],
    },
    /// On the next tick, or earlier if something else touches the state.
    NextTick,
}

/// The rule of statecharts, and the one to pick for new work.
///
/// A switch exits child to parent below the common ancestor and at once enters parent to child.
/// Shared parents are untouched, and every tick is an update.
#[derive(Clone, Copy, Default, Debug)]
pub struct Statechart;

impl<L: Lifecycle> LifeRule<L> for Statechart {
    const SWITCH: Switch<L> = Switch::STATECHART;
    const STEADY: bool = true;
}

/// The rule under which entering takes a tick of its own.
///
/// A switch exits the whole old chain, parent first, and the new chain is entered on the next tick.
/// Shared parents really exit, so their timers and data restart.
#[derive(Clone, Copy, Default, Debug)]
pub struct EnterUpdate;

impl<L: Lifecycle> LifeRule<L> for EnterUpdate {
    const SWITCH: Switch<L> = Switch {
        scope: Scope::WholeChain,
        exit_order: Order::ParentFirst,
        entry: Entry::NextTick,
        ..Switch::STATECHART
    };
    const STEADY: bool = true;
}

/// A rule's constants as one value, so that a chart need not name the rule's type.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct RuleFacts<L: 'static> {
    pub first: L,
    pub(crate) switch: Switch<L>,
    pub(crate) steady: bool,
}

impl<L: Lifecycle> RuleFacts<L> {
    pub const fn of<R: LifeRule<L>>(_rule: &R) -> Self {
        Self { first: R::FIRST, switch: R::SWITCH, steady: R::STEADY }
    }

    /// The phases that follow the first within a switch.
    #[inline(always)]
    pub(crate) const fn follow_ups(&self) -> &'static [L] {
        match self.switch.entry {
            Entry::AtOnce { then } => then,
            Entry::NextTick => &[],
        }
    }

    /// Whether the rule would deliver the exit phase anywhere but at the end of a visit.
    #[inline]
    pub(crate) fn exits_early(&self) -> bool {
        // `opt-level = "s"` does not unroll a loop over the lists, so it would not fold to a constant.
        self.first == L::EXIT
            || self.follow_ups().contains(&L::EXIT)
            || self.switch.before_exit.contains(&L::EXIT)
            || self.switch.on_stay.contains(&L::EXIT)
    }

    /// Whether only a switch, a push or a pop may deliver `phase`.
    #[inline]
    pub(crate) fn reserves(&self, phase: L) -> bool {
        phase != L::UPDATE
            && ([L::ENTER, L::EXIT, self.first].contains(&phase)
                || [L::SUSPEND, L::RESUME].contains(&Some(phase))
                || self.follow_ups().contains(&phase)
                || self.switch.before_exit.contains(&phase))
    }
}
