//! Vetoes, force, and parked requests.

use crate::prelude::*;

chart!(Caster: Statechart => {
    Alive(
        when(flag("dead"), Dead, force),
        when(flag("flee"), Flee, label = "flee"),
        on_event(Cue("poke"), stay, action = say("bubbled")),
        on_event(Cue("kill"), Dead, force),
    ),
    Cast(parent = Alive),
    Charge(
        parent = Cast,
        when(flag("idle"), Idle),
        when(flag("release"), Release),
        after(secs(5), Idle),
        on_event(Cue("poke"), Idle, action = say("poked")),
        on_event(Cue("cancel"), Idle),
        on_event(Cue("cancel"), Release),
        always(Idle, guard = flag("fizzle")),
    ),
    Release(parent = Cast, behavior = OnlyToIdle),
    Idle(parent = Alive),
    Flee(parent = Alive),
    Dead,
});

#[derive(Clone, Default)]
struct OnlyToIdle;

impl Behavior<Phase, Probed> for OnlyToIdle {
    fn can_exit(&self, _: &Probe, step: &Step<Event>) -> bool {
        step.target().is_some_and(|target| *target == "Idle")
    }
}

#[test]
fn every_state_that_would_be_left_may_veto_and_the_host_learns_who() {
    both!(Caster, |m| {
        m.start();
        for state in ["Alive", "Cast", "Charge"] {
            m.stubborn(&[state]);
            assert_eq!(m.switch("Dead"), format!("[vetoed by {state}]"));
        }
        assert_eq!(m.notes(), "Charge vetoes Dead (host)");
    });
}

#[test]
fn a_state_that_would_stay_is_not_asked() {
    both!(Caster, |m| {
        m.start();
        m.stubborn(&["Alive", "Cast"]);
        assert_eq!(m.switch("Release"), "-Charge +Release");
    });
}

#[test]
fn a_veto_knows_the_target() {
    both!(Caster, |m| {
        m.start_in("Release");
        assert_eq!(m.switch("Flee"), "[vetoed by Release]");
        assert_eq!(m.switch("Idle"), "-Release -Cast +Idle");
    });
}

#[test]
fn a_vetoed_edge_counts_as_a_false_guard() {
    both!(Caster, |m| {
        m.start();
        m.stubborn(&["Cast"]);
        assert_eq!(m.cue("poke"), "(bubbled)");
        m.flags(&["fizzle"]);
        assert_eq!(m.tick(), "Alive Cast Charge");
        m.flags(&["flee", "idle", "release"]);
        assert_eq!(m.check(), "Release");
        assert_eq!(m.tick(), "Alive Cast Charge -Charge +Release");
    });
}

#[test]
fn a_vetoed_timer_stays_due() {
    both!(Caster, |m| {
        m.start();
        m.stubborn(&["Charge"]);
        assert_eq!([m.tick_by(secs(5)), m.tick()], ["Alive Cast Charge"; 2]);
        m.stubborn(&[]);
        assert_eq!(m.tick_by(Duration::ZERO), "Alive Cast Charge -Charge -Cast +Idle");
    });
}

#[test]
fn only_forced_edges_and_force_ignore_vetoes() {
    both!(Caster, |m| {
        m.start();
        m.stubborn(&["Alive", "Charge"]);
        let death = "-Charge -Cast -Alive +Dead";
        assert_eq!([m.reenter("Charge"), m.push("Idle")], ["[vetoed by Charge]"; 2]);
        assert_eq!([m.fork().force("Dead"), m.fork().cue("kill")], [death; 2]);

        m.on("Charge", |_, step| step.switch("Dead"));
        assert_eq!(m.tick(), "Alive Cast Charge");
        m.on("Charge", |_, step| step.force("Dead"));
        assert_eq!(m.fork().tick(), format!("Alive Cast Charge {death}"));

        m.probe.scripts.clear();
        m.flags(&["dead"]);
        assert_eq!(m.tick(), format!("Alive Cast Charge {death}"));
    });
}

#[test]
fn a_plain_request_that_was_vetoed_is_forgotten() {
    both!(Caster, |m| {
        m.start();
        m.stubborn(&["Cast"]);
        m.switch("Idle");
        m.stubborn(&[]);
        assert_eq!(m.tick(), "Alive Cast Charge");
    });
}

#[test]
fn a_parked_request_is_retried_each_tick_and_the_latest_wins() {
    both!(Caster, |m| {
        m.start();
        m.stubborn(&["Cast"]);
        assert_eq!([m.park("Idle"), m.park("Flee")], ["[vetoed by Cast]"; 2]);
        assert_eq!([m.tick(), m.tick()], ["Alive Cast Charge"; 2]);
        assert_eq!(names(m.parked()), "Flee");
        m.stubborn(&[]);
        assert_eq!(m.tick(), "Alive Cast Charge -Charge -Cast +Flee");
        assert_eq!([names(m.parked()), m.tick()], ["", "Alive Flee"]);
    });
}

#[test]
fn a_hook_can_park_a_request() {
    both!(Caster, |m| {
        m.stubborn(&["Cast"]);
        m.on("+Charge", |_, step| step.park("Flee"));
        assert_eq!(m.start(), "+Alive +Cast +Charge");
        m.stubborn(&[]);
        assert_eq!(m.tick(), "Alive Cast Charge -Charge -Cast +Flee");
    });
}

#[test]
fn a_request_that_nobody_vetoes_is_not_parked() {
    both!(Caster, |m| {
        m.start();
        assert_eq!([m.park("Idle"), names(m.parked())], ["-Charge -Cast +Idle", ""]);
    });
}

#[test]
fn a_parked_request_can_be_cancelled() {
    both!(Caster, |m| {
        m.start();
        m.stubborn(&["Cast"]);
        m.park("Idle");
        assert_eq!([names(m.unpark()), names(m.unpark())], ["Idle", ""]);
        m.stubborn(&[]);
        assert_eq!(m.tick(), "Alive Cast Charge");
    });
}

#[test]
fn a_parked_request_lasts_until_the_refusing_state_exits() {
    both!(Caster, |m| {
        m.start();
        m.stubborn(&["Cast"]);
        m.park("Flee");
        assert_eq!([m.reenter("Charge"), names(m.parked())], ["-Charge +Charge", "Flee"]);
        m.force("Idle");
        assert_eq!([names(m.parked()), m.tick()], ["", "Alive Idle"]);
    });
}

#[test]
fn a_parked_request_does_not_outrank_a_parents_condition() {
    both!(Caster, |m| {
        m.start();
        m.stubborn(&["Cast"]);
        m.park("Idle");
        m.stubborn(&[]);
        m.flags(&["dead"]);
        assert_eq!([m.tick(), m.tick()], ["Alive Cast Charge -Charge -Cast -Alive +Dead", "Dead"]);
    });
}

#[test]
fn after_a_veto_an_event_tries_the_same_states_next_edge() {
    both!(Caster, |m| {
        m.start();
        m.stubborn(&["Cast"]);
        assert_eq!(m.cue("cancel"), "-Charge +Release");
    });
}

#[test]
fn a_vetoed_condition_or_parked_request_is_tried_once_a_tick() {
    both!(Caster, |m| {
        m.start();
        m.stubborn(&["Cast"]);
        m.flags(&["flee"]);
        assert_eq!([m.tick(), m.notes()], ["Alive Cast Charge", "Cast vetoes Flee (when flee)"]);
        m.flags(&[]);
        m.park("Idle");
        assert_eq!([m.tick(), m.notes()], ["Alive Cast Charge", "Cast vetoes Idle (parked)"]);
    });
}

#[test]
fn a_parked_request_whose_refuser_is_suspended_is_retried_unless_the_tick_has_switched() {
    both!(Caster, |m| {
        m.start();
        m.stubborn(&["Cast"]);
        m.park("Dead");
        m.stubborn(&[]);
        m.push("Idle");
        assert_eq!(m.fork().tick(), "Alive Idle -Idle -Charge -Cast -Alive +Dead");
        m.on("Idle", |_, step| step.push("Flee"));
        assert_eq!([m.tick(), names(m.parked())], ["Alive Idle Idle.Suspend +Flee", "Dead"]);
    });
}

#[test]
fn parking_drops_the_earlier_request_even_if_nobody_vetoes_the_later() {
    both!(Caster, |m| {
        m.start();
        m.stubborn(&["Cast"]);
        m.park("Flee");
        assert_eq!([m.park("Release"), names(m.parked())], ["-Charge +Release", ""]);
        assert_eq!(m.notes(), "request for Flee dropped at Cast; Charge -> Release (host)");
    });
}

#[test]
fn a_parked_request_does_not_outlive_a_stop() {
    both!(Caster, |m| {
        m.start();
        m.stubborn(&["Cast"]);
        m.park("Flee");
        assert_eq!([m.stop(), names(m.parked())], ["-Charge -Cast -Alive", ""]);
        m.stubborn(&[]);
        assert_eq!([m.start(), m.tick()], ["+Alive +Cast +Charge", "Alive Cast Charge"]);
    });
}
