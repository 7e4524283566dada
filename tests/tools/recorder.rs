//! What the recorder keeps, and what that costs. The page itself is tested in `tests/browser`.

use allocation_counter::measure;
use hfsm_core::{Explainer, Machine, Recorder};
use serde_json::{Value, json};

use crate::charts::{HOSTILE, SECOND, Sample, build, factory, hostile};
use crate::replay::enemy::{self, chart::Enemy};

fn data(machine: &Machine<Sample, Recorder>) -> Value {
    let page = machine.observer().html(machine.outline(), "A test");
    let (_, rest) = page.split_once("application/json\">").unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

fn lamp(recorder: Recorder, ticks: u32) -> Machine<Sample, Recorder> {
    let chart = build(|states| {
        states.add("Off").after_ticks(3, "On");
        states.add("On");
    });
    let mut lamp = Machine::new(chart).observed_by(recorder);
    (0..ticks).for_each(|_| lamp.tick(&mut false, SECOND).unwrap());
    lamp
}

#[test]
fn full_recorder_drops_old_steps_but_knows_where_they_led() {
    let mut lamp = lamp(Recorder::last(2), 5);
    for event in ["first", "second", "third"] {
        lamp.send(&mut false, event).unwrap();
    }
    let data = data(&lamp);
    assert_eq!(data["forgotten"], json!({ "steps": 6, "ticks": 5, "seconds": 5.0 }));
    assert_eq!([&data["states"][1]["before"], &data["states"][2]["before"]], ["absent", "active"]);
    assert_eq!(data["steps"], json!([0, 1]));
    assert_eq!(data["scenes"][0][1]["text"], "\"second\" ignored");
}

#[test]
fn recorder_of_no_steps_keeps_nothing() {
    let mut lamp = lamp(Recorder::last(0), 5);
    lamp.observer_mut().note("lost");
    assert_eq!((lamp.observer().steps(), &data(&lamp)["scenes"]), (0, &json!([])));
}

#[test]
fn identical_steps_are_written_once() {
    assert_eq!(data(&lamp(Recorder::new(), 6))["steps"], json!([0, 1, 2, 3, 3, 3]));
}

#[test]
fn clock_of_the_page_does_not_fall_behind_at_60_hz() {
    let mut lamp = lamp(Recorder::new(), 0);
    (0..6000).for_each(|_| lamp.tick(&mut false, SECOND / 60).unwrap());
    let micros: Vec<u128> = serde_json::from_value(data(&lamp)["micros"].take()).unwrap();
    assert_eq!(micros.iter().sum::<u128>(), (SECOND / 60 * 6000).as_micros());
}

#[test]
fn rollback_takes_the_recording_back() {
    let mut lamp = lamp(Recorder::last(4), 2);
    let saved = lamp.clone();
    (0..9).for_each(|_| drop(lamp.send(&mut false, "mispredicted")));
    assert_eq!(measure(|| lamp.clone_from(&saved)).count_total, 0);
    assert_eq!(data(&lamp), data(&self::lamp(Recorder::last(4), 2)));
}

#[test]
fn migration_drops_the_steps_of_the_old_chart() {
    let mut lamp = lamp(Recorder::new(), 5);
    let smaller = build(|states| {
        states.add("On");
    });
    lamp.migrate(&mut false, &smaller).unwrap();
    lamp.tick(&mut false, SECOND).unwrap();
    let update = json!({ "kind": "phase", "state": 1, "text": "Update" });
    assert_eq!(data(&lamp)["scenes"], json!([[{ "kind": "tick" }, update]]));
}

#[test]
fn hostile_names_survive_the_trip_through_the_page() {
    let data = data(&Machine::new(hostile()).observed_by(Recorder::new()));
    let parents = data["states"].as_array().unwrap().iter().filter(|state| state["parent"] == 0);
    assert_eq!(parents.map(|state| state["name"].clone()).collect::<Vec<_>>(), HOSTILE);
}

#[test]
fn full_recorder_does_not_allocate() {
    let mut machine = Machine::new(factory()).observed_by(Recorder::last(1000));
    let mut play = || {
        for tick in 0..5000 {
            machine.tick(&mut false, SECOND).unwrap();
            machine.observer_mut().note(tick % 10);
        }
    };
    play();
    assert_eq!(measure(play).count_total, 0);
}

/// The figures in docs/debugging.md come from here.
#[test]
fn enemy_takes_under_200_bytes_a_step() {
    for (recorder, steps) in [(Recorder::last(3600), 3600), (Recorder::new(), 100_000)] {
        let mut machine = Machine::new(Enemy::chart()).observed_by(recorder);
        let (mut body, mut world) = (enemy::Body::new(7), enemy::World { player_x: 0.0 });
        let heap = measure(|| {
            for _ in 0..100_000 {
                world.player_x = body.rng.f32() * 12.0;
                let cx = &mut hfsm_core::Actor { agent: &mut body, world: &world };
                machine.tick(cx, enemy::FRAME).unwrap();
            }
        });
        println!("{steps} steps: {} bytes", heap.bytes_current);
        assert_eq!(machine.observer().steps(), steps);
        assert!(heap.bytes_current < 200 * steps as i64);
    }
}

#[test]
fn retained_steps_keep_their_indices_texts_and_initial_states() {
    let mut lamp = lamp(Recorder::new(), 4);
    for event in ["first", "second", "third"] {
        lamp.send(&mut false, event).unwrap();
    }
    lamp.observer_mut().retain_steps(5..6);
    lamp.send(&mut false, "fourth").unwrap();
    let data = data(&lamp);
    assert_eq!(lamp.observer().step_range(), 5..7);
    assert_eq!(data["states"][2]["before"], "active");
    let calls = [&data["scenes"][0][0]["text"], &data["scenes"][1][0]["text"]];
    assert_eq!(calls, ["send \"second\"", "send \"fourth\""]);
}

#[test]
fn recording_carries_the_results_of_an_explainer() {
    let mut lamp = lamp(Recorder::new(), 0).observed_by((Explainer::new(), Recorder::last(1)));
    (0..2).for_each(|_| lamp.tick(&mut false, SECOND).unwrap());
    let data: Value = serde_json::from_str(&lamp.observer().1.json(lamp.outline(), "")).unwrap();
    assert_eq!(
        data["scenes"][0][2],
        json!({ "kind": "considered", "edge": 0, "result": "due_in_ticks", "text": "due in 1 tick" })
    );
}
