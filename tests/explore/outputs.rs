//! Tables, reports and paths.

use hfsm_core::{Explorer, Input, Kind};
use insta::assert_snapshot;

use crate::charts::{Knight, SECOND, add_knight_inputs, build_knight, create_explorer};

#[test]
fn both_chart_forms_have_the_same_table() {
    let derived = add_knight_inputs(Explorer::new(Knight::chart(), 1)).explore().unwrap();
    let built = add_knight_inputs(Explorer::new(build_knight(), 1)).explore().unwrap();
    assert_snapshot!("knight", format!("{derived}\n{}", derived.build_table()));
    assert_eq!(derived.build_table(), built.build_table());
}

#[test]
fn editing_one_edge_changes_one_row_even_if_it_changes_the_order_of_the_search() {
    let format_table = |shortcut: &'static str| {
        let explorer = create_explorer(|states| {
            states.add("A").on_event("jump", shortcut).on_event("next", "B");
            states.add("B").on_event("next", "C");
            states.add("C").on_event("next", "D");
            states.add("D").on_event("next", "A");
        });
        explorer.events(["jump", "next"]).explore().unwrap().build_table().to_string()
    };
    let (before, after) = (format_table("B"), format_table("D"));
    let changes = Vec::from_iter(before.lines().zip(after.lines()).filter(|(old, new)| old != new));
    let old = r#"  send "jump" -> B  # A -> B (on "jump")"#;
    assert_eq!(changes, [(old, r#"  send "jump" -> D  # A -> D (on "jump")"#)]);
    assert_eq!(before.lines().count(), after.lines().count());
}

#[test]
fn report_lists_dead_ends_and_what_never_occurs_but_not_a_final_state() {
    let explorer = create_explorer(|states| {
        states.add("Start").on_event("trap", "Trap").on_event("end", "End");
        states.find("Start").unwrap().when(|value, _| *value > 1, "Secret").label("large");
        states.add("Trap").after(SECOND, "Trap");
        states.add("Secret");
        states.add("End").kind(Kind::Final);
    });
    let explorer =
        explorer.events(["trap", "end"]).change("toggle", |value| *value ^= 1).tick(SECOND);
    assert_snapshot!(explorer.explore().unwrap(), @r#"
    situations: 6, transitions: 24, depth: 2
    dead end: Trap | 0 (after send "trap")
    never entered: Secret
    never taken: Start: when large -> Secret
    "#);
}

#[test]
fn state_that_only_some_contexts_can_leave_is_a_dead_end_with_the_others() {
    let explorer = create_explorer(|states| {
        states
            .add("Shop")
            .on_event("enter", "Vault")
            .on_event("buy", "Shop")
            .action(|keys, _| *keys = 1);
        states.add("Vault").on_event("leave", "Shop").guard(|keys, _| *keys == 1);
    });
    let dead_ends = explorer.events(["buy", "enter", "leave"]).explore().unwrap().find_dead_ends();
    assert_eq!(
        format!("{dead_ends:?}"),
        r#"[DeadEnd { situation: "Vault | 0", path: [send "enter"] }]"#
    );
}

#[test]
fn paths_to_states_are_shortest_and_pass_through_transient_states() {
    let explorer = create_explorer(|states| {
        states.add("A").on_event("slow", "B").on_event("fast", "Choice");
        states.add("B").after(SECOND, "C").on_event("slow", "D");
        states.add("Choice").always("D");
        states.add("C");
        states.add("D");
        states.add("Never");
    });
    let paths = explorer
        .events(["slow", "fast"])
        .wait_for_timer()
        .explore()
        .unwrap()
        .find_paths_to_states();
    let lines = Vec::from_iter(paths.iter().map(|(state, path)| format!("{state}: {path:?}")));
    assert_snapshot!(lines.join("\n"), @r#"
    A: []
    B: [send "slow"]
    Choice: [send "fast"]
    C: [send "slow", wait for timer]
    D: [send "fast"]
    "#);
    assert_eq!(paths[3].1.steps[1].elapsed, SECOND);
}

#[test]
fn one_covering_path_drives_another_system_through_every_edge() {
    let exploration = add_knight_inputs(Explorer::new(Knight::chart(), 1)).explore().unwrap();
    let [path] = &exploration.find_covering_paths()[..] else { panic!("expected one path") };
    assert_snapshot!("covering_path", path);

    let mut system = hfsm_core::Scenario::new(build_knight(), 1, SECOND);
    for step in &path.steps {
        match &step.input {
            Input::Send(order) => system.send(&**order),
            Input::Tick(_) => system.ticks(1),
            _ => system.change("hit", |hp| *hp -= 1),
        };
        assert!(
            step.active.iter().all(|state| system.machine().is_in(format!("{state:?}").as_str()))
        );
    }
    assert!(system.coverage().missed(build_knight().outline()).is_empty());
}

#[test]
fn covering_paths_are_real_runs_under_a_lossy_abstraction() {
    let chart = crate::charts::build_chart(|states| {
        states.add("A").on_event("spend", "B").action(|spent, _| *spent = 1);
        states.find("A").unwrap().on_event("buy", "C").guard(|spent, _| *spent == 0);
        states.add("B").on_event("back", "A");
        states.add("C");
    });
    let exploration =
        Explorer::abstracted(chart, 0, |_| ()).events(["spend", "buy", "back"]).explore();
    let paths = exploration.unwrap().find_covering_paths();
    assert_eq!(format!("{paths:?}"), r#"[[send "spend", send "back"], [send "buy"]]"#);
}
