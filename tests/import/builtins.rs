//! Named events and built-in hooks, as a TOML file uses them.

use hfsm_core::{ChartFile, Life, Machine, Own, Registry, Statechart};
use insta::assert_snapshot;

use crate::harness::{get_errors, run};

#[derive(Debug, strum::AsRefStr, strum::EnumString)]
enum Input {
    #[strum(serialize = "key.up")]
    KeyUp,
    Next,
}

fn parse_states(states: &str) -> ChartFile {
    ChartFile::from_toml("t", format!("version = 1\n{states}")).unwrap()
}

const RELAY: &str = r#"[states.A]
edges = [{ on_event = "key.*", action = { "@raise" = "Next" } }, { on_event = "Next", to = "B" }]
[states.B]"#;

#[test]
fn enum_events_are_matched_and_raised_by_name() {
    let mut registry = Registry::<Life, Own<(), Input>>::new();
    let mut machine =
        Machine::new(parse_states(RELAY).chart(registry.named_events(), Statechart).unwrap());
    machine.send(&mut (), Input::KeyUp).unwrap();
    assert!(machine.is_in("B"));

    let misspelt = parse_states(&RELAY.replace("Next", "Nxt"));
    assert_snapshot!(misspelt.chart(&registry, Statechart).unwrap_err(), @r"
    t:3:43: `Nxt` is not the name of an event of `import::builtins::Input`
    t:3:67: `Nxt` is not the name of an event of `import::builtins::Input`
    ");
}

#[test]
fn registered_event_takes_precedence_over_its_name() {
    let mut registry = Registry::<Life, Own<(), String>>::new();
    registry.named_events().event("Next", |event, ()| event == "other");
    let mut machine = Machine::new(parse_states(RELAY).chart(&registry, Statechart).unwrap());
    let results = ["Next", "other"].map(|event| machine.send(&mut (), event.to_string()).unwrap());
    assert_eq!(results, [false, true]);
}

#[test]
fn wildcards_and_raise_ask_for_named_events() {
    let mut registry = Registry::<Life, Own<(), Input>>::new();
    registry.event("Next", |event, ()| matches!(event, Input::Next));
    assert_snapshot!(parse_states(RELAY).chart(&registry, Statechart).unwrap_err(), @r"
    t:3:12: `key.*` identifies events by name; call `Registry::named_events`
    t:3:43: `Next` identifies events by name; call `Registry::named_events`
    ");
}

#[test]
fn if_runs_the_first_branch_that_holds() {
    let file = parse_states(
        r#"[states.A]
        edges = [{ on_event = "*", action."@if" = [
          { when = "@never", action = "never" },
          { when = [{ "@in" = "A" }, { "@event" = "a.*" }], action = ["one", { "@log" = "two" }] },
          { action = "else" },
        ] }]"#,
    );
    assert_snapshot!(run(Ok(file), &["a.b", "b"]), @r"
    start: in A
    a.b: one; two; in A
    b: else; in A
    ");
}

#[test]
fn malformed_built_ins_are_reported_without_a_registry() {
    let file = parse_states(
        r#"[states.Idle]
can_exit = { "@in" = "Idel" }
on.Enter = ["@raise", { "@log" = 1 }, { "@if" = { cond = "x" } }]"#,
    );
    assert_snapshot!(get_errors(Ok(file)), @r"
    t:3:14: `Idel` is not a state; did you mean `Idle`?
    t:4:13: expected the name of an event, found nothing
    t:4:25: expected the text to log, found `1`
    t:4:51: unknown key `cond`; use one of `when`, `action`
    ");
}
