//! An observer that keeps its own books of every visit, and fails at the first record that breaks them.

use std::time::Duration;

use hfsm_core::{
    Call, EdgeId, Effect, Error, Kind, Lifecycle, Observer, Order, Outline, Reason, Record,
    StateId, Trigger,
};

use crate::agent::{Cast, NUMBERS, number};
use crate::cases::Reached;
use crate::rules::{Phase, Rule};

#[derive(Clone, Copy, PartialEq, Default, Debug)]
pub enum Stage {
    #[default]
    Absent,
    /// Entered, but without its first phase.
    Owed,
    Active,
    Suspended,
    /// Between its exit phase and the record of its exit.
    Leaving,
}

/// The most by which a timer may fire early.
pub const TOLERANCE: Duration = Duration::from_micros(10);

#[derive(Clone, Default, Debug)]
pub struct Account {
    pub stage: Stage,
    pub age: Duration,
    /// How much `age` may be off, if a timer has entered, suspended or resumed the state in this call.
    pub slack: Duration,
    /// The edges taken in this visit.
    pub taken: Vec<EdgeId>,
    /// The visit began in another chart, whose timers may have been different.
    pub migrated: bool,
    /// It was suspended below a failed entry, without a first phase.
    pub is_skipped: bool,
}

pub struct Auditor {
    pub rule: Rule,
    /// Hooks fail, so a state below a failed one may never get the first phase that it is owed.
    pub may_fail: bool,
    /// By the number of the state.
    pub accounts: [Account; NUMBERS],
    /// The states that got a phase in the latest call before it did anything else.
    pub walk: Vec<usize>,
    /// Whether that call has switched, or has tried to.
    pub eventful: bool,
    pub has_fired_timer: bool,
    dt: Duration,
    walking: bool,
    migrating: bool,
    pub reached: Reached,
}

impl Account {
    pub fn is_active(&self) -> bool {
        matches!(self.stage, Stage::Owed | Stage::Active)
    }
}

impl Auditor {
    pub fn new(cast: &Cast) -> Self {
        let (accounts, walk, reached) = Default::default();
        Self {
            rule: cast.rule,
            may_fail: cast.fails,
            accounts,
            walk,
            eventful: false,
            has_fired_timer: false,
            dt: Duration::ZERO,
            walking: false,
            migrating: false,
            reached,
        }
    }

    pub fn account(&self, chart: &Outline, state: StateId) -> &Account {
        &self.accounts[number(chart.name(state).as_str())]
    }

    fn advance(
        &mut self,
        chart: &Outline,
        state: StateId,
        from: &[Stage],
        to: Stage,
    ) -> &mut Account {
        let account = &mut self.accounts[number(chart.name(state).as_str())];
        assert!(
            from.contains(&account.stage),
            "{} became {to:?} while {:?}",
            chart.name(state),
            account.stage
        );
        account.stage = to;
        account
    }

    /// A state can only become active under an active parent that has room for it.
    fn expect_room(&self, chart: &Outline, state: StateId) {
        let Some(parent) = chart.parent(state) else { return };
        let is_active = |state| self.account(chart, state).is_active();
        let name = chart.name(state);
        assert!(!chart.kind(state).is_history(), "the history {name} became active");
        // A suspended state that gains a child in a migration enters it, and suspends it at once.
        let is_filled = self.migrating && self.account(chart, parent).stage == Stage::Suspended;
        assert!(
            parent == StateId::ROOT || is_active(parent) || is_filled,
            "{name} came without its parent"
        );
        assert!(
            chart.kind(parent) == Kind::Parallel || !chart.children(parent).any(is_active),
            "{name} came beside an active sibling"
        );
    }

    fn phase(&mut self, chart: &Outline, state: StateId, phase: Phase) {
        let (stage, name) = (self.account(chart, state).stage, chart.name(state));
        if self.walking {
            self.walk.push(number(name.as_str()));
        }
        match phase {
            _ if phase == self.rule.first() => {
                let parent = chart.parent(state).map(|parent| self.account(chart, parent).stage);
                assert_ne!(parent, Some(Stage::Owed), "{name} began before its parent");
                self.reached
                    .note("owed phase paid early", self.rule.enters_late() && !self.walking);
                self.advance(chart, state, &[Stage::Owed], Stage::Active);
            }
            Phase::Exit => {
                self.expect_exit_order(chart, state);
                self.reached.note("exit while suspended", stage == Stage::Suspended);
                self.advance(chart, state, &[Stage::Active, Stage::Suspended], Stage::Leaving);
            }
            Phase::Leave if stage == Stage::Suspended => {}
            _ => assert_eq!(stage, Stage::Active, "{name} got {phase:?}"),
        }
        self.reached.note("stretched phase", phase == Phase::WindUp);
    }

    fn expect_exit_order(&self, chart: &Outline, state: StateId) {
        let is_absent = |child| self.account(chart, child).stage == Stage::Absent;
        if self.rule.switch().exit_order == Order::ChildFirst {
            assert!(
                chart.children(state).all(is_absent),
                "{} exits before a child",
                chart.name(state)
            );
        }
    }

    fn took(&mut self, chart: &Outline, id: EdgeId) {
        let edge = chart.edge(id);
        let account = &mut self.accounts[number(chart.name(edge.source()).as_str())];
        if let Trigger::After(delay) = edge.trigger()
            && !account.migrated
        {
            assert!(
                delay.saturating_sub(account.age.saturating_add(account.slack)) <= TOLERANCE,
                "{edge:?} fired at {:?}",
                account.age
            );
            assert!(!account.taken.contains(&id), "{edge:?} fired twice in one visit");
        }
        account.taken.push(id);
        self.has_fired_timer |= matches!(
            edge.trigger(),
            Trigger::After(_) | Trigger::AfterComputed | Trigger::Every(_)
        );
        let situation = match edge.trigger() {
            Trigger::When => "when",
            Trigger::After(_) => "after",
            Trigger::AfterTicks(_) => "after ticks",
            Trigger::AfterComputed => "computed delay",
            Trigger::Every(_) => "every",
            Trigger::Event if edge.is_deferral() => "event deferred",
            Trigger::Event => "event",
            Trigger::Done(state) if chart.kind(state) == Kind::Parallel => "all regions done",
            Trigger::Done(_) => "done",
            Trigger::Always => "always",
            Trigger::Default | Trigger::Hook => "default action",
            trigger => panic!("the generator makes no {trigger:?} edge"),
        };
        self.reached.note(situation, true);
        self.reached.note("several targets", chart.targets(id).len() > 1);
        self.reached.note("edge pops", edge.effect() == Effect::Pop);
    }
}

impl Observer for Auditor {
    fn observe(&mut self, chart: &Outline, record: Record<'_>) {
        self.walking &= matches!(record, Record::Phase { .. });
        self.eventful |=
            matches!(record, Record::Switch { .. } | Record::Vetoed { .. } | Record::Failed(_));
        if let Record::Entered(state) | Record::Suspended(state) | Record::Resumed(state) = record {
            self.accounts[number(chart.name(state).as_str())].slack = self.dt;
        }
        match record {
            Record::Exited(state) if self.account(chart, state).is_skipped => {
                // A pop may have resumed it, still without a first phase.
                let account =
                    self.advance(chart, state, &[Stage::Suspended, Stage::Active], Stage::Absent);
                account.is_skipped = false;
            }
            Record::Exited(state) | Record::Suspended(state)
                if self.may_fail
                    && self.rule.enters_late()
                    && self.account(chart, state).stage == Stage::Owed =>
            {
                let is_suspended = matches!(record, Record::Suspended(_));
                let stage = if is_suspended { Stage::Suspended } else { Stage::Absent };
                self.advance(chart, state, &[Stage::Owed], stage).is_skipped = is_suspended;
            }
            Record::Call(call) => {
                self.walk.clear();
                (self.walking, self.eventful) = (true, false);
                self.migrating = matches!(call, Call::Migrate);
                if self.migrating {
                    self.accounts.iter_mut().for_each(|account| account.migrated = true);
                }
                for account in &mut self.accounts {
                    // An age that nobody has corrected becomes its upper bound.
                    let slack = std::mem::take(&mut account.slack);
                    if self.has_fired_timer {
                        account.age = account.age.saturating_add(slack);
                    }
                }
                (self.has_fired_timer, self.dt) = (false, Duration::ZERO);
                if let Call::Tick(dt) = call {
                    self.dt = dt;
                    let active = self.accounts.iter_mut().filter(|account| account.is_active());
                    active.for_each(|account| account.age = account.age.saturating_add(dt));
                }
            }
            Record::Phase { state, phase } => {
                let phase = Phase::ALL.iter().find(|known| known.name() == phase);
                self.phase(chart, state, *phase.expect("a phase of the lifecycle"));
            }
            Record::Entered(state) => {
                self.expect_room(chart, state);
                let account = self.advance(chart, state, &[Stage::Absent], Stage::Owed);
                (account.age, account.migrated) = (Duration::ZERO, false);
                account.taken.clear();
            }
            Record::Exited(state) => {
                self.advance(chart, state, &[Stage::Leaving], Stage::Absent);
            }
            Record::Suspended(state) => {
                self.reached.note("regions suspended", chart.kind(state) == Kind::Parallel);
                self.advance(chart, state, &[Stage::Active], Stage::Suspended);
            }
            Record::Resumed(state) => {
                self.expect_room(chart, state);
                self.reached.note("resumed", true);
                self.advance(chart, state, &[Stage::Suspended], Stage::Active);
            }
            Record::Switch { to, reason, .. } => {
                self.reached.note("shallow history", chart.kind(to) == Kind::ShallowHistory);
                self.reached.note("deep history", chart.kind(to) == Kind::DeepHistory);
                self.reached.note("request served", matches!(reason, Reason::Request(_)));
                self.reached.note("check hook", matches!(reason, Reason::Check(_)));
                self.reached.note("parked request served", reason == Reason::Parked);
            }
            Record::Took(edge) => self.took(chart, edge),
            Record::Vetoed { by, .. } => {
                assert_eq!(
                    self.account(chart, by).stage,
                    Stage::Active,
                    "{} vetoed",
                    chart.name(by)
                );
                self.reached.note("veto", true);
            }
            Record::Dropped { .. } => self.reached.note("request dropped", true),
            Record::Raised(_) => {
                // It may be the error of a first phase, which ends the tick's selection, or a delayed event.
                self.eventful |= self.may_fail;
                self.has_fired_timer = true;
                self.reached.note("event raised", true);
            }
            // It may be a deferred event whose timeout has passed.
            Record::Ignored(_) => self.has_fired_timer = true,
            Record::Failed(error) => {
                // A cascade that is cut short drops the delayed event at whose deadline it ran, and any
                // earlier error hides that of the cascade.
                self.has_fired_timer = true;
                // After a backlog, which takes a huge tick, a state that restarts itself keeps only its phase.
                for account in
                    self.accounts.iter_mut().filter(|_| self.dt > Duration::from_hours(1))
                {
                    account.slack = account.slack.saturating_add(std::mem::take(&mut account.age));
                }
                self.reached.note(situation_of(error), true);
            }
            _ => {}
        }
    }
}

fn situation_of(error: &Error) -> &'static str {
    match error {
        Error::BadChoice { .. } => "bad choice",
        Error::Cascade { .. } => "endless cascade",
        Error::Backlog { .. } => "backlog",
        Error::HookFailed { .. } => "unhandled failure",
        Error::TooManyEvents { .. } => "too many events",
        Error::StackFull { .. } => "full stack",
        Error::InsideSuspended { .. } => "push inside a suspended state",
        Error::EmptyStack | Error::NoPrevious | Error::Stopped => "nowhere to go",
        _ => panic!("no random run should meet this: {error}"),
    }
}
