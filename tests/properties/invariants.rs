//! What holds after every call, whatever the chart, the rule and the hooks do.

use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use hfsm_core::{Kind, Machine, Outcome, StateId, Status, Trace, Trigger};

use crate::agent::{Agent, Cast, Presence, number};
use crate::auditor::{Auditor, Stage, TOLERANCE};
use crate::blueprint::Blueprint;
use crate::cases::{Draw, Reached, for_seeds};
use crate::host::{CALLS, Order, Reply, Subject, View};

/// A clock tells ages apart up to somewhat more than a century.
pub fn capped(age: Duration) -> Duration {
    age.min(Duration::from_hours(100 * 365 * 24))
}

const SITUATIONS: &[&str] = &[
    "after",
    "after ticks",
    "all regions done",
    "always",
    "bad choice",
    "check hook",
    "computed delay",
    "deep history",
    "default action",
    "done",
    "edge pops",
    "endless cascade",
    "event",
    "event deferred",
    "event raised",
    "every",
    "exit while suspended",
    "finished",
    "full stack",
    "owed phase paid early",
    "parked request served",
    "push inside a suspended state",
    "regions suspended",
    "request dropped",
    "request served",
    "resumed",
    "several targets",
    "shallow history",
    "stretched phase",
    "three regions",
    "unhandled failure",
    "veto",
    "veto changed nothing",
    "when",
];

#[test]
fn random_charts_keep_the_invariants_after_every_call() {
    for_seeds(1000, SITUATIONS, |rng, reached| {
        let blueprint = Blueprint::random(rng);
        let mut run = Audited::new(Machine::new(blueprint.chart()), &blueprint.cast(), rng);
        run.drive(CALLS, rng);
        run.finish(reached);
    });
}

/// A machine whose hooks, observer and own reports are compared after each call.
pub struct Audited<D: Subject> {
    pub machine: Machine<D, (Story, Auditor)>,
    pub agent: Agent,
}

/// Prints the trace if the test fails.
pub struct Story(Option<Trace>);

impl hfsm_core::Observer for Story {
    fn observe(&mut self, chart: &hfsm_core::Outline, record: hfsm_core::Record<'_>) {
        self.0.iter_mut().for_each(|trace| trace.observe(chart, record));
    }
}

impl Drop for Story {
    fn drop(&mut self) {
        if let Some(trace) = self.0.as_ref().filter(|_| std::thread::panicking()) {
            println!("{trace}");
        }
    }
}

impl<D: Subject> Audited<D> {
    pub fn new(machine: Machine<D>, cast: &Arc<Cast>, rng: &mut Rng) -> Self {
        let story = Story(crate::cases::is_replay().then(Trace::new));

        Self {
            machine: machine.observed_by((story, Auditor::new(cast))),
            agent: Agent::new(cast, rng),
        }
    }

    pub fn auditor(&mut self) -> &mut Auditor {
        &mut self.machine.observer_mut().1
    }

    pub fn recast(&mut self, cast: Arc<Cast>) {
        self.auditor().rule = cast.rule;
        self.auditor().may_fail |= cast.fails;
        self.agent.cast = cast;
    }

    pub fn drive(&mut self, calls: usize, rng: &mut Rng) {
        for _ in 0..calls {
            if rng.percent(70) {
                self.agent.mood = rng.u64(..);
            }
            // Its guards fail the test if it asks a state that has not had its first phase.
            let _ = self.machine.check(&self.agent);
            // This is rare because it fires timers up to their limit.
            if self.machine.status() == Status::Running && rng.u32(..2000) == 0 {
                self.give(Order::Tick(Duration::MAX));
            }
            self.give(Order::random(&self.agent.cast, self.machine.status(), rng));
        }
    }

    /// Stops the machine, which must end every visit.
    pub fn finish(mut self, reached: &mut Reached) {
        self.give(Order::Stop);
        assert!(self.auditor().accounts.iter().all(|account| account.stage == Stage::Absent));
        reached.add(&self.auditor().reached);
    }

    fn give(&mut self, order: Order) {
        let before = View::of(&self.machine);
        self.agent.log.clear();
        let reply = order.give(&mut self.machine, &mut self.agent);
        if let (Order::Tick(_), Status::Running) = (order, before.status) {
            self.adopt_ages();
            self.expect_one_walk(&before);
        }
        if let Ok(Reply::Outcome(Outcome::Vetoed(_))) = reply {
            assert!(!matches!(order, Order::Force(_)), "a forced switch was vetoed");
            // With nothing owed and no `always` edge to follow, nothing at all may have happened.
            if before.status == Status::Running
                && !self.agent.cast.rule.enters_late()
                && !self.has_always_edges()
            {
                assert_eq!(self.agent.log, [], "the hooks of a vetoed switch");
                assert_eq!(View { parked: before.parked, ..View::of(&self.machine) }, before);
                self.auditor().reached.note("veto changed nothing", true);
            }
        }
        self.audit();
    }

    fn has_always_edges(&self) -> bool {
        let chart = self.machine.outline();
        chart.edges().any(|edge| chart.edge(edge).trigger() == Trigger::Always)
    }

    pub fn audit(&mut self) {
        let view = View::of(&self.machine);
        self.expect_agreement(&view);
        if view.status == Status::Running {
            self.expect_legal();
        }
        let leaves = self.machine.leaves().count();
        self.auditor().reached.note("three regions", leaves >= 3);
        self.auditor().reached.note("finished", view.status == Status::Finished);
    }

    /// No record tells when within a tick a timer fired, so the ages that depend on it are checked
    /// against their bounds and then taken from the machine. `frame_rate` checks their values.
    fn adopt_ages(&mut self) {
        let view = View::of(&self.machine);
        let auditor = self.auditor();
        for seen in view.active.iter().chain(&view.suspended) {
            let account = &mut auditor.accounts[seen.state];
            if let (true, Some(age)) =
                (auditor.has_fired_timer && account.slack > Duration::ZERO, seen.age)
            {
                let bound = account.age.saturating_add(account.slack).saturating_add(TOLERANCE);
                assert!(age <= bound, "the time in S{}", seen.state);
                (account.age, account.slack) = (age, Duration::ZERO);
            }
        }
    }

    /// A tick begins with one phase for each active state, and leaves no timer due without a reason.
    fn expect_one_walk(&self, before: &View) {
        let (chart, auditor) = (self.machine.outline(), &self.machine.observer().1);
        let walk = auditor.walk.trim_prefix(&[0]);
        let mut expected = Vec::from_iter(before.active.iter().map(|seen| seen.state));
        // A first phase that fails leaves out the states below it.
        if self.agent.cast.fails && self.agent.cast.rule.enters_late() {
            expected.retain(|state| walk.contains(state));
        }
        assert_eq!(walk, expected, "the tick's walk");

        for id in chart.edges().filter(|_| !auditor.eventful) {
            let (edge, account) = (chart.edge(id), auditor.account(chart, chart.edge(id).source()));
            let is_due = matches!(edge.trigger(), Trigger::After(delay) if delay <= account.age);
            assert!(
                !is_due
                    || edge.is_guarded()
                    || !account.is_active()
                    || account.migrated
                    || account.taken.contains(&id),
                "{edge:?} is overdue"
            );
        }
    }

    /// The machine, its observer and its hooks agree on who is there, since when and with what data.
    fn expect_agreement(&self, view: &View) {
        let accounts = &self.machine.observer().1.accounts;
        // A finished machine still reports the final state that it has exited.
        let active = if view.status == Status::Finished { &[][..] } else { &view.active };
        let mut reported = accounts.each_ref().map(|_| Presence::Absent);
        for (states, presence) in
            [(active, Presence::Active), (&view.suspended, Presence::Suspended)]
        {
            for seen in states {
                let (account, state) = (&accounts[seen.state], seen.state);
                assert_eq!(reported[state], Presence::Absent, "S{state} is there twice");
                reported[state] = presence;
                let error = capped(seen.age.unwrap()).abs_diff(capped(account.age));
                assert!(
                    error <= TOLERANCE,
                    "the time in S{state} is {:?}, not {:?}",
                    seen.age,
                    account.age
                );
                let phases =
                    if account.stage == Stage::Owed { 0 } else { self.agent.visits[state].phases };
                assert!(
                    seen.data.as_ref().is_none_or(|data| data.0 == phases),
                    "the data of S{state}"
                );
            }
        }
        for (state, account) in accounts.iter().enumerate() {
            let (observed, hooked) = match account.stage {
                Stage::Absent => (Presence::Absent, Presence::Absent),
                Stage::Owed if self.agent.cast.rule.enters_late() => {
                    (Presence::Active, Presence::Absent)
                }
                Stage::Active => (Presence::Active, Presence::Active),
                Stage::Suspended => (Presence::Suspended, Presence::Suspended),
                stage => panic!("S{state} is left {stage:?}"),
            };
            assert!(
                state == 0 || reported[state] == observed,
                "S{state} is {observed:?} in {view:?}"
            );
            if self.agent.cast.watched.contains(&state) {
                assert_eq!(
                    self.agent.visits[state].presence, hooked,
                    "S{state} as its hooks see it"
                );
            }
        }
    }

    /// An active state has all its regions active, or one child; an absent one has nothing inside.
    fn expect_legal(&self) {
        let (chart, auditor) = (self.machine.outline(), &self.machine.observer().1);
        for state in chart.states() {
            let (name, account) = (chart.name(state), auditor.account(chart, state));
            let children =
                || chart.children(state).filter(|&child| !chart.kind(child).is_history());
            let expected = match chart.kind(state) {
                _ if state != StateId::ROOT && !account.is_active() => 0,
                Kind::Parallel => children().count(),
                _ => children().count().min(1),
            };
            let active = children().filter(|&child| auditor.account(chart, child).is_active());
            assert_eq!(active.count(), expected, "the active children of {name}");
            if state != StateId::ROOT {
                assert_eq!(self.machine.is_in(name), account.is_active(), "`is_in` of {name}");
                let is_empty =
                    children().all(|child| auditor.account(chart, child).stage == Stage::Absent);
                assert!(
                    account.stage != Stage::Absent || is_empty,
                    "S{} has left a child behind",
                    number(name.as_str())
                );
            }
        }
    }
}
