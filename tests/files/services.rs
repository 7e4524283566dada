//! Deferred events, hooks that fail and owned data in a chart file.

use std::time::Duration;

use hfsm_core::{ChartFile, Life, Machine, Own, Registry, Statechart};

type Log = Own<Vec<String>, String>;

fn create_registry() -> Registry<Life, Log> {
    let mut registry = Registry::<Life, Log>::new();
    (registry.named_events().clone_events())
        .action("note", |log, step, ()| log.extend(step.take_event()))
        .action(
            "start_fan",
            |_, _, works: &bool| if *works { Ok(()) } else { Err("Stalled".into()) },
        )
        .data("counter", |_, _, start: &u32| Ok(*start));
    registry
}

const CHART: &str = r#"
version = 1
[states.Cold]
edges = [{ on_event = "Job", defer = true }, { on_event = "Tap", defer = "150ms" }, { on_event = "Go", to = "Warm" }]
[states.Warm]
behavior = { counter = 3 }
edges = [{ on_event = ["Job", "Tap"], action = "note" }, { on_event = "Go", to = "Hot" }]
[states.Hot]
on.Enter = { start_fan = false }
edges = [{ on_event = "Stalled", to = "Cold" }]
"#;

#[test]
fn a_file_defers_events_builds_data_and_routes_a_failure() {
    let chart = ChartFile::from_toml("oven.toml", CHART)
        .unwrap()
        .chart(&create_registry(), Statechart)
        .unwrap();
    let (mut machine, log) = (Machine::new(chart), &mut Vec::new());
    for event in ["Tap", "Job"] {
        machine.send(log, event.to_owned()).unwrap();
    }
    let mut machine = machine.clone();
    machine.tick(log, Duration::from_secs(1)).unwrap();
    machine.send(log, "Go".to_owned()).unwrap();
    assert_eq!((&log[..], machine.data("Warm")), (&["Job".to_owned()][..], Some(&3_u32)));
    machine.send(log, "Go".to_owned()).unwrap();
    assert!(machine.is_in("Cold"));
}

#[test]
fn only_an_event_edge_without_an_action_can_defer() {
    let text = "version = 1\n[states.A]\nedges = [\n{ after = \"1s\", defer = true },\n{ on_event = \"Job\", defer = true, action = \"note\" },\n{ on_event = \"Job\", defer = false },\n]";
    let error = ChartFile::from_toml("a.toml", text)
        .unwrap()
        .chart(&create_registry(), Statechart)
        .unwrap_err();
    insta::assert_snapshot!(error);
}
