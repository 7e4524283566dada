//! The properties on derived charts, whose walks are compiled once for each leaf.

use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use hfsm_core::{Chart, EnterUpdate, Machine, Statechart};

use crate::agent::{Agent, Cast, Cx, Event, Tally};
use crate::cases::{Draw, for_seeds};
use crate::crowds::run_crowd;
use crate::host::{CALLS, Subject};
use crate::invariants::Audited;
use crate::rules::{Phase, Rule, Sluggish};
use crate::wiring::LIMITS;

const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// One chain at a time, so that a crowd groups its agents. Those in `S6` and `S7` only wait.
macro_rules! chained {
    ($name:ident, $rule:ident) => {
        #[derive(Chart, Clone, Copy, PartialEq, Eq, Debug)]
        #[chart(life = Phase, context = Cx, rule = $rule, limits = LIMITS, save_events)]
        pub enum $name {
            #[state(behavior = Tally, save, when(|agent, step| agent.allows(step, 2, 8), S5, force))]
            #[state(on_event(Event(0), push(S8)))]
            S1,
            #[state(parent = S1, behavior = Tally, save, after(ms(30), S3, action = Agent::act))]
            #[state(when(|agent, step| agent.allows(step, 2, 15), S4))]
            S2,
            #[state(parent = S1, behavior = Tally, save, can_exit = |agent, step| agent.allows(step, 1, 50))]
            #[state(every(ms(10), Agent::repeat), on_event(Event(1), revert))]
            S3,
            #[state(parent = S1, behavior = Tally, save, check = Agent::suggest)]
            #[state(always(S2, guard = |agent, step| agent.allows(step, 2, 20)))]
            S4,
            #[state(on_event(Event(2), S9), after_ticks(7, S1, action = Agent::act))]
            S5,
            #[state(parent = S5, after_with(Agent::delay, S7, action = Agent::act))]
            S6,
            #[state(parent = S5, after(ms(20), S6), every(ms(7), Agent::repeat))]
            S7,
            #[state(after(ms(25), pop, action = Agent::act))]
            S8,
            #[state(parent = S1, kind = ShallowHistory)]
            S9,
        }
    };
}

chained!(Chained, Statechart);
chained!(Dragging, Sluggish);

/// Regions, with a history of them all and a way to be done.
#[derive(Chart, Clone, Copy, PartialEq, Eq, Debug)]
#[chart(life = Phase, context = Cx, rule = EnterUpdate, limits = LIMITS, save_events, behavior = Tally, save)]
pub enum Split {
    #[state(kind = Parallel, behavior = Tally, save, on_done(S8), on_event(Event(0), push(S8)))]
    S1,
    #[state(parent = S1, behavior = Tally, save, every(ms(10), Agent::repeat))]
    S2,
    #[state(parent = S2, behavior = Tally, save, after(ms(20), S4), on_event(Event(1), S3))]
    #[state(can_exit = |agent, step| agent.allows(step, 1, 50))]
    S3,
    #[state(parent = S2, kind = Final, behavior = Tally, save)]
    S4,
    #[state(parent = S1, choose = |agent, _| agent.choose(&[6, 7]))]
    S5,
    #[state(parent = S5, when(|agent, step| agent.allows(step, 2, 30), S7), on_event(Event(1), S8))]
    S6,
    #[state(parent = S5, kind = Final)]
    S7,
    #[state(after_ticks(2, S9), on_event(Event(2), [S4, S6], action = Agent::act))]
    S8,
    #[state(parent = S1, kind = DeepHistory)]
    S9,
}

fn cast(rule: Rule, watched: &[usize], rng: &mut Rng) -> Arc<Cast> {
    let (states, watched) = ((1..=9).collect(), watched.to_vec());
    Arc::new(Cast {
        rule,
        states,
        watched,
        temper: rng.pick(&[0, 2, 10]),
        postpones: rng.percent(30),
        fails: rng.percent(30),
    })
}

pub fn chained(rng: &mut Rng) -> (Machine<Chained>, Arc<Cast>) {
    (Machine::default(), cast(Rule::Statechart, &[1, 2, 3, 4], rng))
}

fn dragging(rng: &mut Rng) -> (Machine<Dragging>, Arc<Cast>) {
    (Machine::default(), cast(Rule::Sluggish, &[1, 2, 3, 4], rng))
}

pub fn split(rng: &mut Rng) -> (Machine<Split>, Arc<Cast>) {
    (Machine::default(), cast(Rule::EnterUpdate, &[0, 1, 2, 3, 4], rng))
}

fn audited<D: Subject>((machine, cast): (Machine<D>, Arc<Cast>), rng: &mut Rng) -> Audited<D> {
    let mut run = Audited::new(machine, &cast, rng);
    run.drive(CALLS, rng);
    run
}

#[test]
fn derived_charts_keep_the_invariants_after_every_call() {
    let situations =
        ["all regions done", "always", "deep history", "resumed", "shallow history", "veto"];
    for_seeds(60, &situations, |rng, reached| {
        audited(chained(rng), rng).finish(reached);
        audited(dragging(rng), rng).finish(reached);
        audited(split(rng), rng).finish(reached);
    });
}

#[test]
fn each_agent_of_a_derived_chart_does_in_a_crowd_what_it_does_alone() {
    for_seeds(3, &["many busy in one leaf", "woken by a timer"], |rng, reached| {
        let (fresh, cast) = chained(rng);
        run_crowd(&fresh, &cast, rng, reached);
        let (fresh, cast) = dragging(rng);
        run_crowd(&fresh, &cast, rng, reached);
        let (fresh, cast) = split(rng);
        run_crowd(&fresh, &cast, rng, reached);
    });
}
