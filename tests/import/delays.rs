//! `<send>`, `<cancel>`, and the timeouts of XState that become delayed events.

use hfsm_core::ChartFile;
use insta::assert_snapshot;

use crate::harness::{get_errors, import_json, import_scxml, run, run_file};

#[test]
fn cancel_withdraws_only_the_send_with_its_id() {
    let file = import_scxml(
        "<state id='a'>
           <onentry>
             <send event='ring' id='first' delay='1s'/><send event='ring' id='second' delay='2s'/>
             <send event='ring' delayexpr='backoff'/><send event='ring' delay='0s'/>
           </onentry>
           <transition event='snooze'><cancel sendid='first'/></transition>
           <transition event='ring'>ring</transition>
         </state>",
    );
    assert_snapshot!(run(file, &["snooze", "0", "1", "699", "1299", "1"]), @r"
    start: in a
    snooze: in a
    0: in a
    1: ring; in a
    699: ring; in a
    1299: in a
    1: ring; in a
    ");
}

#[test]
fn timeout_whose_guard_is_false_at_its_deadline_is_lost() {
    let file = import_json(
        r#"{ initial: "a", states: { a: { after: { 1000: { guard: "g", target: "b" }, 3000: "c" } }, b: {}, c: {} } }"#,
    );
    assert_snapshot!(run(file, &["1000", "+g", "1000", "1000"]), @r"
    start: in a
    1000: in a
    1000: in a
    1000: in c
    ");
}

#[test]
fn leaving_a_state_cancels_its_timeout_and_only_one_alternative_runs() {
    let file = import_json(
        r#"{ initial: "a", states: { a: { on: { again: { target: "a", reenter: true } },
            after: { SLOW: [{ guard: "g", actions: "one" }, { actions: "two" }] } } } }"#,
    );
    assert_snapshot!(run(file, &["+g", "500", "again", "699", "1"]), @r"
    start: in a
    500: in a
    again: in a
    699: in a
    1: one; in a
    ");
}

#[test]
fn equal_deadlines_in_two_regions_fire_in_the_order_of_entry() {
    let file = import_json(
        r#"{ type: "parallel", states: {
            left: { initial: "a", states: { a: { after: { 1000: "b" } }, b: { after: { 1000: { actions: "late" } } } } },
            right: { after: { 2000: { actions: "early" } } } } }"#,
    );
    assert_snapshot!(run(file, &["2000"]), @r"
    start: in left.a, right
    2000: early; late; in left.b, right
    ");
}

#[test]
fn timeouts_keep_their_trace_as_scxml() {
    let file = ChartFile::read("examples/charts/traffic_light.toml").unwrap();
    let written = ChartFile::from_scxml("written", file.to_scxml().unwrap()).unwrap();
    let inputs = ["29999", "1", "28500"];
    assert_eq!(run_file(&written, &inputs), run_file(&file, &inputs));
}

#[test]
fn malformed_sends_are_reported() {
    let file = ChartFile::from_toml(
        "t",
        r#"version = 1
states.A.on.Enter = [
  { "@send" = { event = "E", after = 5 } },
  { "@send" = { event = "E", after = "1s", after_with = "d" } },
  { "@send" = { name = "E" } },
]"#,
    );
    assert_snapshot!(get_errors(file), @r#"
    t:3:30: `after`: expected a duration such as "250ms", "1.5s" or "1d 12h", found `5`
    t:4:44: `@send` cannot have both `after` and `after_with`; keep one
    t:5:5: expected the name of an event, found a table
    t:5:17: unknown key `name`; use one of `event`, `after`, `after_with`
    "#);
}
