//! A machine with many timers finds the next in a heap, and one with few by a search. Both give one order.

use std::time::Duration;

use hfsm_core::{Machine, To};

use crate::agent::Agent;
use crate::blueprint::{Blueprint, Style};
use crate::cases::{Draw, for_seeds};
use crate::host::{CALLS, Order, View};
use crate::rules::Rule;

#[test]
fn timers_that_are_never_due_change_nothing() {
    for_seeds(150, &["advanced through many hooks"], |rng, reached| {
        let style = Style { timers: true, ..Style::random(rng) };
        let blueprint = Blueprint::with(rng.pick(&Rule::ALL), style, rng);
        let mut padded = blueprint.create_states();
        (0..64).for_each(|_| _ = padded.root().after_ticks(u32::MAX, To::STAY));
        let (cast, charts) = (blueprint.cast(), [blueprint.chart(), blueprint.build(&padded)]);
        let agent = Agent::new(&cast, rng);
        let mut runs = charts.map(|chart| (Machine::new(chart), agent.clone()));

        for call in 0..CALLS {
            let (order, mood) = (Order::random(&cast, runs[0].0.status(), rng), rng.u64(..));
            let span = rng.percent(20).then(|| Duration::from_millis(rng.u64(..200)));
            let [plain, padded] = runs.each_mut().map(|(machine, agent)| {
                agent.mood = mood;
                let advanced = span.map(|span| machine.advance(agent, span));
                reached.note("advanced through many hooks", agent.log.len() > 10);
                let reply = order.give(machine, agent);
                (advanced, reply, std::mem::take(&mut agent.log), View::of(machine))
            });
            assert_eq!(padded, plain, "call {call}: {span:?} and {order:?}");
        }
    });
}
