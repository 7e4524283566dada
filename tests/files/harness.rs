//! Loads one hook call from each format.

use std::fmt::Debug;

use hfsm_core::{ChartFile, Life, Machine, Own, Registry, Statechart};
use serde::de::DeserializeOwned;

/// Returns `toml` as parsed, and after conversion to JSON and to RON.
pub fn convert_to_all_formats(toml: &str) -> [ChartFile; 3] {
    let file = ChartFile::from_toml("chart", toml).unwrap();
    let json = serde_json::from_str(&serde_json::to_string(&file).unwrap()).unwrap();
    let ron = ron::from_str(&ron::to_string(&file).unwrap()).unwrap();
    [file, json, ron]
}

/// Returns the `P` that the action `hook` receives on start, or the error message of `file`.
pub fn run_hook<P>(file: &ChartFile) -> Result<P, String>
where
    P: DeserializeOwned + Clone + Send + Sync + 'static,
{
    let mut hooks = Registry::<Life, Own<Option<P>>>::new();
    hooks.action("hook", |received, _, parameter: &P| *received = Some(parameter.clone()));
    let chart = file.chart(&hooks, Statechart).map_err(|error| error.to_string())?;
    let mut received = None;
    Machine::new(chart).start(&mut received).unwrap();
    Ok(received.expect("the chart calls `hook` on entry"))
}

/// Reads the TOML value `literal` as a `P`, and asserts that JSON and RON give the same result.
/// An error message is returned without its location.
pub fn read_parameter<P>(literal: &str) -> Result<P, String>
where
    P: DeserializeOwned + Clone + PartialEq + Debug + Send + Sync + 'static,
{
    let toml = format!("version = 1\n[states.A]\non.Enter = {{ hook = {literal} }}");
    let strip_location = |message: String| message.split_once("`hook`: ").unwrap().1.to_string();
    let [toml, json, ron] =
        convert_to_all_formats(&toml).map(|file| run_hook::<P>(&file).map_err(strip_location));
    assert_eq!([&json, &ron], [&toml; 2], "{literal}");
    toml
}
