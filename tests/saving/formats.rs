//! The versions of the save format, and the serde formats and tools that carry it.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::quest::{Quest, party, play, update_checksum, veteran};
use crate::rig::*;
use crate::sample::{create_sample_chart, create_sample_crowd};

/// The type of the `game` fixtures.
#[derive(PartialEq, Debug, Serialize, Deserialize)]
struct SaveGame {
    level: String,
    machine: Save,
    crowd: CrowdSave,
    ids: Vec<AgentId>,
    samples: CrowdSave,
    lives: u32,
}

fn create_save_game() -> SaveGame {
    let (crowd, ids) = party();
    SaveGame {
        level: "cave".into(),
        machine: veteran().save().unwrap(),
        crowd: crowd.save().unwrap(),
        ids,
        samples: create_sample_crowd().save().unwrap(),
        lives: 7,
    }
}

/// Reads the JSON and the postcard fixture called `name`.
fn read_fixtures<T: DeserializeOwned>(name: &str) -> [T; 2] {
    let directory = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/saving/fixtures");
    let read_file = |extension| std::fs::read(format!("{directory}/{name}.{extension}")).unwrap();
    [
        serde_json::from_slice(&read_file("json")).unwrap(),
        postcard::from_bytes_exact(&read_file("postcard")).unwrap(),
    ]
}

fn trace_machine(machine: Machine<Quest>) -> (String, Vec<String>) {
    let mut machine = machine.observed_by(Trace::new());
    let output = play(|cx| (0..30).for_each(|_| machine.tick(cx, secs(1)).unwrap()));
    (machine.observer().to_string(), output)
}

fn assert_is_veteran(save: &Save) {
    assert_eq!(
        trace_machine(Machine::load(Quest::chart(), save).unwrap()),
        trace_machine(veteran())
    );
    play(|cx| assert_eq!(Machine::salvage(Quest::chart(), save, cx).unwrap().1.lost, []));
}

fn assert_is_party(save: &CrowdSave, ids: &[AgentId]) {
    let (mut loaded, reports) = Crowd::salvage(Quest::chart(), save, &()).unwrap();
    assert_eq!(reports, []);
    loaded.spawn(7);
    let agents = Vec::from_iter(ids.iter().map(|&id| loaded.agent(id).copied()));
    assert_eq!(agents, [Some(0), Some(1), None, Some(3)]);

    let [actual, expected] =
        [Crowd::load(Quest::chart(), save).unwrap(), party().0].map(|mut crowd| {
            (0..20).for_each(|_| crowd.tick(&(), secs(1)).unwrap());
            // The order between agents is only repeatable within one release.
            let mut output = Vec::from_iter(crowd.drain_output());
            output.sort();
            output
        });
    assert!(!expected.is_empty());
    assert_eq!(actual, expected);
}

#[test]
fn fixtures_of_every_version_load_alone() {
    for version in ["v1", "v2"] {
        read_fixtures(&format!("machine-{version}")).iter().for_each(assert_is_veteran);
        for save in read_fixtures(&format!("crowd-{version}")) {
            assert_is_party(&save, &party().1);
        }
    }
}

#[test]
fn fixtures_of_every_version_load_as_fields() {
    for game in ["game-v1", "game-v2"].into_iter().flat_map(read_fixtures::<SaveGame>) {
        assert_eq!((&*game.level, game.lives), ("cave", 7));
        assert_is_veteran(&game.machine);
        assert_is_party(&game.crowd, &game.ids);
        let samples = Crowd::load(create_sample_chart(), &game.samples).unwrap();
        assert_eq!(Vec::from_iter(&samples), Vec::from_iter(&create_sample_crowd()));
    }
}

#[test]
fn a_save_of_any_version_is_written_back_unchanged() {
    let fixtures: [(&str, &[u8]); 2] = [
        ("game-v1", include_bytes!("fixtures/game-v1.postcard")),
        ("game-v2", include_bytes!("fixtures/game-v2.postcard")),
    ];
    for (name, expected) in fixtures {
        for game in read_fixtures::<SaveGame>(name) {
            assert_eq!(postcard::to_vec(&game).unwrap(), expected);
        }
    }
}

#[test]
fn a_changed_number_in_format_1_is_damage() {
    let mut json: Value = serde_json::from_str(include_str!("fixtures/machine-v1.json")).unwrap();
    json["state"]["active"][0]["age"] = 5.into();
    let result = Machine::load(Quest::chart(), &serde_json::from_value(json).unwrap());
    std::assert_matches!(result, Err(LoadError::Damaged { .. }));
}

/// Passes `value` through JSON text in which every number has been an `f64`. JavaScript prints a whole
/// one as `3`, and other tools as `3.0`.
fn round_trip_through_f64<T: Serialize + DeserializeOwned>(value: &T) -> [T; 2] {
    fn convert_numbers(json: &mut Value, print: fn(f64) -> String) {
        match json {
            Value::Number(number) => *number = print(number.as_f64().unwrap()).parse().unwrap(),
            Value::Array(items) => items.iter_mut().for_each(|item| convert_numbers(item, print)),
            Value::Object(map) => map.values_mut().for_each(|item| convert_numbers(item, print)),
            _ => {}
        }
    }
    let printers: [fn(f64) -> String; 2] = [|x| format!("{x}"), |x| format!("{x:?}")];
    printers.map(|print| {
        let mut json = serde_json::to_value(value).unwrap();
        convert_numbers(&mut json, print);
        serde_json::from_str(&json.to_string()).unwrap()
    })
}

#[test]
fn a_save_survives_a_json_tool_that_reads_numbers_as_doubles() {
    let age = secs(105 * 24 * 3600) + Duration::from_nanos(1);
    assert_ne!(age.as_nanos() as f64 as u128, age.as_nanos());
    let mut states = list("A B");
    let state = states.find("A").unwrap();
    state.after(Duration::MAX, "B");
    state.after_with(|_, _| Duration::MAX, "B");
    state.every(Duration::MAX, |_, _| {});
    state.after_ticks(u32::MAX, "B");
    state.after(age + secs(60), "B");
    let chart = states.chart(Heavy).unwrap();
    let (mut machine, mut crowd) = (started(chart.clone()), Crowd::new(chart.clone()));
    hooks(|log| machine.tick(log, age));
    let id = crowd.insert(machine.clone(), Log::new()).unwrap();

    let saves = (machine.save().unwrap(), crowd.save().unwrap(), id);
    for copy in round_trip_through_f64(&saves) {
        assert_eq!(copy, saves);
        assert_eq!(Machine::load(chart.clone(), &copy.0).unwrap().time_in("A"), Some(age));
        let mut loaded = Crowd::load(chart.clone(), &copy.1).unwrap();
        loaded.tick(&(), secs(60)).unwrap();
        assert!(loaded.is_in(copy.2, "B"));
    }
}

#[test]
fn a_save_round_trips_through_ron_and_through_a_flattened_struct() {
    #[derive(Serialize, Deserialize)]
    struct Flattened {
        #[serde(flatten)]
        game: SaveGame,
    }
    let game = create_save_game();
    assert_eq!(ron::from_str::<SaveGame>(&ron::to_string(&game).unwrap()).unwrap(), game);
    let text = serde_json::to_string(&Flattened { game: create_save_game() }).unwrap();
    assert_eq!(serde_json::from_str::<Flattened>(&text).unwrap().game, game);
}

#[test]
fn a_newer_save_is_skipped_inside_a_binary_save_game() {
    fn read_as_version_3<T: Serialize + DeserializeOwned>(save: T) -> (T, u32) {
        let mut bytes = postcard::to_vec(&(save, 7u32)).unwrap();
        assert_eq!(std::mem::replace(&mut bytes[0], 3), 2, "the version comes first");
        postcard::from_bytes_exact(&bytes).unwrap()
    }
    let expected = (Some(LoadError::Newer { format: 3, supported: 2 }), 7);
    let (save, next_field) = read_as_version_3(veteran().save().unwrap());
    assert_eq!((Machine::load(Quest::chart(), &save).err(), next_field), expected);
    let (save, next_field) = read_as_version_3(party().0.save().unwrap());
    assert_eq!((Crowd::load(Quest::chart(), &save).err(), next_field), expected);
}

#[test]
fn an_unknown_extension_is_reported_and_the_rest_can_be_salvaged() {
    for owner in ["schema", "machine"] {
        let mut json = serde_json::to_value(veteran().save().unwrap()).unwrap();
        json["payload"][owner]["extensions"] = json!([{ "name": "events", "data": "AQID" }]);
        let save: Save = serde_json::from_value(json).unwrap();
        let error = Machine::load(Quest::chart(), &save).err();
        let save = update_checksum(save, error);

        let lost = vec![Loss::Extension("events".into())];
        assert_eq!(
            Machine::load(Quest::chart(), &save).err(),
            Some(LoadError::Misfit(lost.clone()))
        );
        play(|cx| {
            let (machine, migration) = Machine::salvage(Quest::chart(), &save, cx).unwrap();
            assert_eq!((migration.lost, machine.save()), (lost, veteran().save()));
        });
    }
}

#[test]
fn the_save_of_a_machine_is_not_the_save_of_a_crowd() {
    let bytes = postcard::to_vec(&(veteran().save().unwrap(), party().0.save().unwrap())).unwrap();
    let (crowd, machine): (CrowdSave, Save) = postcard::from_bytes(&bytes).unwrap();
    assert_eq!(Crowd::load(Quest::chart(), &crowd).err(), Some(LoadError::NotASave));
    assert_eq!(Machine::load(Quest::chart(), &machine).err(), Some(LoadError::NotASave));
}

/// Machines that are fresh, halfway through a counted phase, finished and stopped.
fn create_machine_in_each_status() -> [Machine<Plan>; 4] {
    let mut machines = [(); 4].map(|()| Machine::new(list("A End.").chart(Heavy).unwrap()));
    let [_, winding_up, finished, stopped] = &mut machines;
    hooks(|log| winding_up.tick(log, secs(1)).and(winding_up.tick(log, secs(1))));
    hooks(|log| finished.switch(log, "End"));
    hooks(|log| stopped.start(log).and(stopped.stop(log)));
    machines
}

#[test]
fn every_status_and_a_counted_phase_load_from_format_1() {
    let describe = |mut machine: Machine<Plan>| {
        let (status, leaf) = (machine.status(), machine.leaf());
        let mut log = Log::new();
        let results = [(); 4].map(|()| machine.tick(&mut log, secs(1)));
        (status, leaf, results, log)
    };
    for saves in read_fixtures::<[Save; 4]>("statuses-v1") {
        for (save, expected) in saves.iter().zip(create_machine_in_each_status()) {
            let loaded = Machine::load(expected.chart().clone(), save).unwrap();
            assert_eq!(describe(loaded), describe(expected));
        }
    }
}
