//! Postponed events, failures and owned data without a heap.

use std::time::Duration;

use hfsm_core::{Chart, Error, Life, Machine, Own, Statechart, Status};

#[derive(PartialEq, Debug)]
enum Event {
    Item(u8),
    Ready,
    BusFault,
}

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<Vec<u8>, Event>, rule = Statechart, capacity(deferred = 2, delayed = 1))]
enum Driver {
    #[state(on(Life::Enter, |_, step| step.raise_after(Duration::from_millis(5), Event::Ready)))]
    #[state(defer(Event::Item(_)), on_event(Event::Ready, Running))]
    Starting,
    #[state(data(u8, |log, _| if log.is_empty() { Ok(10) } else { Err(Event::BusFault) }))]
    #[state(on_event(Event::Item(item), stay, action = |log, step| log.push(item + step.data::<u8>(Self::Running).unwrap())))]
    Running,
}

#[test]
fn events_wait_within_the_stated_capacities() {
    let (mut driver, log) = (Machine::new(Driver::chart()), &mut Vec::new());
    let results = [1, 2, 3].map(|item| driver.send(log, Event::Item(item)));
    assert_eq!(
        results,
        [Ok(true), Ok(true), Err(Error::TooManyEvents { kind: "deferred", limit: 2 })]
    );
    driver.advance(log, Duration::from_millis(5)).unwrap();
    assert_eq!(*log, [11, 12]);
}

#[test]
fn a_failed_entry_without_an_edge_stops_the_machine() {
    let mut driver = Machine::new(Driver::chart());
    let result = driver.tick(&mut vec![0], Duration::from_millis(5));
    assert_eq!(result, Err(Error::HookFailed { state: "Running".into() }));
    assert_eq!((driver.status(), driver.take_failure()), (Status::Stopped, Some(Event::BusFault)));
}
