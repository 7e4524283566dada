//! Scenarios, folded traces and coverage.

use std::time::Duration;

use hfsm_core::{Actor, Coverage, Error, Kind, Scenario, To};

use crate::charts::{SECOND, Sample, build, soldier};
use crate::replay::enemy::chart::{Enemy, Event, Life};
use crate::replay::enemy::{Body, FRAME, World};

fn timer(delay: Duration) -> Sample {
    build(|states| {
        states.add("Waiting").after(delay, "Done");
        states.add("Done").after(100 * SECOND, "Waiting");
    })
}

#[test]
fn scenario_drives_a_derived_chart_with_a_borrowed_context() {
    let (mut body, far, near) = (Body::new(7), World { player_x: 20.0 }, World { player_x: 0.5 });
    let mut run = Scenario::new(Enemy::chart(), Actor { agent: &mut body, world: &far }, FRAME);
    run.wait(3 * SECOND).change("the player comes", |cx| cx.world = &near).ticks(5);
    run.send(Event::Hit { damage: 10 }).trigger(Life::Render);
    insta::assert_snapshot!(run);
    assert_eq!((run.machine().leaf(), run.context().agent.hp), (Some(Enemy::Strike), 90));
}

#[test]
fn changed_delay_leaves_the_later_lines_alone() {
    let [before, after] = [10, 20].map(|seconds| {
        let mut run = Scenario::new(timer(seconds * SECOND), false, SECOND);
        run.wait(seconds * SECOND).wait(100 * SECOND).ticks(3).to_string()
    });
    let changed: Vec<_> = before.lines().zip(after.lines()).filter(|(a, b)| a != b).collect();
    assert_eq!(changed[0], ("8 ticks: Waiting.Update", "18 ticks: Waiting.Update"));
    assert!(changed.len() == 2 && changed[1].1.ends_with("(after 20s)"), "{changed:?}");
    assert!(before.ends_with("\n3 ticks: Waiting.Update\n"), "{before}");
}

#[test]
fn ticks_fold_only_if_their_notes_match_too() {
    let chart = build(|states| {
        states.add("A").every(3 * SECOND, |_, _| {});
    });
    insta::assert_snapshot!(Scenario::new(chart, false, SECOND).ticks(6).send("x").send("x"), @r#"
    tick: A.Enter A.Update
    tick: A.Update
    tick: A.Update  # A acts (every 3s)
    2 ticks: A.Update
    tick: A.Update  # A acts (every 3s)
    send "x":  # "x" ignored
    send "x":  # "x" ignored
    "#);
}

#[test]
fn long_wait_takes_no_memory() {
    let mut run = Scenario::new(timer(Duration::MAX), false, SECOND);
    let heap = allocation_counter::measure(|| {
        run.ticks(50_000);
    });
    assert!(heap.bytes_max < 2000, "{heap:?}");
}

#[test]
fn wait_ends_on_the_tick_on_which_a_timer_of_that_delay_fires() {
    let rates = [SECOND / 30, SECOND / 144, Duration::from_secs_f32(1.0 / 60.0), SECOND / 10];
    for dt in rates {
        for delay in [SECOND / 1000, SECOND / 4, SECOND, 61 * SECOND] {
            let trace = Scenario::new(timer(delay), false, dt).wait(delay).to_string();
            assert!(trace.lines().last().unwrap().contains("Waiting -> Done"), "{dt:?}\n{trace}");
        }
    }
}

#[test]
#[should_panic = "`dt` is zero"]
fn wait_refuses_ticks_of_no_length() {
    Scenario::new(timer(SECOND), false, Duration::ZERO).wait(SECOND);
}

#[test]
#[should_panic = "the scenario failed: nothing to pop"]
fn error_in_a_step_fails_the_test() {
    let chart = build(|states| {
        states.add("A").after(SECOND, To::POP);
    });
    Scenario::new(chart, false, SECOND).ticks(1);
}

#[test]
fn call_hands_an_error_back() {
    let mut run = Scenario::new(timer(SECOND), false, SECOND);
    assert_eq!(run.call(|machine, cx| machine.pop(cx)), Err(Error::EmptyStack));
}

#[test]
fn coverage_of_two_runs_lists_what_neither_tried() {
    let [mut fight, mut rest] = [true, false].map(|moves| Scenario::new(soldier(), moves, SECOND));
    fight.send("fire").ticks(5).send("trip");
    rest.send("pause").ticks(1);
    let mut coverage = Coverage::new();
    coverage.merge(fight.coverage());
    coverage.merge(rest.coverage());
    // `Reload` has vetoed its own timer, which therefore was not taken.
    insta::assert_snapshot!(coverage.missed(soldier().outline()), @r"
    never entered: Help
    never entered: Over
    never taken: Root: on quit -> Over
    never taken: Run: when rests -> Stand
    never taken: Fire: on fire -> Fire
    never taken: Reload: after 1s -> Arms
    never taken: Paused: on help, push -> Help
    never taken: Menu: hook -> Closed
    never taken: Help: after 1s, pop
    ");
}

#[test]
fn declared_target_is_covered_by_a_check_a_request_or_a_parked_request() {
    let chart = build(|states| {
        states.add("A").check(|_, _| Some("B")).may_switch_to("B");
        states
            .add("B")
            .on(hfsm_core::Life::Update, |_, step| step.switch("Back"))
            .may_switch_to("Back");
        states.add("P");
        states.add("Back").parent("P").kind(Kind::ShallowHistory);
        let stubborn = states.add("C").parent("P").can_exit(|flag, _| *flag);
        stubborn.on(hfsm_core::Life::Enter, |_, step| step.park("A")).may_switch_to("A");
    });
    let mut run = Scenario::new(chart.clone(), false, SECOND);
    assert_eq!(run.ticks(3).coverage().missed(chart.outline()).edges, ["C: hook -> A"]);
    run.change("it gives way", |flag| *flag = true).ticks(1);
    assert!(run.coverage().missed(chart.outline()).is_empty());
}
