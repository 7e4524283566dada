//! Saves that load.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::quest::{Quest, play, veteran};
use crate::rig::*;

/// `value` after a trip through JSON, through JSON with sorted keys, and through postcard.
pub fn travelled<T: Serialize + DeserializeOwned>(value: &T) -> [T; 3] {
    [
        serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap(),
        serde_json::from_value(serde_json::to_value(value).unwrap()).unwrap(),
        postcard::from_bytes(&postcard::to_vec(value).unwrap()).unwrap(),
    ]
}

fn future(machine: Machine<Quest>) -> (String, Vec<String>) {
    let mut machine = machine.observed_by(Trace::new());
    let output = play(|cx| (0..30).for_each(|_| machine.tick(cx, secs(1)).unwrap()));
    (machine.observer().to_string(), output)
}

#[test]
fn saved_six_seconds_into_ten_a_timer_fires_four_seconds_after_loading() {
    let mut states = list("Lit Gone");
    states.find("Lit").unwrap().after(secs(10), "Gone");
    let chart = states.chart(Statechart).unwrap();
    let mut machine = started(chart.clone());
    hooks(|log| machine.tick(log, secs(6)));
    for save in travelled(&machine.save().unwrap()) {
        let mut loaded = Machine::load(chart.clone(), &save).unwrap();
        assert_eq!(hooks(|log| loaded.tick(log, Duration::from_millis(3999))), "");
        assert_eq!(hooks(|log| loaded.tick(log, Duration::from_millis(1))), "-Lit +Gone");
    }
}

#[test]
fn a_derived_machine_goes_on_as_if_never_saved() {
    let machine = veteran();
    for save in travelled(&machine.save().unwrap()) {
        let loaded = Machine::load(Quest::chart(), &save).unwrap();
        assert_eq!(loaded.save(), Ok(save));
        assert_eq!(future(loaded), future(machine.clone()));
    }
}

#[test]
fn a_save_opens_after_states_were_added_and_reordered() {
    let mut machine = started(chart("P| P/H* P/R R/R1 R/R2 P/S S/S1 S/S2 Q"));
    hooks(|log| machine.switch(log, "S2").and(machine.switch(log, "Q")));
    let grown = chart("New Q P| P/S S/S2 S/S3 S/S1 P/H* P/R R/R2 R/R1");
    let mut loaded = Machine::load(grown, &machine.save().unwrap()).unwrap();
    assert_eq!(hooks(|log| loaded.switch(log, "H")), "-Q +P +S +S2 +R +R1");
}

#[test]
fn fresh_stopped_and_finished_machines_are_saved_as_such() {
    let (chart, mut machine) = (chart("A End."), Machine::new(chart("A End.")));
    let reload = |machine: &Machine<Plan>| Machine::load(chart.clone(), &machine.save().unwrap());
    assert_eq!(hooks(|log| reload(&machine).unwrap().start(log)), "+A");
    hooks(|log| machine.switch(log, "End").and(machine.tick(log, secs(2))));
    let finished = reload(&machine).unwrap();
    assert_eq!((finished.status(), finished.leaf()), (Status::Finished, Some("End".into())));
    assert_eq!(finished.time_in("End"), machine.time_in("End"));
    hooks(|log| machine.start(log).and(machine.stop(log)));
    assert_eq!(reload(&machine).unwrap().status(), Status::Stopped);
}

#[test]
fn built_data_is_saved_for_the_root_and_for_a_state_named_like_it() {
    #[derive(Clone)]
    struct Empty;
    impl Behavior<Phase, Logged> for Empty {}

    let mut states = list("Root Root/A B");
    states.root().saved_behavior(Count(10));
    states.find("Root").unwrap().saved_behavior(Count(20));
    states.find("A").unwrap().behavior(Empty);
    states.find("B").unwrap().behavior(Count(0));
    states.root().on_event(0, To::STAY).action(|log, step| {
        log.push(format!("{:?}", step.data::<Count>("Root")));
    });
    let mut machine = started(states.chart(Statechart).unwrap());
    hooks(|log| machine.tick(log, secs(1)));
    let save = machine.save().unwrap();
    let mut loaded = Machine::load(machine.chart().clone(), &save).unwrap();
    assert_eq!(hooks(|log| loaded.send(log, 0)), "Some(Count(21))");
    assert_eq!(loaded.save(), Ok(save));
}

#[test]
fn memory_for_saving_and_loading_grows_linearly() {
    let [small, large] = [200, 2000].map(|regions| {
        let mut states = list("P|");
        for region in 0..regions {
            let (name, leaf) = (format!("R{region:04}"), format!("L{region:04}"));
            states.add(name.clone()).parent("P").saved_behavior(Count(0));
            states.add(leaf.clone()).parent(name).after(secs(1), leaf);
        }
        let machine = started(states.chart(Statechart).unwrap());
        let measured = allocation_counter::measure(|| {
            Machine::load(machine.chart().clone(), &machine.save().unwrap()).unwrap();
        });
        measured.bytes_total
    });
    assert!(large < small * 15, "{small} bytes grew to {large}");
}
