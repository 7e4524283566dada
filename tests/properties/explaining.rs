//! An explainer does not change a run, and `explain` predicts what the engine then does.

use std::assert_matches;
use std::time::Duration;

use hfsm_core::{
    EdgeResult, Error, Explainer, Machine, Observer, Outline, Reason, Record, Status, Trigger,
};

use crate::agent::{Agent, Event};
use crate::blueprint::Blueprint;
use crate::cases::for_seeds;
use crate::host::{CALLS, Order, View};

#[derive(Clone, Default)]
struct ResultLog {
    results: Vec<(Reason, EdgeResult)>,
    has_failed: bool,
}

impl Observer for ResultLog {
    fn observe(&mut self, _: &Outline, record: Record<'_>) {
        match record {
            Record::Call(_) => *self = Self::default(),
            Record::Considered { reason, result } => self.results.push((reason, result)),
            Record::Failed(_) => self.has_failed = true,
            _ => {}
        }
    }
}

const RESULTS: &[&str] = &[
    "taken",
    "pattern_mismatch",
    "guard_false",
    "vetoed",
    "stay",
    "outranked",
    "hidden",
    "due_in",
    "due_in_ticks",
    "expired",
    "failed",
];

#[test]
fn an_explained_machine_runs_as_an_unobserved_one_and_as_explain_predicts() {
    for_seeds(400, RESULTS, |rng, reached| {
        let blueprint = Blueprint::random(rng);
        let (cast, mut unobserved) = (blueprint.cast(), Machine::new(blueprint.chart()));
        let mut explained =
            unobserved.clone().observed_by((Explainer::new(), ResultLog::default()));
        let mut agent = Agent::new(&cast, rng);
        for _ in 0..CALLS {
            agent.mood = rng.u64(..);
            agent.log.clear();
            let (event, mut copy) = (Event::random(rng), explained.clone());
            let prediction = explained.explain_event(&agent, event);
            // A first phase that is pending would run before the event, and can veto only then.
            if let Ok(prediction) = prediction
                && explained.status() == Status::Running
                && explained.next_timeout() != Some(Duration::ZERO)
                && copy.send(&mut agent.clone(), event).is_ok()
            {
                let observed = &copy.observer().1.results;
                assert_eq!(prediction.results(), &observed[..prediction.results().len()]);
            }
            if let (Ok(prediction), Ok(Some(_))) =
                (explained.explain(&agent), explained.check(&agent))
            {
                assert!(
                    prediction.results().iter().any(|&(_, result)| result == EdgeResult::Taken)
                );
            }

            let order = Order::random(&cast, explained.status(), rng);
            let mut twin = agent.clone();
            let reply = order.give(&mut explained, &mut agent);
            assert_eq!(reply, order.give(&mut unobserved, &mut twin));
            // How often an endless cascade is begun again within one tick depends on the path of its timers.
            if matches!(order, Order::Tick(_)) && reply.is_err() && agent.log != twin.log {
                assert_matches!(reply, Err(Error::Cascade { .. }));
                break;
            }
            assert_eq!((&agent.log, View::of(&explained)), (&twin.log, View::of(&unobserved)));
            let (log, outline) = (&explained.observer().1, explained.outline());
            for &(reason, result) in &log.results {
                reached.note(result.into(), true);
                let text = Record::Considered { reason, result }.explain(outline);
                assert!(result != EdgeResult::Failed || log.has_failed, "{order:?}: {text}");
                if let (Reason::Edge(edge), EdgeResult::GuardFalse) = (reason, result) {
                    let edge = outline.edge(edge);
                    assert!(edge.is_guarded() || edge.trigger() == Trigger::When, "{text}");
                }
            }
        }
    });
}
