//! A warm machine does not allocate.

use crate::history::Radio;
use crate::prelude::*;
use crate::regions::{SlowSoldier, Soldier};
use crate::stack::{SlowWorker, Worker};
use crate::ticks::{EagerHero, HeavyHero, Hero, SlowHero};
use crate::timers::Clocks;
use crate::vetoes::Caster;

/// Plays `round` on a machine without an observer: twice to warm it up, and then counting.
/// `proof` is hooks that each round must have run.
macro_rules! assert_no_allocation {
    ([$($chart:ident),+], $proof:expr, |$m:ident, $probe:ident| $round:block) => {$(
        assert_no_allocation!(@on $chart::built(), $proof, $m, $probe, $round);
        assert_no_allocation!(@on $chart::chart(), $proof, $m, $probe, $round);
    )+};
    (@on $definition:expr, $proof:expr, $m:ident, $probe:ident, $round:block) => {
        let (mut machine, mut probe) = (Machine::new($definition), Probe::default());
        let mut play = || -> Result<(), Error> {
            let ($m, $probe) = (&mut machine, &mut probe);
            $probe.log.clear();
            $probe.scripts.clear();
            $round
            assert!($proof.iter().all(|hook| $probe.log.contains(hook)), "{}", $probe.log);
            Ok(())
        };
        let cold = allocation_counter::measure(|| (0..2).try_for_each(|_| play()).unwrap());
        let warm = allocation_counter::measure(|| (0..50).try_for_each(|_| play()).unwrap());
        assert!(cold.count_total > 0, "the counter sees the probe's log grow");
        assert_eq!(warm.count_total, 0, "{}", stringify!($definition));
    };
}

#[test]
fn warm_ticks_triggers_and_switches_do_not_allocate() {
    assert_no_allocation!(
        [Hero, SlowHero, EagerHero, HeavyHero],
        ["+Move", "+Fall", "-Jump"],
        |m, probe| {
            probe.flags.push("w");
            m.tick(probe, secs(1))?;
            m.check(probe)?;
            m.tick(probe, secs(1))?;
            m.trigger(probe, Phase::Render, secs(1))?;
            m.send(probe, Cue("jump"))?;
            probe.scripts.push(("Jump.Render", |_, step| step.switch("Fall")));
            m.trigger(probe, Phase::Render, secs(1))?;
            m.revert(probe)?;
            m.switch(probe, "Idle")?;
            m.reenter(probe, "Ground")?;
            probe.flags.clear();
        }
    );
}

#[test]
fn warm_timers_do_not_allocate() {
    assert_no_allocation!([Clocks], ["(beat)", "(roll)", "(two)", "-Count +Done"], |m, probe| {
        for state in ["Beat", "Roll", "Chimes", "Count", "Outer"] {
            m.switch(probe, state)?;
            (0..3).try_for_each(|_| m.tick(probe, secs(1)))?;
        }
    });
}

#[test]
fn warm_vetoes_and_parked_requests_do_not_allocate() {
    assert_no_allocation!([Caster], ["(bubbled)", "+Flee"], |m, probe| {
        m.switch(probe, "Charge")?;
        probe.stubborn.push("Cast");
        m.send(probe, Cue("poke"))?;
        m.park(probe, "Flee")?;
        m.tick(probe, secs(1))?;
        probe.stubborn.clear();
        m.tick(probe, secs(1))?;
    });
}

#[test]
fn warm_pushes_and_pops_do_not_allocate() {
    assert_no_allocation!([Worker, SlowWorker], ["Chat.Resume", "-Work"], |m, probe| {
        m.switch(probe, "Dig")?;
        m.push(probe, "Chat")?;
        m.send(probe, Cue("stun"))?;
        m.tick(probe, secs(1))?;
        m.pop(probe)?;
        m.force(probe, "Dead")?;
    });
}

#[test]
fn warm_regions_and_raised_events_do_not_allocate() {
    let proof = ["(arms)", "(shared)", "Run.Resume", "(legs done)", "-Body"];
    assert_no_allocation!([Soldier, SlowSoldier], proof, |m, probe| {
        probe.scripts.push(("(legs)", |_, step| step.raise(Cue("shared"))));
        m.switch(probe, "Body")?;
        m.tick(probe, secs(1))?;
        m.send(probe, Cue("charge"))?;
        m.send(probe, Cue("nonsense"))?;
        m.push(probe, "Trip")?;
        m.check(probe)?;
        m.tick(probe, secs(2))?;
        m.switch(probe, "Sit")?;
        m.switch(probe, "Empty")?;
        m.tick(probe, secs(1))?;
    });
}

#[test]
fn warm_history_does_not_allocate() {
    assert_no_allocation!([Radio], ["-Off +On +Tuner +Fm", "+Menu +Clock"], |m, probe| {
        for state in ["Fm", "Off", "Deep", "Menu", "Shallow"] {
            m.switch(probe, state)?;
        }
        m.send(probe, Cue("bounce"))?;
    });
}

#[test]
fn warm_restarts_do_not_allocate() {
    assert_no_allocation!([Soldier], ["+Alive", "-Alive"], |m, probe| {
        m.start(probe)?;
        m.stop(probe)?;
    });
}
