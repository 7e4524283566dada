//! The seeded random charts of the main test suite, without `alloc`: no list of fixed capacity
//! overflows, and the hooks' own assertions on the order of phases hold.

#![expect(dead_code, reason = "the shared modules also serve other tests")]

#[path = "../../../tests/properties/agent.rs"]
mod agent;
#[path = "../../../tests/properties/cases.rs"]
mod cases;
#[path = "../../../tests/properties/host.rs"]
mod host;
#[path = "../../../tests/properties/rules.rs"]
mod rules;

use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use hfsm_core::{Chart, EnterUpdate, Error, Limits, Machine, Statechart};

use self::agent::{Agent, Cast, Cx, Event, Tally, log};
use self::cases::{Draw, Reached, for_seeds};
use self::host::{CALLS, Order, Subject};
use self::rules::Phase::{self, *};
use self::rules::{HandOver, Rule, Sluggish};

const LIMITS: Limits = Limits { cascade: 8, stack: 2 };

include!("../../../tests/properties/generated/charts.rs");

#[test]
fn every_visit_ends_after_random_calls_that_fill_the_queues_and_the_stack() {
    for_seeds(100, &["queue full", "stack full", "suspended"], |rng, reached| {
        seq_macro::seq!(N in 0..9 {
            run_calls(Machine::new(Chart~N::chart()), Rule::ALL[N % Rule::ALL.len()], rng, reached);
        });
    });
}

fn run_calls<D: Subject>(
    mut machine: Machine<D>,
    rule: Rule,
    rng: &mut Rng,
    reached: &mut Reached,
) {
    let states = Vec::from_iter(1..machine.outline().states().len());
    let (temper, fails) = (rng.pick(&[0, 5, 40]), rng.bool());
    let cast =
        Arc::new(Cast { rule, states, watched: Vec::new(), temper, postpones: false, fails });
    let mut agent = Agent::new(&cast, rng);
    for _ in 0..2 * CALLS {
        agent.mood = rng.u64(..);
        let reply = Order::random(&cast, machine.status(), rng).give(&mut machine, &mut agent);
        reached.note("queue full", matches!(reply, Err(Error::QueueFull { .. })));
        reached.note("stack full", matches!(reply, Err(Error::StackFull { .. })));
        reached.note("suspended", machine.suspended().next().is_some());
    }
    // Exit hooks may still overflow a queue, or fail.
    assert!(matches!(
        machine.stop(&mut agent),
        Ok(()) | Err(Error::QueueFull { .. } | Error::HookFailed { .. })
    ));
    assert!(agent.visits.iter().all(|visit| visit.presence == agent::Presence::Absent));
}
