//! Charts in JSON and RON.

use hfsm_core::{ChartFile, Statechart};

use crate::game::{VERSION_1, hooks, load, play, tables};

fn assert_same(file: ChartFile, toml: &str) {
    let (chart, expected) = (file.chart(&hooks(), Statechart).unwrap(), load(toml).unwrap());
    assert_eq!(tables(&chart), tables(&expected));
    assert_eq!(play(chart, 300), play(expected, 300));
}

#[test]
fn every_key_survives_a_trip_through_json_and_ron() {
    let file = ChartFile::from_toml("", VERSION_1).unwrap();
    assert_same(serde_json::from_str(&serde_json::to_string(&file).unwrap()).unwrap(), VERSION_1);
    assert_same(ron::from_str(&ron::to_string(&file).unwrap()).unwrap(), VERSION_1);
}

const SMALL: &str = r#"
    version = 1
    [states.Walk]
    behavior = { stride = { steps = 2 } }
    on.Enter = ["count", { say = "go" }]
    edges = [{ when = { not = { luck_below = 7 } }, to = "Idle", force = true }]
    [states.Idle]
    edges = [{ after = "1.5s", to = "Walk" }, { on_event = "Reset", to = "End" }]
    [states.End]
"#;

#[test]
fn json_written_by_a_person_gives_the_same_chart() {
    let json = r#"{ "version": 1, "states": [
        {
            "name": "Walk",
            "parent": null,
            "behavior": { "stride": { "steps": 2 } },
            "on": { "Enter": ["count", { "say": "go" }] },
            "edges": [{ "when": { "not": { "luck_below": 7 } }, "to": "Idle", "force": true }]
        },
        {
            "name": "Idle",
            "edges": [{ "after": "1.5s", "to": "Walk" }, { "on_event": "Reset", "to": "End" }]
        },
        { "name": "End" }
    ] }"#;
    assert_same(serde_json::from_str(json).unwrap(), SMALL);
}

#[test]
fn ron_can_write_hooks_as_calls_and_names_bare() {
    let ron = r#"(version: 1, states: [
        (
            name: Walk,
            behavior: stride(steps: 2),
            on: { Enter: [count, say("go")] },
            edges: [(when: not(luck_below(7)), to: Idle, force: true)],
        ),
        (name: "Idle", edges: [(after: "1.5s", to: "Walk"), (on_event: Reset, to: End)]),
        (name: End, parent: None),
    ])"#;
    assert_same(ron::from_str(ron).unwrap(), SMALL);
}

#[test]
fn mistakes_in_json_come_all_at_once_with_their_keys() {
    let json = r#"{ "states": [
        { "name": "Idle", "edges": [{ "after": "1s", "to": "Idle" }, { "when": "evn", "to": "Wlak" }] },
        { "name": "Walk", "parent": "Idle", "parent": "Idle", "on": { "Enter": { "say": 1 } } },
        { "name": "Run" }, { "name": "Run" }, { "kind": "final" }, "Jump"
    ] }"#;
    let file = serde_json::from_str::<ChartFile>(json).unwrap().named("chart.json");
    insta::assert_snapshot!(file.chart(&hooks(), Statechart).unwrap_err());
}

#[test]
fn sorting_the_keys_of_json_cannot_change_a_chart() {
    let sorted = serde_json::to_value(ChartFile::from_toml("", VERSION_1).unwrap()).unwrap();
    assert_same(serde_json::from_value(sorted).unwrap(), VERSION_1);

    let by_key = serde_json::json!({ "version": 1, "states": { "Walk": {}, "Idle": {} } });
    let error = serde_json::from_value::<ChartFile>(by_key).unwrap().outline().unwrap_err();
    assert!(error.to_string().ends_with("write a list, and give each state a `name`"), "{error}");
}
