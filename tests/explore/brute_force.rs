//! Exploration against a search that shares no code with it, on random charts under every rule.
//!
//! The reference merges two machines only if their saves are equal, so every age counts.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use fastrand::Rng;
use hfsm_core::{Comparator, Coverage, Error, ExploreError, Explorer, Machine, Name, Observer};

use crate::agent::Event;
use crate::cases::{Draw, for_seeds};
use crate::random_chart::{Chart, Counter, DT, GUARD_AGE, VALUE_COUNT, draw_chart};

#[derive(Clone, Copy, Debug)]
enum Input {
    Send(u8),
    Change,
    Tick,
    Wait,
}

/// The reference stops after the level at which it has this many exact situations.
const MAX_EXACT_COUNT: usize = 500;

fn apply<O: Observer>(
    input: Input,
    machine: &mut Machine<Chart, O>,
    value: &mut u8,
) -> Result<(), Error> {
    match input {
        Input::Send(number) => machine.send(value, Event(number)).map(drop),
        Input::Tick => machine.tick(value, DT),
        Input::Wait => machine.next_timeout().map_or(Ok(()), |dt| machine.tick(value, dt)),
        Input::Change => {
            *value = (*value + 1) % VALUE_COUNT;
            Ok(())
        }
    }
}

/// All that the host can see of a situation, except ages and the previous state.
fn observe<O: Observer>(machine: &Machine<Chart, O>, value: u8) -> String {
    let [active, suspended]: [Vec<Name>; 2] =
        [machine.active().collect(), machine.suspended().collect()];
    let is_running = machine.status() == hfsm_core::Status::Running;
    let names = active.iter().chain(&suspended).filter(|_| is_running);
    let data = Vec::from_iter(names.map(|name| machine.data::<Counter>(name)));
    let (status, parked, timeout) = (machine.status(), machine.parked(), machine.next_timeout());
    format!("{status} {active:?} {suspended:?} {data:?} {parked:?} {timeout:?} {value}")
}

/// What can be seen now and after each of `inputs`, which reveals history and whatever else hooks read.
fn observe_with_lookahead<O: Observer + Clone>(
    machine: &Machine<Chart, O>,
    value: u8,
    inputs: &[Input],
) -> String {
    let successors = inputs.iter().map(|&input| {
        let (mut machine, mut value) = (machine.clone(), value);
        _ = apply(input, &mut machine, &mut value);
        (Vec::from_iter(machine.leaves()), value)
    });
    format!("{} {:?}", observe(machine, value), Vec::from_iter(successors))
}

/// The save of `machine` without its clock.
fn save<O: Observer>(machine: &Machine<Chart, O>) -> Vec<u8> {
    let bytes = postcard::to_vec(&machine.save().unwrap()).unwrap();
    // The first five varints are the format, the checksum, the length and the two halves of the clock.
    bytes.split_inclusive(|&byte| byte < 0x80).skip(5).flatten().copied().collect()
}

#[derive(Default)]
struct Reference {
    /// What can be observed within `depth` inputs.
    observations: BTreeSet<String>,
    depth: u32,
    is_complete: bool,
    /// The fewest inputs that cause an error.
    error_depth: Option<u32>,
    coverage: Coverage,
}

fn search_exactly(chart: &Chart, inputs: &[Input]) -> Reference {
    let mut reference = Reference::default();
    let (mut machine, mut value) = (Machine::new(chart.clone()).observed_by(Coverage::new()), 0);
    let result = machine.start(&mut value);
    let (mut level, mut seen) = (vec![(machine, value, result)], HashSet::new());
    loop {
        for (machine, _, result) in &level {
            reference.coverage.merge(machine.observer());
            reference.error_depth =
                reference.error_depth.or(result.is_err().then_some(reference.depth));
        }
        level.retain(|(machine, value, _)| seen.insert((save(machine), *value)));
        (reference.observations).extend(
            level.iter().map(|(machine, value, _)| observe_with_lookahead(machine, *value, inputs)),
        );
        reference.is_complete = level.is_empty();
        if reference.is_complete || seen.len() > MAX_EXACT_COUNT || reference.depth == 40 {
            return reference;
        }
        reference.depth += 1;
        level = Vec::from_iter(level.iter().flat_map(|(machine, value, _)| {
            inputs.iter().map(|&input| {
                let (mut machine, mut value) = (machine.clone(), *value);
                let result = apply(input, &mut machine, &mut value);
                (machine, value, result)
            })
        }));
    }
}

fn draw_inputs(rng: &mut Rng) -> Vec<Input> {
    let all =
        [Input::Send(0), Input::Send(1), Input::Send(2), Input::Change, Input::Tick, Input::Wait];
    all.into_iter().filter(|_| rng.percent(80)).collect()
}

/// If `ignores_errors`, the search continues past the errors that most random charts have.
fn create_explorer(chart: &Chart, inputs: &[Input], ignores_errors: bool) -> Explorer<Chart> {
    let explorer = Explorer::new(chart.clone(), 0).data::<Counter>().max_age(GUARD_AGE);
    inputs.iter().fold(explorer, |explorer, &input| match input {
        _ if ignores_errors => explorer
            .call(format!("{input:?}"), move |machine, value| Ok(apply(input, machine, value))),
        Input::Send(number) => explorer.events([Event(number)]),
        Input::Change => explorer.change("change", |value| *value = (*value + 1) % VALUE_COUNT),
        Input::Tick => explorer.tick(DT),
        Input::Wait => explorer.wait_for_timer(),
    })
}

#[test]
fn reachable_set_equals_that_of_a_brute_force_search() {
    let expected_cases = ["both complete", "only exploration ends", "error", "over 100 situations"];
    for_seeds(150, &expected_cases, |rng, reached| {
        let (chart, inputs) = (draw_chart(rng), draw_inputs(rng));
        let reference = search_exactly(&chart, &inputs);

        let strict =
            create_explorer(&chart, &inputs, false).max_depth(reference.depth).explore_partially();
        let error_depth = match strict.get_error() {
            Some(ExploreError::Failed(counterexample)) => Some(counterexample.inputs.len() as u32),
            _ => None,
        };
        assert_eq!(error_depth.filter(|&depth| depth <= reference.depth), reference.error_depth);
        reached.note("error", error_depth.is_some());
        if error_depth == Some(0) {
            return;
        }

        let exploration = match error_depth {
            Some(_) => create_explorer(&chart, &inputs, true)
                .max_depth(reference.depth)
                .explore_partially(),
            None => strict,
        };
        let mut observations = BTreeSet::new();
        exploration.for_each_situation(|machine, value| {
            _ = observations.insert(observe_with_lookahead(machine, *value, &inputs))
        });
        assert_eq!(observations, reference.observations);

        let is_complete = exploration.get_error().is_none();
        assert!(is_complete || !reference.is_complete);
        if is_complete && (exploration.depth() as u32) < reference.depth {
            assert_eq!(exploration.find_missed(), reference.coverage.missed(chart.outline()));
        }
        reached.note("both complete", reference.is_complete);
        reached.note("only exploration ends", is_complete && !reference.is_complete);
        reached.note("over 100 situations", exploration.situation_count() > 100);
    });
}

#[test]
fn paths_reach_their_states_and_cover_every_edge_that_occurs() {
    for_seeds(150, &["several paths", "transient state"], |rng, reached| {
        let (chart, inputs) = (draw_chart(rng), draw_inputs(rng));
        let Ok(exploration) = create_explorer(&chart, &inputs, true).max_situations(2000).explore()
        else {
            return;
        };
        let run_path = |path: &hfsm_core::InputPath<Chart>| {
            let (mut machine, mut value) =
                (Machine::new(chart.clone()).observed_by(Coverage::new()), 0);
            machine.start(&mut value).unwrap();
            for step in &path.steps {
                let input =
                    inputs.iter().find(|input| format!("{input:?}") == step.input.to_string());
                _ = apply(*input.unwrap(), &mut machine, &mut value);
                assert_eq!(
                    (&Vec::from_iter(machine.active()), value),
                    (&step.active, step.context)
                );
            }
            machine
        };

        let (missed, paths) = (exploration.find_missed(), exploration.find_covering_paths());
        let mut coverage = Coverage::new();
        paths.iter().for_each(|path| coverage.merge(run_path(path).observer()));
        assert_eq!(coverage.missed(chart.outline()).edges, missed.edges);
        reached.note("several paths", paths.len() > 1);

        for (state, path) in exploration.find_paths_to_states() {
            let machine = run_path(&path);
            assert!(!machine.observer().missed(chart.outline()).states.contains(&state));
            reached.note("transient state", !machine.is_in(&state));
        }
    });
}

#[test]
fn running_machines_have_equal_hashes_if_and_only_if_their_saves_are_equal() {
    for_seeds(150, &["equal saves"], |rng, reached| {
        let (chart, inputs) =
            (draw_chart(rng), [Input::Send(0), Input::Send(1), Input::Tick, Input::Wait]);
        let comparator = Comparator::new().data::<Counter>();
        let (mut by_save, mut by_hash) = (BTreeMap::new(), BTreeMap::new());
        for _ in 0..40 {
            let (mut machine, mut value) = (Machine::new(chart.clone()), rng.u8(..VALUE_COUNT));
            (0..rng.u8(1..8)).for_each(|_| _ = apply(rng.pick(&inputs), &mut machine, &mut value));
            if machine.status() == hfsm_core::Status::Running {
                let (save, hash) =
                    (save(&machine), comparator.compute_hash(&machine, &()).unwrap());
                reached.note("equal saves", by_save.contains_key(&save));
                assert_eq!(*by_save.entry(save.clone()).or_insert(hash), hash);
                assert_eq!(*by_hash.entry(hash).or_insert(save.clone()), save);
            }
        }
    });
}
