//! Thousands of regions or timers that act in one call.

use std::cell::Cell;
use std::sync::LazyLock;
use std::time::Duration;

use hfsm_core::*;

use crate::{get_size, secs};

static REGION_COUNT: LazyLock<usize> = LazyLock::new(|| get_size(15_000));

#[derive(Default)]
struct Log {
    /// The numbers of the regions or timers whose hooks have run.
    numbers: Vec<usize>,
    veto_call_count: Cell<usize>,
    is_locked: bool,
}

type List = States<Life, Own<Log, u8>>;
type Node = State<Life, Own<Log, u8>>;
type Subject = Machine<Built<Life, Own<Log, u8>>>;

/// Starts `All` with `count` regions, beside `Out`. The region `R7` holds `A7` and `B7`, and `wire` gets
/// these three with their number.
fn start_regions(count: usize, wire: impl Fn(usize, [&mut Node; 3])) -> Subject {
    let mut states = List::new();
    states.limits(Limits { stack: count as u32 + 1, ..Limits::DEFAULT });
    states.add("All").kind(Kind::Parallel).on_event(9, To::push("Out"));
    states.add("Out");
    for number in 0..count {
        let mut nodes = ["R", "A", "B"].map(|prefix| Node::new(format!("{prefix}{number}")));
        for (node, parent) in
            nodes.iter_mut().zip(["All", &format!("R{number}"), &format!("R{number}")])
        {
            node.parent(parent);
        }
        wire(number, nodes.each_mut());
        nodes.into_iter().for_each(|node| _ = states.insert(node));
    }
    let mut machine = Machine::new(states.chart(Statechart).unwrap());
    machine.start(&mut Log::default()).unwrap();
    machine
}

fn log_number(number: usize) -> impl Fn(&mut Log, &mut Step<u8>) + Send + Sync + 'static {
    move |log, _| log.numbers.push(number)
}

/// The numbers that `call` logs.
fn collect_numbers<T>(call: impl FnOnce(&mut Log) -> Result<T, Error>) -> Vec<usize> {
    let mut log = Log::default();
    call(&mut log).unwrap();
    log.numbers
}

#[track_caller]
fn assert_leaves(machine: &Subject, get_prefix: impl Fn(usize) -> &'static str) {
    let expected = (0..*REGION_COUNT).map(|number| format!("{}{number}", get_prefix(number)));
    assert!(machine.leaves().eq(expected));
}

#[test]
fn regions_push_and_pop_in_any_order() {
    let mut machine = start_regions(*REGION_COUNT, |number, [_, a, b]| {
        a.on_event(0, To::push(b.name())).action(log_number(number));
        b.on_event(1 + (number % 3) as u8, To::POP);
    });
    assert!(collect_numbers(|log| machine.send(log, 0)).into_iter().eq(0..*REGION_COUNT));
    machine.send(&mut Log::default(), 2).unwrap();
    assert_leaves(&machine, |number| ["B", "A", "B"][number % 3]);

    machine.send(&mut Log::default(), 0).unwrap();
    machine.send(&mut Log::default(), 1).unwrap();
    assert_leaves(&machine, |number| ["A", "B", "B"][number % 3]);
    // One event suspends the regions as it would exit them, the last one first.
    let get_pushes = |first| (first..*REGION_COUNT).step_by(3).rev();
    let oldest_first = get_pushes(2).chain(get_pushes(1));
    assert!(machine.clone().suspended().eq(oldest_first.map(|number| format!("A{number}"))));
}

#[test]
fn the_suspended_states_of_all_regions_exit_with_the_state_that_was_pushed_over_them() {
    let mut machine = start_regions(*REGION_COUNT, |number, [_, a, b]| {
        a.on(Life::Exit, log_number(2 * number)).on_event(0, To::push(b.name()));
        b.on(Life::Exit, log_number(2 * number + 1));
    });
    machine.send(&mut Log::default(), 0).unwrap();
    machine.send(&mut Log::default(), 9).unwrap();
    assert!(collect_numbers(|log| machine.stop(log)).into_iter().eq((0..*REGION_COUNT * 2).rev()));
}

#[test]
fn each_region_takes_its_own_done_event() {
    let mut machine = start_regions(*REGION_COUNT, |number, [region, a, b]| {
        a.on_event(0, b.kind(Kind::Final).name());
        region.on_done(a.name()).action(log_number(number));
    });
    assert!(collect_numbers(|log| machine.send(log, 0)).into_iter().eq(0..*REGION_COUNT));
    assert_leaves(&machine, |_| "A");
}

#[test]
fn each_region_is_served_its_first_request_and_then_that_of_the_state_it_enters() {
    let mut machine = start_regions(*REGION_COUNT, |number, [_, a, b]| {
        let (a_name, b_name) = (a.name().clone(), b.name().clone());
        a.on(Life::Update, move |_, step| {
            step.switch(&b_name);
            step.switch("Out");
        });
        b.on(Life::Enter, log_number(number)).on(Life::Exit, log_number(number));
        b.on(Life::Enter, move |_, step| step.switch(&a_name));
    });
    let expected = (0..*REGION_COUNT).chain(0..*REGION_COUNT);
    assert!(collect_numbers(|log| machine.tick(log, secs(1))).into_iter().eq(expected));
    assert_leaves(&machine, |_| "A");
}

/// A permutation of `0..REGION_COUNT`.
fn scramble(number: usize) -> usize {
    number * 7919 % *REGION_COUNT
}

fn get_delay(rank: usize) -> Duration {
    Duration::from_millis(rank as u64 + 1)
}

#[test]
fn the_timers_of_all_regions_and_of_the_states_they_enter_fire_in_deadline_order() {
    let lap = get_delay(*REGION_COUNT);
    let mut machine = start_regions(*REGION_COUNT, |number, [_, a, b]| {
        let rank = scramble(number);
        a.after(get_delay(rank), b.name()).action(log_number(rank));
        b.every(lap, log_number(rank));
    });
    let expected = (0..3).flat_map(|_| 0..*REGION_COUNT);
    assert!(collect_numbers(|log| machine.tick(log, 3 * lap)).into_iter().eq(expected));
}

#[test]
fn the_timers_of_one_state_fire_in_deadline_order() {
    let mut machine = start_regions(1, |_, [_, a, _]| {
        for rank in (0..*REGION_COUNT).map(scramble) {
            a.after(get_delay(rank), To::STAY).action(log_number(rank));
        }
    });
    assert!(collect_numbers(|log| machine.tick(log, secs(60))).into_iter().eq(0..*REGION_COUNT));
}

/// A hundred regions that try to leave, of which the first vetoes while the log `is_locked`.
fn start_leaving_regions(add_edges: impl Fn(usize, &mut Node)) -> Subject {
    start_regions(100, |number, [_, a, _]| {
        add_edges(
            number,
            a.can_exit(move |log, _| {
                log.veto_call_count.update(|count| count + 1);
                number > 0 || !log.is_locked
            }),
        );
    })
}

#[test]
fn regions_that_all_leave_ask_each_veto_hook_once_in_a_call() {
    for ticks in [false, true] {
        let mut machine = start_leaving_regions(|_, state| {
            state.on_event(0, "Out");
            state.when(|_, _| true, "Out");
        });
        for is_locked in [true, true, false] {
            let log = &mut Log { is_locked, ..Log::default() };
            if ticks {
                machine.tick(log, secs(1)).unwrap();
            } else {
                assert_eq!(machine.send(log, 0), Ok(!is_locked));
            }
            assert_eq!((log.veto_call_count.get(), machine.is_in("All")), (100, is_locked));
        }
    }
}

#[test]
fn veto_hooks_are_asked_again_after_another_hook_has_run() {
    let unlock = |log: &mut Log, _: &mut Step<u8>| log.is_locked = false;
    for uses_transition in [false, true] {
        let mut machine = start_leaving_regions(|number, state| {
            state.when(|_, _| true, "Out");
            if number == 50 && uses_transition {
                state.on(Life::Exit, unlock).when(|_, _| true, "B50").force();
            } else if number == 50 {
                state.when(|_, _| true, To::STAY).action(unlock);
            }
        });
        machine.tick(&mut Log { is_locked: true, ..Log::default() }, secs(1)).unwrap();
        assert!(machine.is_in("Out"));
    }
}
