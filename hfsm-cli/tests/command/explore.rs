//! `hfsm explore`.

use insta::assert_snapshot;

use crate::harness::Directory;

const VAULT: &str = r#"version = 1
[states.Boot]
edges = [{ always = true, guard = "is_new", to = "Setup" }, { always = true, to = "Shut" }]
[states.Setup]
edges = [{ after = "1s", to = "Shut" }]
[states.Shut]
edges = [{ on_event = "turn", guard = [{ level = 1 }, { not = { level = 2 } }], to = "Ajar" }]
[states.Ajar]
edges = [{ on_event = "pull", guard = ["left", "right"], to = "Jammed" }, { on_event = "turn", to = "Shut" }]
[states.Jammed]
[states.Secret]
"#;

#[test]
fn conditions_are_combined_to_find_dead_ends_and_unreachable_states() {
    assert_snapshot!(Directory::new().write("a.toml", VAULT).run("explore a.toml", ""));
}

#[test]
fn search_that_is_cut_off_says_so_and_fails() {
    let outcome = Directory::new().run("explore player.scxml --max-situations 3", "");
    assert!(
        outcome.stdout.starts_with("incomplete") && outcome.stderr.contains("--max-situations"),
        "{outcome}"
    );
    assert_eq!(outcome.exit_code, 1);
}

#[test]
fn delayed_events_are_awaited_like_timers() {
    let document = "<scxml><state id='a'><onentry><send event='ring' delay='1s'/></onentry>
        <transition event='ring' target='b'/></state><final id='b'/></scxml>";
    assert_snapshot!(Directory::new().write("a.scxml", document).run("explore a.scxml", ""));
}
