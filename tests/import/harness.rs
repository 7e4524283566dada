//! Runs a chart file on hooks that record their calls.

use std::collections::BTreeSet;
use std::time::Duration;

use hfsm_core::{ChartFile, FileError, HookKind, Life, Machine, Own, Registry, Statechart};
use serde_json::Value;

#[derive(Default)]
struct Recording {
    true_conditions: BTreeSet<String>,
    actions: Vec<String>,
}

pub fn import_scxml(body: &str) -> Result<ChartFile, FileError> {
    ChartFile::from_scxml(
        "t",
        format!("<scxml xmlns='http://www.w3.org/2005/07/scxml'>{body}</scxml>"),
    )
}

pub fn import_json(json: &str) -> Result<ChartFile, FileError> {
    ChartFile::from_json("t", json)
}

/// The errors of importing a file or else of validating it.
pub fn get_errors(file: Result<ChartFile, FileError>) -> String {
    file.and_then(|file| file.outline()).map(drop).unwrap_err().to_string()
}

fn create_registry(file: &ChartFile) -> Registry<Life, Own<Recording, String>> {
    let mut registry = Registry::<Life, Own<Recording, String>>::new();
    registry.named_events().logger(|recording, _, text| recording.actions.push(text.into()));
    for (kind, name) in file.hooks() {
        match kind {
            HookKind::Action => {
                registry.action(&name.clone(), move |recording, _, parameter: &Value| {
                    let call = if parameter.is_null() {
                        name.clone()
                    } else {
                        format!("{name}{parameter}")
                    };
                    recording.actions.push(call);
                })
            }
            HookKind::Condition => registry
                .condition(&name.clone(), move |recording, _, _: &Value| {
                    recording.true_conditions.contains(&name)
                }),
            HookKind::Delay => registry.delay(&name, |_, _, ()| Duration::from_millis(700)),
            _ => &mut registry,
        };
    }
    registry
}

/// Returns the actions and the leaves after the start and after each input, a line each.
///
/// An input is a number of milliseconds to tick by, `+` and a condition to make true, or an event.
pub fn run_file(file: &ChartFile, inputs: &[&str]) -> String {
    let mut machine = Machine::new(file.chart(&create_registry(file), Statechart).unwrap());
    let (mut recording, mut lines) = (Recording::default(), Vec::new());
    for input in ["start"].iter().chain(inputs) {
        match (input.strip_prefix('+'), input.parse()) {
            _ if lines.is_empty() => machine.start(&mut recording).unwrap(),
            (Some(condition), _) => {
                recording.true_conditions.insert(condition.into());
                continue;
            }
            (_, Ok(millis)) => machine.tick(&mut recording, Duration::from_millis(millis)).unwrap(),
            _ => _ = machine.send(&mut recording, input.to_string()).unwrap(),
        }
        let actions = String::from_iter(recording.actions.drain(..).map(|action| action + "; "));
        let leaves = Vec::from_iter(machine.leaves().map(|leaf| leaf.to_string()));
        lines.push(format!("{input}: {actions}in {}", leaves.join(", ")));
    }
    lines.join("\n")
}

/// [`run_file`], which also asserts that the file's conversion to TOML has the same trace.
pub fn run(file: Result<ChartFile, FileError>, inputs: &[&str]) -> String {
    let file = file.unwrap();
    let converted = ChartFile::from_toml("converted", file.to_toml().unwrap()).unwrap();
    let trace = run_file(&file, inputs);
    assert_eq!(run_file(&converted, inputs), trace);
    trace
}
