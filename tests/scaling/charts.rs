//! The widest and the deepest chart.

use hfsm_core::*;

use crate::small_stack::run_on_small_stack;
use crate::{get_size, secs};

/// Takes a chart, all of whose `count` states are active at once, through what lies outside the engine.
fn save_move_and_draw(states: &States<Life>, count: usize) {
    let chart = states.chart(Statechart).unwrap();
    let mut m = Machine::new(chart.clone()).observed_by(Recorder::last(1));
    m.tick(&mut (), secs(1)).unwrap();
    let last = format!("S{count}");
    let diagram = Diagram::new(chart.outline());
    for text in [m.observer().html(chart.outline(), ""), diagram.dot()] {
        assert!(text.contains(&last));
    }
    assert!(diagram.mermaid().contains(&format!("of {count} states and their edges are left out")));
    assert_eq!(lint(chart.outline()), []);

    let mut crowd = Crowd::new(chart.clone());
    let id = crowd.insert(Machine::load(chart.clone(), &m.save().unwrap()).unwrap(), ()).unwrap();
    let mut crowd = Crowd::load(chart.clone(), &crowd.save().unwrap()).unwrap();
    crowd.tick(&(), secs(1)).unwrap();
    assert_eq!(crowd.migrate(&(), &chart), Ok(Vec::new()));
    let (mut m, ()) = crowd.take(id).unwrap();
    assert_eq!((m.active().count(), m.time_in(last)), (count, Some(secs(2))));

    let mut other = States::new();
    other.add("Elsewhere");
    let away = m.migrate(&mut (), &other.chart(Statechart).unwrap()).unwrap();
    let back = m.migrate(&mut (), &chart).unwrap();
    assert_eq!([away.lost.len(), back.entered.len()], [count; 2]);
}

#[test]
fn the_widest_chart_can_be_saved_moved_and_drawn() {
    run_on_small_stack(|| {
        let (mut states, count) = (States::new(), get_size(MAX_STATES));
        states.add("S1").kind(Kind::Parallel);
        (2..=count).for_each(|number| _ = states.add(format!("S{number}")).parent("S1"));
        save_move_and_draw(&states, count);
    });
}

#[test]
fn every_region_of_the_widest_chart_can_finish_in_one_tick() {
    let mut states = States::<Life>::new();
    states.add("All").kind(Kind::Parallel).on_done("Over");
    states.add("Over");
    for number in 0..get_size(MAX_STATES / 3 - 1) {
        let [region, busy, done] = ["R", "Busy", "Done"].map(|name| format!("{name}{number}"));
        states.add(&region).parent("All");
        states.add(busy).parent(&region).when(|_, _| true, &done);
        states.add(done).parent(region).kind(Kind::Final);
    }
    for chart in [states.chart(Statechart), states.chart(EnterUpdate)] {
        let mut m = Machine::new(chart.unwrap());
        m.tick(&mut (), secs(1)).unwrap();
        assert!(m.active().eq(["Over"]));
    }
}

#[test]
fn the_deepest_chart_can_be_saved_moved_and_drawn() {
    run_on_small_stack(|| {
        let mut states = States::new();
        states.add("S1");
        for number in 2..=MAX_DEPTH {
            states.add(format!("S{number}")).parent(format!("S{}", number - 1));
        }
        save_move_and_draw(&states, MAX_DEPTH);
    });
}
