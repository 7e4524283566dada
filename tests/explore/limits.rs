//! A search that is cut off says so.

use hfsm_core::{Built, ExploreError, Explorer, Life, Own, SearchLimit, Statechart, States};
use insta::assert_snapshot;

use crate::charts::{SECOND, create_explorer};

/// A counter from 0 to `last`, with one situation for each value.
fn create_counter(last: u32) -> Explorer<Built<Life, Own<u32>>> {
    let mut states = States::new();
    states.add("Count");
    Explorer::new(states.chart(Statechart).unwrap(), 0)
        .change("add", move |count| *count = last.min(*count + 1))
}

fn get_limit(explorer: Explorer<Built<Life, Own<u32>>>) -> Option<SearchLimit> {
    explorer.explore().err().map(|error| match error {
        ExploreError::CutOff { limit, .. } => limit,
        other => panic!("expected a cut-off, found {other}"),
    })
}

#[test]
fn search_that_just_fits_its_limits_is_complete() {
    assert_eq!(get_limit(create_counter(9).max_situations(10).max_depth(9)), None);
    assert_eq!(get_limit(create_counter(9).max_situations(9)), Some(SearchLimit::Situations(9)));
    assert_eq!(get_limit(create_counter(9).max_depth(8)), Some(SearchLimit::Depth(8)));
    assert_eq!(get_limit(create_counter(9).max_situations(0)), Some(SearchLimit::Situations(0)));
}

#[test]
fn unbounded_context_is_cut_off_by_default() {
    assert_snapshot!(create_counter(u32::MAX).explore().unwrap_err(), @r"
    the search was cut off by `max_situations(100000)` after 100000 situations, at depth 100000
    last situation: Count | 100000
    help: raise the limit, or bound what grows with `Explorer::abstracted`
    ");
}

#[test]
fn memory_limit_bounds_the_heap_within_a_factor_of_three() {
    let (bytes, mut limit) = (200_000, None);
    let usage = allocation_counter::measure(|| {
        limit = get_limit(create_counter(u32::MAX).max_memory(bytes))
    });
    assert_eq!(limit, Some(SearchLimit::Memory(bytes)));
    assert!((bytes..3 * bytes).contains(&(usage.bytes_max as usize)), "{usage:?}");
}

#[test]
fn partial_table_and_report_say_that_they_are_incomplete_and_invent_no_dead_end() {
    let explorer = create_counter(9).always_reachable("nine", |_, count| *count == 9);
    let exploration = explorer.max_depth(1).explore_partially();
    assert_snapshot!(format!("{exploration}{}", exploration.build_table()), @r"
    incomplete: the search was cut off by `max_depth(1)` after 2 situations, at depth 2
    situations: 2, transitions: 1, depth: 1
    incomplete: the search was cut off by `max_depth(1)` after 2 situations, at depth 2
    start -> Count | 0

    Count | 0
      add -> Count | 1
    ");
}

#[test]
fn cut_off_names_the_state_whose_age_is_read_and_max_age_bounds_it() {
    let explorer = create_explorer(|states| {
        states
            .add("Charge")
            .on_event("fire", "Shot")
            .guard(|_, step| step.time_in_state() >= 2 * SECOND);
        states.add("Shot");
    });
    let explorer = explorer.events(["fire"]).tick(SECOND).max_situations(50);
    let error = explorer.explore().unwrap_err().to_string();
    assert!(
        error.ends_with("the age of `Charge` is read, so it counts; bound it with `max_age`"),
        "{error}"
    );
    assert_eq!(explorer.max_age(2 * SECOND).explore().unwrap().situation_count(), 4);
}
