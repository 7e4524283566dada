//! Agents that are served in groups still run to completion.

use std::time::Duration;

use hfsm_core::{Chart, Crowd, Life, Own, Statechart};

const AGENT_COUNT: usize = 200;

#[derive(Debug)]
enum Event {
    Ask,
    Answer,
    Unknown,
}

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<bool, Event>, rule = Statechart)]
enum Gate {
    #[state(on(Life::Update, |_, _| {}), always(Open, guard = |is_unlocked, _| *is_unlocked))]
    Locked,
    #[state(on_event(Event::Ask, stay, action = |_, step| step.raise(Event::Answer)))]
    #[state(on_event(Event::Answer, Open))]
    Listening,
    Open,
}

/// Starts every agent in `state`, and only then unlocks it.
fn create_crowd(state: Gate) -> Crowd<Gate> {
    let mut crowd = Crowd::new(Gate::chart());
    (0..AGENT_COUNT).for_each(|_| _ = crowd.spawn(false));
    crowd.switch_all(&(), state).unwrap();
    crowd.iter_mut().for_each(|(_, is_unlocked)| *is_unlocked = true);
    crowd
}

#[test]
fn a_tick_without_a_switch_asks_the_always_guards() {
    let mut crowd = create_crowd(Gate::Locked);
    crowd.tick(&(), Duration::from_secs(1)).unwrap();
    assert_eq!(crowd.count(Gate::Open), AGENT_COUNT);
}

#[test]
fn an_event_to_all_is_followed_by_what_it_raises_and_by_the_always_guards() {
    for (state, event) in [(Gate::Listening, Event::Ask), (Gate::Locked, Event::Unknown)] {
        let mut crowd = create_crowd(state);
        crowd.send_all(&(), event).unwrap();
        assert_eq!(crowd.count(Gate::Open), AGENT_COUNT, "in {state:?}");
    }
}
