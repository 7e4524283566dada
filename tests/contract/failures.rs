//! Hooks that fail: the error becomes an event, and a failed entry enters nothing below it.

use crate::prelude::*;

chart!(Oven: Statechart, SlowOven: EnterUpdate => {
    Off(on_event(Cue("on"), Fan), on_event(Hit(1), stay, action = say("noted"))),
    Running(on_event(Hit(2), Fault, action = say_event), on_event(Cue("off"), Off)),
    Fan(parent = Running, on_event(Hit(3), Cool), on_event(Hit(4), stay), on_event(Hit(5), Fan)),
    Heat(parent = Fan, on_event(Hit(2), Off), on_event(Hit(6), stay, action = say("noted"))),
    Cool(parent = Fan),
    Fault,
});

fn fail<const HIT: u32>(_: &mut Probe, step: &mut Step<Event>) {
    step.fail(Hit(HIT));
}

fn describe_failure(state: &str, hit: u32) -> String {
    format!("[a hook of `{state}` failed with `Hit({hit})`, which no edge handles]")
}

#[test]
fn a_failed_enter_enters_nothing_below_it_and_an_ancestor_routes_it_past_vetoes() {
    both!(Oven, |m| {
        m.start();
        m.on("+Fan", fail::<2>);
        m.stubborn(&["Fan"]);
        assert_eq!(m.cue("on"), "-Off +Running +Fan -Fan -Running (Some(Hit(2))) +Fault");
    });
}

#[test]
fn an_enter_that_waited_for_a_tick_fails_in_the_same_way() {
    both!(SlowOven, |m| {
        m.tick();
        m.on("+Fan", fail::<2>);
        assert_eq!(m.cue("on"), "-Off");
        assert_eq!(
            m.fork().cue("off"),
            "+Running +Fan -Running -Fan (Some(Hit(2))) +Fault [ignored]"
        );
        assert_eq!(m.tick(), "+Running +Fan -Running -Fan (Some(Hit(2)))");
        assert_eq!(m.tick(), "+Fault");
    });
}

#[test]
fn the_failed_state_can_route_to_a_child_of_its_own() {
    both!(Oven, |m| {
        m.start();
        m.on("+Fan", fail::<3>);
        assert_eq!(m.cue("on"), "-Off +Running +Fan +Cool");
    });
}

#[test]
fn without_an_edge_out_the_machine_stops_and_the_caller_gets_the_error() {
    for (hit, script) in [(9, fail::<9> as Script), (4, fail::<4>)] {
        both!(Oven, |m| {
            m.start();
            m.on("+Fan", script);
            let expected =
                format!("-Off +Running +Fan -Fan -Running {}", describe_failure("Fan", hit));
            assert_eq!(m.cue("on"), expected);
            assert_eq!((m.status(), m.take_failure()), (Status::Stopped, Some(Hit(hit))));
            m.probe.scripts.clear();
            assert_eq!([m.start(), m.cue("on")], ["+Off", "-Off +Running +Fan +Heat"]);
        });
    }
}

#[test]
fn an_edge_without_a_target_settles_the_failure_of_a_leaf() {
    both!(Oven, |m| {
        m.on("+Off", fail::<1>);
        assert_eq!(m.start(), "+Off (noted)");
        assert_eq!(m.tick(), "Off");
    });
}

#[test]
fn a_failed_start_leaves_the_machine_stopped() {
    both!(Oven, |m| {
        m.on("+Off", fail::<9>);
        assert_eq!(m.tick(), format!("+Off -Off {}", describe_failure("Off", 9)));
        assert_eq!(m.status(), Status::Stopped);
    });
}

#[test]
fn an_entry_that_fails_for_ever_ends_in_an_error() {
    both!(Oven, |m| {
        m.start();
        m.on("+Fan", fail::<5>);
        std::assert_matches!(m.machine.send(&mut m.probe, Cue("on")), Err(Error::Cascade { .. }));
        assert_eq!((m.status(), m.probe.log.contains("Heat")), (Status::Stopped, false));
    });
}

#[test]
fn a_failed_exit_does_not_prevent_the_others() {
    both!(Oven, |m| {
        m.start_in("Heat");
        m.on("-Heat", fail::<1>);
        m.on("-Fan", fail::<9>);
        assert_eq!(m.fork().stop(), format!("-Heat -Fan -Running {}", describe_failure("Heat", 1)));
        assert_eq!(
            m.cue("off"),
            format!("-Heat -Fan -Running +Off (noted) {}", describe_failure("Fan", 9))
        );
        assert_eq!(m.status(), Status::Running);
    });
}

#[test]
fn a_failed_update_is_an_event_for_all_active_states() {
    both!(Oven, |m| {
        m.start_in("Heat");
        m.on("Fan", fail::<6>);
        assert_eq!(m.tick(), "Running Fan Heat (noted)");
        m.on("Fan", fail::<9>);
        assert_eq!(m.tick(), format!("Running Fan Heat {}", describe_failure("Fan", 9)));
        assert_eq!(m.path(), "Running Fan Heat");
    });
}

chart!(Plant: Statechart => {
    All(kind = Parallel),
    Left(parent = All),
    Pump(parent = Left, on_event(Hit(1), Broken)),
    Pumping(parent = Pump),
    Broken(parent = Left),
    Right(parent = All, on_event(Hit(1), stay, action = say("not mine"))),
    Valve(parent = Right),
});

#[test]
fn other_regions_enter_and_are_not_asked_about_the_failure() {
    both!(Plant, |m| {
        m.on("+Pump", fail::<1>);
        assert_eq!(m.start(), "+All +Left +Pump +Right +Valve -Pump +Broken");
    });
}

impl From<std::num::ParseIntError> for Event {
    fn from(_: std::num::ParseIntError) -> Self {
        Cue("unreadable")
    }
}

fn read_answer(probe: &mut Probe, _: &mut Step<Event>) -> Result<(), Event> {
    let number: u32 = probe.answer.unwrap_or_default().parse()?;
    probe.remark(number);
    Ok(())
}

chart!(Reader: Statechart => {
    Idle(on_event(Cue("act"), stay, action = read_answer, action = say("second")), on_event(Cue("unreadable"), stay, action = say("skipped"))),
    Reading(
        on(Phase::Enter, |probe, step| { read_answer(probe, step)?; Ok(()) }),
        on(Phase::Enter, say("second")),
        on_event(Cue("unreadable"), Idle),
    ),
});

#[test]
fn a_hook_can_use_the_question_mark_which_skips_the_hooks_after_it() {
    both!(Reader, |m| {
        m.start();
        assert_eq!(m.cue("act"), "(skipped)");
        assert_eq!(m.switch("Reading"), "-Idle +Reading -Reading +Idle");
        m.probe.answer = Some("7");
        assert_eq!(m.cue("act"), "(7) (second)");
        assert_eq!(m.switch("Reading"), "-Idle +Reading (7) (second)");
    });
}
