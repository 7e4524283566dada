//! A lifecycle with every kind of phase, and rules that between them use all that a rule can say.

use hfsm_core::{EnterUpdate, Entry, LifeRule, Lifecycle, Order, Scope, Statechart, Switch};

#[derive(Lifecycle, Clone, Copy, PartialEq, Eq, Debug)]
pub enum Phase {
    #[life(enter)]
    Enter,
    #[life(update)]
    Update,
    #[life(exit)]
    Exit,
    #[life(suspend)]
    Suspend,
    #[life(resume)]
    Resume,
    Render,
    Leave,
    TakeOver,
    Wake,
    WindUp,
}

/// Extra phases on both sides of a switch of the whole chain.
pub struct HandOver;

impl LifeRule<Phase> for HandOver {
    const SWITCH: Switch<Phase> = Switch {
        scope: Scope::WholeChain,
        exit_order: Order::ChildFirst,
        before_exit: &[Phase::Leave],
        entry: Entry::AtOnce { then: &[Phase::TakeOver, Phase::Update] },
        on_stay: &[Phase::Update],
    };
}

/// A first phase of its own that comes late, and then one that is stretched over ticks.
pub struct Sluggish;

impl LifeRule<Phase> for Sluggish {
    const FIRST: Phase = Phase::Wake;
    const SWITCH: Switch<Phase> = Switch {
        exit_order: Order::ParentFirst,
        before_exit: &[Phase::Leave],
        entry: Entry::NextTick,
        ..Switch::STATECHART
    };

    fn advance(&self, phase: Phase, ticks_in_phase: u32) -> Phase {
        match (phase, ticks_in_phase) {
            (Phase::Wake, _) | (Phase::WindUp, ..3) => Phase::WindUp,
            _ => Phase::Update,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Rule {
    Statechart,
    EnterUpdate,
    HandOver,
    Sluggish,
}

impl Rule {
    pub const ALL: [Self; 4] =
        [Self::Statechart, Self::EnterUpdate, Self::HandOver, Self::Sluggish];

    pub fn first(self) -> Phase {
        if self == Self::Sluggish { Sluggish::FIRST } else { Phase::Enter }
    }

    pub fn switch(self) -> Switch<Phase> {
        match self {
            Self::Statechart => Statechart::SWITCH,
            Self::EnterUpdate => EnterUpdate::SWITCH,
            Self::HandOver => HandOver::SWITCH,
            Self::Sluggish => Sluggish::SWITCH,
        }
    }

    /// Whether a state can be active before it has had its first phase.
    pub fn enters_late(self) -> bool {
        matches!(self.switch().entry, Entry::NextTick)
    }
}
