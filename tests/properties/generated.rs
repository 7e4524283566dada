//! A derived chart behaves exactly like the same chart in built form, which no specialisation touches.
//!
//! The enums in `generated/charts.rs` are rendered from seeded blueprints. After a change to the
//! generator, run these tests once with `HFSM_REGENERATE=1`, and then again without it.

mod source;

use std::collections::BTreeMap;
use std::mem::take;
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use hfsm_core::{
    Built, Chart, Crowd, CrowdError, EnterUpdate, Machine, Named, Observer, Outline, Record,
    Statechart,
};

use self::source::{create_blueprint, render_charts};
use crate::agent::{Agent, Cast, Cx, Event, Tally, log, name, number};
use crate::cases::{Draw, Reached, for_seeds};
use crate::host::{CALLS, Order, Subject, View, random_dt, wind_up};
use crate::rules::Phase::{self, *};
use crate::rules::{HandOver, Sluggish};
use crate::wiring::LIMITS;

include!("generated/charts.rs");

const CROWD_SIZE: usize = 120;

/// Calls `$compare` with a fresh derived machine, its built counterpart and a cast, for each chart.
macro_rules! for_each_chart {
    ($compare:ident, $rng:ident, $reached:ident) => {
        const { assert!(source::CHART_COUNT == 9) };
        seq_macro::seq!(N in 0..9 {
            let (built, cast) = build_chart(N, $rng);
            $compare(Machine::new(Chart~N::chart()), Machine::new(built), &cast, $rng, $reached);
        });
    };
}

fn build_chart(index: usize, rng: &mut Rng) -> (Built<Phase, Cx>, Arc<Cast>) {
    let mut blueprint = create_blueprint(index);
    blueprint.style.temper = rng.pick(&[0, 0, 2, 10]);
    (blueprint.chart(), blueprint.cast())
}

#[test]
fn the_checked_in_charts_match_their_generator() {
    let expected = render_charts();
    if std::env::var_os("HFSM_REGENERATE").is_some() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/properties/generated/charts.rs");
        std::fs::write(path, &expected).expect("charts.rs is writable");
    } else {
        let is_current = include_str!("generated/charts.rs").lines().eq(expected.lines());
        assert!(is_current, "generated/charts.rs is stale; run with HFSM_REGENERATE=1");
    }
}

#[test]
fn the_generated_charts_use_every_feature() {
    let text = render_charts();
    let features = "Parallel|Final|ShallowHistory|DeepHistory|behavior|can_exit|choose|Agent::suggest|\
        then_some(Self::|switch(Self::|when(|after(|after_ticks(|after_with(|every(|always(|\
        on_done_of(|on_event(|push(|pop|revert|stay|, [S|force|reenter|guard|\
        Statechart|EnterUpdate|HandOver|Sluggish| S101,";
    let missing = Vec::from_iter(features.split('|').filter(|feature| !text.contains(feature)));
    assert!(missing.is_empty(), "no chart has {missing:?}; change `FIRST_SEED`");
    let mut default_edges = text.split("start(").skip(1).filter_map(|rest| rest.split_once(')'));
    assert!(default_edges.any(|(arguments, _)| arguments.contains("action")));
}

#[test]
fn an_unobserved_derived_machine_matches_the_built_one() {
    for_seeds(40, &["failed", "parked", "suspended"], |rng, reached| {
        for_each_chart!(compare_unobserved, rng, reached);
    });
}

#[test]
fn an_observed_derived_machine_matches_the_built_one() {
    for_seeds(20, &["failed", "parked", "suspended"], |rng, reached| {
        for_each_chart!(compare_observed, rng, reached);
    });
}

#[test]
fn a_derived_crowd_matches_lone_built_machines() {
    for_seeds(2, &["failed"], |rng, reached| {
        for_each_chart!(compare_crowd, rng, reached);
    });
}

/// Every record as text. Both forms give their states and edges the same ids.
#[derive(Default)]
struct RecordLog(Vec<String>);

impl Observer for RecordLog {
    fn observe(&mut self, _: &Outline, record: Record<'_>) {
        self.0.push(format!("{record:?}"));
    }
}

type BuiltMachine<O = ()> = Machine<Built<Phase, Cx>, O>;

fn compare_unobserved<D: Subject>(
    mut derived: Machine<D>,
    mut built: BuiltMachine,
    cast: &Arc<Cast>,
    rng: &mut Rng,
    reached: &mut Reached,
) {
    compare_calls(&mut derived, &mut built, cast, rng, reached);
}

fn compare_observed<D: Subject>(
    derived: Machine<D>,
    built: BuiltMachine,
    cast: &Arc<Cast>,
    rng: &mut Rng,
    reached: &mut Reached,
) {
    let mut derived = derived.observed_by(RecordLog::default());
    let mut built = built.observed_by(RecordLog::default());
    compare_calls(&mut derived, &mut built, cast, rng, reached);
    assert_eq!(derived.observer().0, built.observer().0, "{}", std::any::type_name::<D>());
}

fn compare_calls<D: Subject, O: Observer>(
    derived: &mut Machine<D, O>,
    built: &mut BuiltMachine<O>,
    cast: &Arc<Cast>,
    rng: &mut Rng,
    reached: &mut Reached,
) {
    let mut agent = Agent::new(cast, rng);
    let mut reference = agent.clone();
    let mut initial_ticks = wind_up(rng).flat_map(|dt| [Order::Stop, Order::Tick(dt)]);
    for call in 0..2 * CALLS {
        let order =
            initial_ticks.next().unwrap_or_else(|| Order::random(cast, built.status(), rng));
        let location = format!("{}, call {call}, {order:?}", std::any::type_name::<D>());
        agent.mood = rng.u64(..);
        reference.mood = agent.mood;

        let (reply, expected) =
            (order.give(derived, &mut agent), order.give(built, &mut reference));
        assert_eq!(take(&mut agent.log), take(&mut reference.log), "{location}");
        assert_eq!(reply, expected, "{location}");
        let view = View::of(built);
        assert_eq!(View::of(derived), view, "{location}");
        let next_state =
            derived.check(&agent).map(|next| next.map(|next| name(number(next.name()))));
        assert_eq!(next_state, built.check(&reference), "{location}");

        reached.note("failed", reply.is_err());
        reached.note("parked", view.parked.is_some());
        reached.note("suspended", !view.suspended.is_empty());
    }
}

fn compare_crowd<D: Subject>(
    derived: Machine<D>,
    built: BuiltMachine,
    cast: &Arc<Cast>,
    rng: &mut Rng,
    reached: &mut Reached,
) {
    let mut crowd = Crowd::<D>::new(derived.chart().clone());
    let mut references = BTreeMap::from_iter((0..CROWD_SIZE).map(|_| {
        let agent = Agent::new(cast, rng);
        (crowd.spawn(agent.clone()), (built.clone(), agent))
    }));
    for call in 0..CALLS {
        for (id, (machine, reference)) in &mut references {
            reference.mood = rng.u64(..);
            crowd.agent_mut(*id).expect("a member").mood = reference.mood;
            if rng.percent(10) {
                let order = Order::random(cast, machine.status(), rng);
                let reply = crowd.with(&(), *id, |machine, agent| order.give(machine, agent));
                assert_eq!(reply, order.give(machine, reference), "{order:?} for {id}");
            }
        }
        let (event, dt) = (Event::random(rng), random_dt(rng));
        let (order, result) = match rng.u8(..8) {
            0 => (Order::Trigger(Render), crowd.trigger(&(), Render, Duration::ZERO)),
            1 | 2 => (Order::Send(event), crowd.send_all(&(), event).map(drop)),
            _ => (Order::Tick(dt), crowd.tick(&(), dt)),
        };
        let mut failures = match result {
            Ok(()) => BTreeMap::new(),
            Err(CrowdError::Agents(failures)) => BTreeMap::from_iter(failures),
            Err(error) => panic!("{error}"),
        };
        reached.note("failed", !failures.is_empty());

        let location = format!("{}, call {call}, {order:?}", std::any::type_name::<D>());
        for (id, (machine, reference)) in &mut references {
            assert_eq!(
                failures.remove(id),
                order.give(machine, reference).err(),
                "{id}, {location}"
            );
            let log = take(&mut crowd.agent_mut(*id).expect("a member").log);
            assert_eq!(log, take(&mut reference.log), "{id}, {location}");
            if call % 8 == 7 {
                let copy = crowd.machine(*id).expect("a member");
                assert_eq!(View::of(&copy), View::of(machine), "{id}, {location}");
            }
        }
    }
}
