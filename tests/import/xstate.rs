//! XState machines run as XState 5 runs them, or are refused at their line.

use hfsm_core::ChartFile;
use insta::assert_snapshot;

use crate::harness::{get_errors, import_json, run};

#[test]
fn sample_retries_its_actor_after_a_delay() {
    let inputs = [
        "PAY",
        "+hasItems",
        "PAY",
        "xstate.error.actor.charge",
        "1999",
        "1",
        "xstate.done.actor.charge",
    ];
    assert_snapshot!(run(ChartFile::read("examples/charts/checkout.json"), &inputs), @r#"
    start: in cart
    PAY: in cart
    PAY: start chargeCard{"id":"charge"}; in paying.charging
    xstate.error.actor.charge: stop chargeCard{"id":"charge"}; in paying.waiting
    1999: in paying.waiting
    1: start chargeCard{"id":"charge"}; in paying.charging
    xstate.done.actor.charge: stop chargeCard{"id":"charge"}; sendReceipt; in paid
    "#);
}

#[test]
fn targets_resolve_as_siblings_children_ids_and_history() {
    let file = import_json(
        r##"{ id: "m", initial: "a", on: { root: ".a", top: ".top" }, states: {
            top: { type: "history", target: "b" },
            a: { on: { path: "b.v1\\.0", id: "#named.x", back: "#m.b.last" } },
            b: { id: "named", initial: { target: "x", actions: "default" }, on: { child: ".x", self: "b", machine: "#m" },
                 states: { last: { history: "deep" }, x: {}, "v1.0": {} } } } }"##,
    );
    assert_snapshot!(run(file, &["path", "root", "back", "child", "machine", "id", "top"]), @r"
    start: in a
    path: in b.v1.0
    root: in a
    back: in b.v1.0
    child: in b.x
    machine: in a
    id: in b.x
    top: default; in b.x
    ");
}

#[test]
fn only_reenter_exits_the_source_of_a_self_transition() {
    let file = import_json(
        r##"{ initial: "p", states: { p: { initial: "a", exit: "-p",
            on: { parent: "p", reenter: { target: "p", reenter: true } },
            states: { a: { exit: "-a", on: { leaf: { target: "a", actions: "act" }, up: "#(machine).p" } } } } } }"##,
    );
    assert_snapshot!(run(file, &["leaf", "parent", "reenter", "up"]), @r"
    start: in p.a
    leaf: act; in p.a
    parent: -a; in p.a
    reenter: -a; -p; in p.a
    up: -a; -p; in p.a
    ");
}

#[test]
fn transition_between_regions_restarts_them_but_not_their_parent() {
    let file = import_json(
        r#"{ initial: "p", states: { p: { type: "parallel", exit: "-p", on: { self: "p" }, states: {
            left: { exit: "-left", on: { cross: "right.b" } },
            right: { exit: "-right", initial: "a", states: { a: {}, b: {} } } } } } }"#,
    );
    assert_snapshot!(run(file, &["cross", "self"]), @r"
    start: in p.left, p.right.a
    cross: -right; -left; in p.left, p.right.b
    self: -right; -left; in p.left, p.right.a
    ");
}

#[test]
fn handler_in_one_region_hides_that_of_the_parent() {
    let file = import_json(
        r#"{ initial: "p", states: { out: {}, p: { type: "parallel", on: { "key.*": "out" }, states: {
            left: { on: { "key.a": { actions: "a" }, "key.b": { guard: "g", actions: "b" } } }, right: {} } } } }"#,
    );
    assert_snapshot!(run(file, &["key.a", "+g", "key.b", "key.c"]), @r"
    start: in p.left, p.right
    key.a: a; in p.left, p.right
    key.b: b; in p.left, p.right
    key.c: in out
    ");
}

#[test]
fn exact_events_precede_wildcards_and_integer_keys_precede_others() {
    let file = import_json(
        r#"{ type: "parallel", states: { "z": {}, "10": {}, "9": { on: {
            "*": { actions: "any" }, "a.*": { actions: "prefix" }, "a.b": { actions: "exact" } } } } }"#,
    );
    assert_snapshot!(run(file, &["a.b", "a.b.c", "a", "ab"]), @r"
    start: in 9, 10, z
    a.b: exact; in 9, 10, z
    a.b.c: prefix; in 9, 10, z
    a: prefix; in 9, 10, z
    ab: any; in 9, 10, z
    ");
}

const REGION: &str =
    r#"{ initial: "a", states: { a: { on: { go: "end" } }, end: { type: "final" } } }"#;

#[test]
fn completion_passes_through_nested_parallel_states() {
    let file = import_json(&format!(
        r#"{{ initial: "p", states: {{ done: {{}}, p: {{ type: "parallel", onDone: "done", states: {{
            r: {REGION}, inner: {{ type: "parallel", states: {{ s: {REGION} }} }} }} }} }} }}"#
    ));
    assert_snapshot!(run(file, &["go"]), @r"
    start: in p.r.a, p.inner.s.a
    go: in done
    ");
}

#[test]
fn parallel_machine_takes_no_event_once_its_regions_are_done() {
    let file = import_json(&format!(
        r#"{{ type: "parallel", on: {{ ping: {{ actions: "pong" }} }}, states: {{ r: {REGION} }} }}"#
    ));
    assert_snapshot!(run(file, &["ping", "go", "ping"]), @r"
    start: in r.a
    ping: pong; in r.a
    go: in r.end
    ping: in r.end
    ");
}

#[test]
fn always_to_a_child_selects_it_without_looping() {
    let file = import_json(
        r#"{ initial: "p", states: { p: { initial: "low", states: { low: {}, mid: {}, high: {} },
            always: [{ guard: "hot", target: ".high" }, { guard: "warm", target: ".mid" }, { target: ".low" }] } } }"#,
    );
    assert_snapshot!(run(file, &["+warm", "poll", "+hot", "poll", "poll"]), @r"
    start: in p.low
    poll: in p.mid
    poll: in p.high
    poll: in p.high
    ");
}

#[test]
fn parameters_are_params_or_else_the_other_keys() {
    let file = import_json(
        r#"{ initial: "a", states: { a: { invoke: { src: "load", input: { page: 2 } }, entry: [
            { type: "bare" }, { type: "say", params: ["hi", 1.5] }, { type: "xstate.raise", event: { type: "E" } }] } } }"#,
    );
    assert_snapshot!(run(file, &[]), @r#"start: bare; say["hi",1.5]; xstate.raise{"event":{"type":"E"}}; start load{"id":"0.(machine).a","input":{"page":2}}; in a"#);
}

#[test]
fn key_that_xstate_ignores_is_a_warning() {
    let file = import_json(
        r#"{ initial: "a", states: { a: { on: { e: { target: "a", action: "x" } } } } }"#,
    );
    assert_snapshot!(format!("{:?}", file.unwrap().warnings()), @r#"[FileMistake { included_file: None, location: Line { line: 1, column: 56 }, message: "XState ignores the key `action`; did you mean `actions`?" }]"#);
}

#[test]
fn all_that_cannot_be_represented_is_refused_with_its_line() {
    let file = import_json(
        r##"{ id: "m", initial: "a", entry: "setup", on: { e: "a" }, states: {
a: { on: { e: { cond: "old", target: "bb" }, f: "#nobody", "": "a" } },
b: { states: { x: {} }, on: { restart: "#m" } },
c: { always: { guard: "g", actions: "count" }, after: { "-1": "a" } },
d: { id: "d", route: {}, invoke: {}, entry: 5, on: { e: { guard: "not" } } },
e: { type: "loop", on: {}, on: {} } } }"##,
    );
    assert_snapshot!(get_errors(file), @r"
    t:1:48: the machine has no sibling `a`; write `.a`
    t:2:17: `cond` is from XState 4 or earlier; write `guard`
    t:2:30: `m` has no child `bb`; did you mean `b`?
    t:2:46: no state has the id `nobody`; use one of `d`, `m`, `m.a`, `m.b`, `m.b.x`, `m.c`, `m.e`
    t:2:60: the empty event is from XState 4; write `always`
    t:3:1: this state has `states` but no `initial`, which XState requires; add it
    t:3:31: this transition re-enters the machine, which has actions or timers of its own; move those into a top-level state
    t:4:6: this `always` transition leaves its source active, so it would repeat for ever; move it to the states that it should leave
    t:4:57: the delay `-1` is negative or too long; correct it
    t:5:15: `route` is not supported; add a transition to this state
    t:5:26: this invocation has no `src`; add the name of its actor
    t:5:38: expected a name, or an object with the name as its `type`, found `5`
    t:5:59: chart files reserve the name `not`; rename it
    t:6:6: this state cannot have the type `loop`; use `compound`, `parallel`, `final` or `history`, or remove it
    t:6:28: `on` is given twice; keep one
    ");
}

#[test]
fn exit_action_of_a_parallel_machine_that_can_end_is_refused() {
    let file =
        import_json(&format!(r#"{{ type: "parallel", exit: "bye", states: {{ r: {REGION} }} }}"#));
    assert_snapshot!(get_errors(file), @r"t:1:21: this would have to run when all regions of the parallel machine are done; put the regions in a state whose `onDone` leads to a final one");
}

#[test]
fn json_that_is_not_a_machine_is_a_chart_file_or_names_the_cause() {
    let texts = [
        "",
        "[]",
        "{ \"states\": {\n\"a\" {} } }",
        "{ \"version\": 1,\n\"states\": [{ \"name\": \"A\", \"parent\": \"B\" }] }",
    ];
    assert_snapshot!(texts.map(|text| get_errors(import_json(text))).join("\n"), @r"
    t:1:1: the file is empty; expected a JSON object with `states`
    t:1:1: expected an XState machine or a chart: an object with `states`
    t:2:5: invalid JSON: Expected colon after the string or word in object property
    t:2:27: `A` has the parent `B`, which is not a state; did you mean `A`?
    ");
}
