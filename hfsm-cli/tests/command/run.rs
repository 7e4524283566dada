//! `hfsm run`.

use insta::assert_snapshot;

use crate::harness::Directory;

#[test]
fn transcript_shows_actions_and_leaves() {
    let commands = "\u{feff}send power\r\n\r\n# a comment\r\n set  battery  > 0  true \r\nsend power\r\nsend key.play";
    assert_snapshot!(Directory::new().run("run player.scxml", commands));
}

#[test]
fn json_has_one_object_for_the_start_and_for_each_command() {
    let commands = "set hasItems true\nsend PAY\nwait 1h\nsend xstate.error.actor.charge\nwait 2s\nsend xstate.done.actor.charge";
    assert_snapshot!(Directory::new().run("run --json checkout.json", commands));
}

#[test]
fn invalid_commands_name_their_line_and_fail_the_run() {
    let commands = "jump\nsend\nwait 500\nwait -1s\nwait 1,500ms\nset hasItems\nset hasItems yes\nset hasItem true\nsend PAY";
    assert_snapshot!(Directory::new().run("run checkout.json", commands));
}

#[test]
fn always_guard_sees_a_change_at_the_next_event_and_when_at_the_next_wait() {
    let run = |trigger: &str| {
        let chart =
            format!("version = 1\n[states.A]\nedges = [{{ {trigger}, to = 'B' }}]\n[states.B]");
        let stdout = Directory::new()
            .write("a.toml", &chart)
            .run("run a.toml", "set c true\nwait 1s\nsend any")
            .stdout;
        String::from_iter(stdout.lines().filter_map(|line| line.strip_prefix("  in ")))
    };
    assert_eq!([run("always = true, guard = 'c'"), run("when = 'c'")], ["AAAB", "AABB"]);
}

#[test]
fn timer_fires_before_the_always_edge_that_sees_a_change() {
    let machine = "{ initial: 'a', states: { a: { always: { guard: 'g', target: 'b' }, after: { 1000: { actions: 'ring' } } }, b: {} } }";
    let stdout =
        Directory::new().write("a.json", machine).run("run a.json", "set g true\nwait 5s").stdout;
    assert!(stdout.ends_with("> wait 5s\n  do ring\n  in b\n"), "{stdout}");
}

#[test]
fn named_delay_elapses_only_once_it_is_set() {
    let machine = "{ initial: 'a', states: { a: { after: { BACKOFF: 'b' }, on: { again: { target: 'a', reenter: true } } }, b: {} } }";
    let commands = "wait 100h\nset BACKOFF 2s\nsend again\nwait 2s";
    assert_snapshot!(Directory::new().write("a.json", machine).run("run a.json", commands));
}

#[test]
fn replay_page_holds_the_events_of_the_run() {
    let directory = Directory::new();
    assert_eq!(
        directory.run("run menu.toml --replay run.html", "send Confirm\nsend Unheard").exit_code,
        0
    );
    assert!(directory.read("run.html").contains("Unheard"));
}

#[test]
fn phases_of_a_custom_lifecycle_are_skipped_with_a_warning() {
    let chart = "version = 1\nroot.on.Render = 'draw'\n[states.A]\non = { Enter = 'begin', Windup = 'charge' }";
    assert_snapshot!(Directory::new().write("a.toml", chart).run("run a.toml", ""));
}

#[test]
fn event_sent_without_a_delay_arrives_after_raised_ones_and_before_the_next_timer() {
    let document = "<scxml><state id='a'>
        <onentry><send event='sent'/><raise event='raised'/><send event='first' delay='1s'/><send event='second' delay='2s'/></onentry>
        <transition event='first'><send event='sent'/></transition>
        <transition event='sent'>sent</transition>
        <transition event='raised'>raised</transition>
        <transition event='second'>second</transition>
        <transition event='echo'><send event='echo'/></transition>
    </state></scxml>";
    assert_snapshot!(
        Directory::new().write("a.scxml", document).run("run a.scxml", "wait 3s\nsend echo")
    );
}
