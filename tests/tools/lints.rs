//! What the lint reports, and what it must leave alone.

use hfsm_core::{Chart, Kind, Life, Own, Statechart, States, To, lint};

use crate::charts::{Flag, SECOND, build, factory, soldier};
use crate::replay::enemy::chart::Enemy;

/// The findings, without their advice.
fn findings(list: impl FnOnce(&mut States<Life, Flag>)) -> Vec<String> {
    let lints = lint(build(list).outline());
    lints.iter().map(|lint| lint.to_string().split(';').next().unwrap().into()).collect()
}

#[test]
fn sound_charts_have_no_findings() {
    for chart in [Enemy::chart().outline(), soldier().outline(), factory().outline()] {
        assert_eq!(lint(chart), []);
    }
}

#[test]
fn states_that_only_reach_each_other_are_unreachable() {
    let found = findings(|states| {
        states.add("Start");
        states.add("A").after(SECOND, "B");
        states.add("B").after(SECOND, "A");
    });
    assert_eq!(found, ["no edge reaches `A`", "no edge reaches `B`"]);
}

#[test]
fn default_child_is_unreachable_if_every_edge_passes_it_by() {
    let found = findings(|states| {
        states.add("Start").after(SECOND, "Second");
        states.add("Parent").after(SECOND, "End");
        states.add("First").parent("Parent");
        states.add("Second").parent("Parent");
        states.add("End");
    });
    assert_eq!(found, ["no edge reaches `First`"]);
}

#[test]
fn choose_hooks_declared_targets_and_history_reach_states() {
    let found = findings(|states| {
        states.add("Pick").choose(|_, _| Some("Second")).may_switch_to("Back");
        states.add("First").parent("Pick");
        states.add("Second").parent("Pick");
        states.add("Other");
        states.add("Back").parent("Other").kind(Kind::ShallowHistory);
        states.add("Inner").parent("Other");
    });
    assert_eq!(found, [""; 0]);
}

#[test]
fn unguarded_edge_shadows_a_later_one_and_so_its_target() {
    let found = findings(|states| {
        states.add("A").on_event("go", To::STAY).on_event("go", "B").on_event("other", "C");
        states.add("B");
        states.add("C").after(2 * SECOND, "D").after(SECOND, "A");
        states.add("D");
    });
    assert_eq!(
        found,
        [
            "no edge reaches `B`",
            "no edge reaches `D`",
            "in `A`, `on \"go\" -> B` never fires, as `on \"go\"` comes first",
            "in `C`, `after 2s -> D` never fires, as `after 1s` comes first",
        ]
    );
}

#[test]
fn edge_that_a_guard_or_a_veto_may_stop_shadows_nothing_unless_forced() {
    let found = findings(|states| {
        states.add("Guarded").always("Vetoed").guard(|flag, _| *flag).always("Forced");
        states.add("Vetoed").on_event("go", "End").on_event("go", To::STAY);
        states.add("Stubborn").parent("Vetoed").can_exit(|flag, _| *flag);
        states.add("Forced").can_exit(|flag, _| *flag).always("End").force().always("Vetoed");
        states.add("End");
    });
    assert_eq!(
        found,
        ["in `Forced`, `always -> Vetoed` never fires, as `always, forced` comes first"]
    );
}

#[test]
fn timer_that_keeps_its_state_shadows_no_later_timer() {
    let found = findings(|states| {
        states.add("A").after(SECOND, To::STAY).after(2 * SECOND, "Two").after(3 * SECOND, "B");
        states.add("One").parent("A");
        states.add("Two").parent("A");
        states.add("B");
    });
    assert_eq!(found, [""; 0]);
}

#[test]
fn patterns_of_one_variant_are_different_events() {
    #[derive(Debug)]
    enum Input {
        Key(char),
        Click { button: u8, x: i32 },
    }
    #[derive(Chart, Clone, Copy, PartialEq, Debug)]
    #[chart(life = Life, context = Own<i32, Input>, rule = Statechart)]
    #[expect(clippy::duplicated_attributes, reason = "two edges share a target")]
    enum Menu {
        #[state(on_event(Input::Key('a'), stay), on_event(Input::Key('b'), stay))]
        #[state(on_event(Input::Click { button: 1, .. }, stay))]
        #[state(on_event(Input::Click { x, .. }, stay, action = |at, _| *at = *x))]
        Top,
    }
    let chart = Menu::chart();
    let chart = chart.outline();
    let labels: Vec<_> = chart.edges().filter_map(|edge| chart.label(edge)).collect();
    assert_eq!(labels, ["Key('a')", "Key('b')", "Click { button: 1 }", "Click"]);
    assert_eq!(lint(chart), []);

    let (mut menu, mut at) = (hfsm_core::Machine::new(Menu::chart()), 0);
    for input in [Input::Key('b'), Input::Click { button: 2, x: 7 }] {
        assert_eq!(menu.send(&mut at, input), Ok(true));
    }
    assert_eq!(at, 7);
}

#[test]
fn wider_pattern_shadows_a_narrower_one_in_a_derived_chart() {
    #[derive(Debug)]
    #[expect(dead_code, reason = "the chart is not run")]
    enum Link {
        Lost(bool),
        Ping,
        Pong,
    }
    use Link::{Lost, Ping, Pong};
    #[derive(Chart, Clone, Copy, PartialEq, Debug)]
    #[chart(context = Own<bool, Link>, rule = Statechart)]
    #[expect(clippy::duplicated_attributes, reason = "two edges share a label")]
    enum Peer {
        #[state(on_event(Link::Lost(_), Narrow), on_event(Lost(true), Fatal))]
        #[state(on_event(Ping | Pong, Union), on_event(Link::Pong, stay))]
        Wide,
        #[state(
            on_event(Lost(true), Wide, label = "lost"),
            on_event(Lost(_), stay, label = "lost")
        )]
        #[state(on_event(Ping, Vetoing, guard = |flag, _| *flag), on_event(Ping | Pong, stay))]
        Narrow,
        #[state(on_event(Ping, Wide), on_event(Pong, Narrow), on_event(Pong | Ping, stay))]
        Union,
        #[state(can_exit = |flag, _| *flag, on_event(Lost(_), Wide), on_event(Lost(false), stay))]
        Vetoing,
        Fatal,
    }
    let lints = Vec::from_iter(lint(Peer::chart().outline()).iter().map(ToString::to_string));
    insta::assert_snapshot!(lints.join("\n"), @r"
    no edge reaches `Fatal`; add one, or declare a hook's switch with `may_switch_to`
    in `Wide`, `on Lost(true) -> Fatal` never fires, as `on Lost` comes first; guard that, or remove one
    in `Wide`, `on Pong` never fires, as `on Ping | Pong` comes first; guard that, or remove one
    in `Union`, `on Pong | Ping` never fires, as `on Pong` comes first; guard that, or remove one
    ");
}

#[test]
fn unguarded_always_without_a_target_is_endless_unless_it_is_a_loop_with_an_exit() {
    let found = findings(|states| {
        states.add("Guarded").always(To::STAY).guard(|flag, _| *flag).after(SECOND, "Loop");
        let set_flag = |flag: &mut bool, _: &mut hfsm_core::Step<_>| *flag = true;
        states.add("Loop").always("Spin").guard(|flag, _| *flag).always(To::STAY).action(set_flag);
        states.add("Spin").always(To::STAY).action(set_flag);
    });
    assert_eq!(
        found,
        ["in `Spin`, `always` repeats for ever, unless its action makes the machine leave"]
    );
}

#[test]
fn condition_whose_target_stays_active_hides_a_later_one_unless_one_is_forced() {
    let find_in_boss = |target: &'static str,
                        forced_index: Option<usize>,
                        second_label: &'static str| {
        findings(|states| {
            states.add("Boss").after(SECOND, "Fled").after(SECOND / 2, "Phase2");
            for (index, (label, target)) in
                [("weak", target), (second_label, "Dead")].into_iter().enumerate()
            {
                let edge = states.find("Boss").unwrap().when(|flag, _| *flag, target).label(label);
                if forced_index == Some(index) {
                    edge.force();
                }
            }
            states.add("Phase1").parent("Boss");
            states.add("Phase2").parent("Boss");
            states.add("Fled");
            states.add("Dead");
        })
    };
    assert_eq!(
        find_in_boss("Phase2", None, "no hp"),
        [
            "in `Boss`, `when no hp -> Dead` is not asked while `when weak -> Phase2` holds and its target is active"
        ]
    );
    assert_eq!(find_in_boss("Phase2", Some(0), "no hp"), [""; 0]);
    assert_eq!(find_in_boss("Phase2", Some(1), "no hp"), [""; 0]);
    assert_eq!(find_in_boss("Phase2", None, "!weak"), [""; 0]);
    assert_eq!(find_in_boss("Fled", None, "no hp"), [""; 0]);
}
