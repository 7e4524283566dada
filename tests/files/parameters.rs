//! From what a file writes after a hook's name to the type that the hook takes.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::time::Duration;

use hfsm_core::{ChartFile, Life, Machine, Own, Registry, Statechart};
use serde::Deserialize;
use serde::de::DeserializeOwned;

/// What a hook that takes a `P` gets from `call`, or else the error.
fn received<P: DeserializeOwned + Debug + Send + Sync + 'static>(call: &str) -> String {
    let mut hooks = Registry::<Life, Own<String>>::new();
    hooks.action("hook", |seen, _, parameter: &P| *seen = format!("{parameter:?}"));
    let file = ChartFile::from_toml("f", format!("version = 1\n[states.A]\non.Enter = {call}"));
    let mut seen = String::new();
    match file.unwrap().chart(&hooks, Statechart) {
        Ok(chart) => Machine::new(chart).start(&mut seen).unwrap(),
        Err(error) => seen = error.to_string(),
    }
    seen
}

#[derive(Deserialize, Default, Debug)]
#[serde(default)]
struct Play {
    #[serde(alias = "song")]
    track: String,
    fade: Option<Duration>,
}

#[derive(Deserialize, Debug)]
#[expect(dead_code, reason = "read through `Debug`")]
enum Gait {
    Sneak,
    Run { speed: f32 },
}

#[test]
fn parameters_take_any_type_that_serde_reads() {
    assert_eq!(received::<f32>("{ hook = 2 }"), "2.0");
    assert_eq!(received::<(i8, u64, bool)>("{ hook = [-3, 0xff, true] }"), "(-3, 255, true)");
    assert_eq!(received::<[Duration; 2]>("{ hook = ['1.5s', '2m'] }"), "[1.5s, 120s]");
    assert_eq!(received::<BTreeMap<String, u8>>("{ hook = { a = 1 } }"), r#"{"a": 1}"#);
    assert_eq!(
        received::<Vec<Gait>>("{ hook = ['Sneak', { Run = { speed = 1.5 } }] }"),
        "[Sneak, Run { speed: 1.5 }]"
    );
    assert_eq!(
        received::<Play>("{ hook = { song = 'x', fade = '250ms' } }"),
        r#"Play { track: "x", fade: Some(250ms) }"#
    );
}

#[test]
fn bare_name_serves_a_hook_whose_parameter_is_optional() {
    assert_eq!(received::<()>("'hook'"), "()");
    assert_eq!(received::<Option<u8>>("'hook'"), "None");
    assert_eq!(received::<Play>("'hook'"), r#"Play { track: "", fade: None }"#);
}

#[test]
fn parameter_that_does_not_fit_is_reported_where_it_stands() {
    insta::assert_snapshot!(
        [
            received::<()>("{ hook = 1 }"),
            received::<u8>("'hook'"),
            received::<u8>("{ hook = 256 }"),
            received::<f32>("{ hook = '1,5' }"),
            received::<[u8; 2]>("{ hook = [1, 2, 3] }"),
            received::<Vec<Duration>>("{ hook = [\n'1s',\n2] }"),
            received::<Duration>("{ hook = '1,500ms' }"),
            received::<Duration>("{ hook = '-1s' }"),
            received::<Duration>("{ hook = '5mo' }"),
            received::<Duration>("{ hook = '18446744073709551615s 1000000000ns' }"),
            received::<Vec<Gait>>("{ hook = ['Run'] }"),
            received::<Play>("{ hook = { track = 'x', faed = '1s' } }"),
            received::<Gait>("{ hook = 'sneak' }"),
            received::<Gait>("{ hook = 3 }"),
            received::<Gait>("{ hook = { Run = {} } }"),
            received::<Gait>("{ hook = { Run = { speed = 1, sped = 2 } } }"),
        ]
        .join("\n")
    );
}

#[test]
#[should_panic(expected = "files combine conditions with `not`")]
fn condition_cannot_take_the_name_of_a_combinator() {
    Registry::<Life>::new().condition("not", |_, _, ()| true);
}
