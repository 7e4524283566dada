//! A copy of a machine goes on exactly as the original does.

use std::sync::Arc;

use fastrand::Rng;
use hfsm_core::{Machine, Status};

use crate::agent::{Agent, Cast};
use crate::auditor::{Auditor, Stage};
use crate::blueprint::Blueprint;
use crate::cases::{Draw, Reached, for_seeds};
use crate::host::{CALLS, Order, Subject, View, wind_up};

pub const SITUATIONS: &[&str] = &[
    "copied when finished",
    "copied while owing a phase",
    "copied with a parked request",
    "copied with a stack",
    "copied with data",
    "after",
    "after ticks",
    "computed delay",
    "deep history",
    "every",
    "resumed",
    "stretched phase",
];

/// Runs an observed machine beside an unobserved twin that `renew` replaces before every call.
pub fn run_twins<D: Subject>(
    fresh: &Machine<D>,
    cast: &Arc<Cast>,
    rng: &mut Rng,
    reached: &mut Reached,
    mut renew: impl FnMut(&mut Machine<D>, &Agent),
) {
    let (mut original, mut twin) = (fresh.clone().observed_by(Auditor::new(cast)), fresh.clone());
    let mut agent = Agent::new(cast, rng);
    for dt in wind_up(rng) {
        for order in [Order::Stop, Order::Tick(dt)] {
            assert_eq!(order.give(&mut twin, &mut agent), order.give(&mut original, &mut agent));
        }
    }
    for call in 0..CALLS {
        if rng.percent(70) {
            agent.mood = rng.u64(..);
        }
        renew(&mut twin, &agent);
        let view = View::of(&original);
        assert_eq!(View::of(&twin), view, "before call {call}");
        let accounts = &original.observer().accounts;
        reached.note(
            "copied while owing a phase",
            accounts.iter().any(|account| account.stage == Stage::Owed),
        );
        reached.note("copied when finished", view.status == Status::Finished);
        reached.note("copied with a parked request", view.parked.is_some());
        reached.note("copied with a stack", !view.suspended.is_empty());
        reached.note("copied with data", view.active.iter().any(|seen| seen.data.is_some()));

        let order = Order::random(cast, view.status, rng);
        agent.log.clear();
        let mut double = agent.clone();
        let replies = (order.give(&mut twin, &mut double), order.give(&mut original, &mut agent));
        assert_eq!(double.log, agent.log, "the hooks of call {call}, {order:?}");
        assert_eq!(replies.0, replies.1, "call {call}, {order:?}");
    }
    reached.add(&original.observer().reached);
}

#[test]
fn a_clone_goes_on_as_the_original_does() {
    for_seeds(200, SITUATIONS, |rng, reached| {
        let blueprint = Blueprint::random(rng);
        let fresh = Machine::new(blueprint.chart());
        // It starts on another chart, and later holds an older moment of this run.
        let mut spare = Machine::new(Blueprint::random(rng).chart());
        let mut coin = rng.fork();
        run_twins(&fresh, &blueprint.cast(), rng, reached, |twin, _| {
            if coin.bool() {
                spare.clone_from(twin);
                std::mem::swap(twin, &mut spare);
            } else {
                *twin = twin.clone();
            }
        });
    });
}

#[test]
fn check_changes_nothing() {
    for_seeds(200, &["check named a state"], |rng, reached| {
        let blueprint = Blueprint::random(rng);
        let mut named = false;
        run_twins(
            &Machine::new(blueprint.chart()),
            &blueprint.cast(),
            rng,
            reached,
            |twin, agent| {
                let answer = twin.check(agent);
                assert_eq!(twin.check(agent), answer);
                named |= matches!(answer, Ok(Some(_)));
            },
        );
        reached.note("check named a state", named);
    });
}
