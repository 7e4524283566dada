//! SCXML documents run as the W3C specifies, or are refused at their line.

use hfsm_core::{ChartFile, Life, Own, Registry, Statechart};
use insta::assert_snapshot;

use crate::harness::{get_errors, import_scxml, run};

#[test]
fn sample_restores_deep_history_and_matches_event_prefixes() {
    let inputs = [
        "power",
        "+battery > 0",
        "power",
        "key.mute",
        "key.play",
        "key.mute",
        "power",
        "power",
        "keyboard",
        "key.stop.hard",
    ];
    assert_snapshot!(run(ChartFile::read("examples/charts/player.scxml"), &inputs), @r"
    start: in off
    power: in off
    power: in stopped, loud
    key.mute: in stopped, loud
    key.play: startMotor(); in playing, loud
    key.mute: in playing, muted
    power: stopMotor(); in off
    power: startMotor(); in playing, muted
    keyboard: in playing, muted
    key.stop.hard: stopMotor(); any key unmutes; in stopped, loud
    ");
}

#[test]
fn internal_transition_keeps_only_a_compound_source() {
    let file = import_scxml(
        "<parallel id='p'><onexit>-p</onexit>
           <transition event='parallel' type='internal' target='b'/>
           <state id='s'><onexit>-s</onexit>
             <initial><transition event='caption' target='b'>default</transition></initial>
             <transition event='internal' type='internal' target='a'/>
             <transition event='external' target='a'/>
             <state id='a'><transition event='up' target='s'/></state><state id='b'/>
           </state>
         </parallel>",
    );
    assert_snapshot!(run(file, &["internal", "external", "up", "parallel"]), @r"
    start: default; in b
    internal: in a
    external: -s; -p; in a
    up: -s; -p; default; in b
    parallel: -s; -p; in b
    ");
}

#[test]
fn conditions_over_in_are_built_in_and_any_other_is_one_hook() {
    let file = import_scxml(
        r#"<state id="a.b"><onentry>
             <if cond="!In('a.b')">1<elseif cond='In("c") || In(a.b) &amp;&amp; true'/>2<else/>3</if>
             <if cond="In('gone') or false">4<else/><if cond="not (In('c'))">5</if></if>
             <if cond="In('a.b') &amp;&amp;
                       x">6</if>
           </onentry></state><state id="c"/>"#,
    );
    let file = file.unwrap();
    assert_snapshot!(format!("{:?}\n{:?}", file.hooks(), file.warnings()), @r#"
    {(Action, "1"), (Action, "2"), (Action, "3"), (Action, "4"), (Action, "5"), (Action, "6"), (Condition, "In('a.b') && x")}
    [FileMistake { included_file: None, location: Line { line: 3, column: 18 }, message: "no state has the id `gone`, so `In` is always false" }]
    "#);
    assert_snapshot!(run(Ok(file), &[]), @r"start: 2; 5; in a.b");
}

const REGIONS: &str = "<state id='r.1'><state id='a'><transition event='x' target='a_end'/></state><final id='a_end'/></state>
    <state id='r.2'><state id='b'><transition event='y' target='b_end'/></state><final id='b_end'/></state>";

#[test]
fn done_event_that_is_spelled_out_becomes_an_on_done_edge() {
    let file = import_scxml(&format!(
        "<parallel id='p'>{REGIONS}<transition event='done.state.p quit' target='end'/></parallel><final id='end'/>"
    ));
    assert!(file.as_ref().unwrap().to_toml().unwrap().contains(r#"{ on_done = "p", to = "end" }"#));
    assert_snapshot!(run(file, &["y", "x"]), @r"
    start: in a, b
    y: in a, b_end
    x: in end
    ");
}

#[test]
fn prefixes_and_wildcards_match_done_events() {
    let file = import_scxml(&format!(
        "<parallel id='p'>{REGIONS}<transition event='done.state.r'>region</transition>
         <transition event='*' target='end'/></parallel><final id='end'/>"
    ));
    assert_snapshot!(run(file, &["y", "x"]), @r"
    start: in a, b
    y: region; in a, b_end
    x: region; in end
    ");
}

#[test]
fn expressions_custom_actions_and_services_call_hooks_in_document_order() {
    let file = import_scxml(
        "<datamodel><data id='n' expr='0'/></datamodel><script src='setup.js'/>
         <state id='a' xmlns:my='urn:my' xmlns:qt='http://www.qt.io/2015/02/scxml-ext'>
           <invoke id='job' type='http'><param name='url' expr='home'/></invoke>
           <my:note/>
           <onentry>
             <qt:editorinfo geometry='1'/><assign location='n' expr='n + 1'/><my:beep hz='440'/><my:flash/>
             <script>one(); <!-- comment -->
                <![CDATA[two(a < b);]]></script>
             <send event='hello' target='#_parent'/><log label='n' expr='n'/>
             <send eventexpr=\"'next'\" target='#_internal' namelist='n'/>
           </onentry>
           <onexit>exit</onexit>
           <transition event='next'>next</transition>
           <transition event='done.invoke.job' target='b'/>
         </state><state id='b'/>",
    );
    assert_snapshot!(run(file, &["done.invoke.job"]), @r##"
    start: setup.js; n = n + 1; beep{"hz":"440"}; flash; one(); two(a < b);; send{"event":"hello","target":"#_parent"}; n: n; payload{"eventexpr":"'next'","namelist":"n","target":"#_internal"}; start job{"id":"job","params":{"url":"home"},"type":"http"}; next; in a
    done.invoke.job: exit; stop job; in b
    "##);
}

#[test]
fn unbound_hooks_are_listed_at_their_lines() {
    let file = ChartFile::read("examples/charts/player.scxml").unwrap().named("player");
    let mut registry = Registry::<Life, Own<(), String>>::new();
    registry.named_events().action("startMotor()", |_, _, ()| {});
    assert_snapshot!(file.chart(&registry, Statechart).unwrap_err(), @r"
    player:4:31: `battery > 0` is not a registered condition; there are none to choose from
    player:17:17: `stopMotor()` is not a registered action; did you mean `startMotor()`?
    ");
}

#[test]
fn all_that_cannot_be_represented_is_refused_with_its_line() {
    let file = import_scxml(
        "<state id='a' src='other.scxml'>
<transition event='e' condition='x' target='bb'/>
<onentry><foreach array='xs' item='x'/></onentry>
<onentry><rase event='e'/><raise/></onentry>
<onentry><send event='e' delay='soon'/></onentry>
<invoke autoforward='true'><finalize><log/></finalize></invoke>
<include xmlns='http://www.w3.org/2001/XInclude' href='more.scxml'/>
<initial><transition cond='x' target='b'/></initial>
<state id='b'/><state id='b'/>
</state>",
    );
    assert_snapshot!(get_errors(file), @r"
    t:1:62: the attribute `src` is not supported on `<state>`; use one of `id`, `initial`, `name`
    t:2:23: the attribute `condition` is not supported on `<transition>`; use one of `event`, `cond`, `target`, `type`
    t:2:37: no state has the id `bb`; did you mean `b`?
    t:3:10: `<foreach>` needs a data model; replace it with a `<script>`, which is a hook
    t:4:10: `<rase>` is not supported in `<onentry>`; correct its name, or move it
    t:4:27: `<raise>` needs the attribute `event`; add it
    t:5:10: expected a delay such as `250ms` or `1.5s`, found `soon`
    t:6:9: `autoforward` is not supported; forward events to the service in the program
    t:6:28: `<finalize>` is not supported; move its content to the transitions on the service's events
    t:7:1: XInclude is not supported; paste the included states here
    t:8:10: a default transition cannot have a `cond`; remove it
    t:9:23: two states have the id `b`; rename one
    ");
}

#[test]
fn structural_mistakes_point_into_the_document() {
    let file = import_scxml(
        "\n<parallel id='p'>\n  <final id='f'/>\n</parallel>\n<state id='a' initial='f'><state/></state>",
    );
    assert_snapshot!(get_errors(file), @r"
    t:3:3: `f`: a final state cannot be a region; put it inside one
    t:5:15: `a`: the default is not a descendant; name a state inside this one
    ");
}

#[test]
fn documents_that_are_not_scxml_name_the_cause() {
    let documents = ["", "<html/>", "<scxml>\n<state id='é' id='b'/></scxml>", "<scxml>\n<state>"];
    let errors = documents.map(|document| get_errors(ChartFile::from_scxml("t", document)));
    assert_snapshot!(errors.join("\n"), @r"
    t:1:1: invalid XML: the document does not have a root node
    t:1:1: expected `<scxml>`, found `<html>`
    t:2:15: invalid XML: attribute 'id' at 2:15 is already defined
    t:2:8: invalid XML: the root node was opened but never closed
    ");
}
