//! Writing TOML and SCXML.

use hfsm_core::ChartFile;
use insta::assert_snapshot;

use crate::harness::{import_json, run_file};

#[test]
fn machine_is_written_as_toml_in_the_layout_of_the_manual() {
    assert_snapshot!(ChartFile::read("examples/charts/checkout.json").unwrap().to_toml().unwrap());
}

#[test]
fn toml_keeps_every_key_of_the_format() {
    let file = ChartFile::read("tests/files/fixtures/version_1.toml").unwrap();
    let written = ChartFile::from_toml("written", file.to_toml().unwrap()).unwrap();
    assert_eq!(serde_json::to_value(written).unwrap(), serde_json::to_value(file).unwrap());
}

#[test]
fn null_is_left_out_of_toml_or_refused() {
    let convert = |actions: &str| {
        let json = format!(
            r#"{{ version: 1, states: [{{ name: "A", parent: null, on: {{ Enter: {actions} }} }}] }}"#
        );
        import_json(&json).unwrap().to_toml().unwrap_or_else(|error| error.to_string())
    };
    assert_snapshot!(convert("[{ bare: null }, { play: { fade: null } }]") + &convert("{ play: [null] }"), @r#"
    version = 1
    
    [states.A]
    on.Enter = ["bare", { play = {} }]
    t:1:73: TOML cannot hold this `null`; replace it
    "#);
}

#[test]
fn scxml_that_is_written_and_imported_again_has_the_same_trace() {
    let file = ChartFile::read("examples/charts/player.scxml").unwrap();
    let document = file.to_scxml().unwrap();
    assert_snapshot!(document);
    let inputs = ["+battery > 0", "power", "key.play", "key.mute", "power", "power", "key.stop"];
    assert_eq!(
        run_file(&ChartFile::from_scxml("written", document).unwrap(), &inputs),
        run_file(&file, &inputs)
    );
}

#[test]
fn what_scxml_would_run_differently_is_refused() {
    let file = ChartFile::from_toml(
        "t",
        r#"version = 1
[states.A]
on.Update = "walk"
can_exit = "rested"
edges = [
  { when = "near", push = "Two words" },
  { after = "1s", guard = "calm", to = "Two words" },
  { on_event = ["go", "go.far", { hit = 5 }], to = "A" },
]
[states.Child]
parent = "A"
edges = [{ on_event = "up", to = "A" }]
[states."Two words"]"#,
    );
    assert_snapshot!(file.unwrap().to_scxml().unwrap_err(), @r"
    t:3:4: SCXML cannot express the phase `Update`
    t:4:1: SCXML cannot express `can_exit`
    t:6:3: SCXML cannot express `push`
    t:6:5: SCXML cannot express `when`
    t:7:5: SCXML cannot express `after` with a guard
    t:8:17: SCXML cannot express the event `go`, which would also match those that begin with `go.`
    t:8:35: SCXML cannot express an event with a parameter
    t:12:10: SCXML cannot express the states that this edge exits; add `reenter = true`
    t:13:9: SCXML cannot express the id `Two words`, which is not an XML name
    ");
}
