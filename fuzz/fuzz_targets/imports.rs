//! Any bytes, as SCXML or as XState JSON, give an error with a line, or a chart whose TOML runs alike.

#![no_main]

use std::time::Duration;

use hfsm_core::{ChartFile, FileError, HookKind, Life, Machine, Own, Registry, Statechart};
use serde::de::IgnoredAny;

type Trace = Vec<String>;

/// Sends each event that `file` names, with a tick after it. Returns the actions, errors and leaves.
fn run_file(file: &ChartFile) -> Trace {
    let (mut registry, mut events) = (Registry::<Life, Own<Trace, String>>::new(), Vec::new());
    for (kind, name) in file.hooks() {
        match kind {
            HookKind::Action => {
                _ = registry
                    .action(&name.clone(), move |trace, _, _: &IgnoredAny| trace.push(name.clone()))
            }
            HookKind::Condition => {
                _ = registry.condition(&name, |trace, _, _: &IgnoredAny| trace.len() % 2 == 0)
            }
            HookKind::Delay => {
                _ = registry.delay(&name, |_, _, _: &IgnoredAny| Duration::from_secs(1))
            }
            _ => events.push(name),
        }
    }
    // A JSON chart file can name hooks and phases that no importer generates.
    let Ok(chart) = file.chart(registry.named_events(), Statechart) else { return Vec::new() };
    let (mut machine, mut trace) = (Machine::new(chart), Vec::new());
    for event in events.into_iter().take(8) {
        let result = machine
            .send(&mut trace, event)
            .and_then(|_| machine.tick(&mut trace, Duration::from_micros(1)));
        trace.push(format!("{result:?} {:?}", Vec::from_iter(machine.leaves())));
        if result.is_err() {
            break;
        }
    }
    trace
}

fn check_import(file: Result<ChartFile, FileError>) {
    match file.and_then(|file| Ok((file.to_toml()?, file))) {
        Err(error) => assert!(error.to_string().starts_with("chart"), "{error}"),
        Ok((toml, file)) => {
            assert_eq!(run_file(&ChartFile::from_toml("chart", toml).unwrap()), run_file(&file));
            if let Ok(document) = file.to_scxml() {
                ChartFile::from_scxml("chart", document).unwrap().outline().unwrap();
            }
        }
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    check_import(ChartFile::from_scxml("chart", bytes));
    check_import(ChartFile::from_json("chart", bytes));
});
