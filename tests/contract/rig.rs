//! A machine with its probe, whose calls return what the hooks saw.

use std::ops::{Deref, DerefMut};
use std::time::Duration;

use hfsm_core::{Chart, Error, Machine, Named, Outcome, Trace};

use crate::probe::{Event, Phase, Probe, Probed, Script, Updates};

pub const fn secs(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

pub const fn millis(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

/// The names with spaces between, whichever type the chart reports them in.
pub fn names(states: impl IntoIterator<Item = impl Named>) -> String {
    Vec::from_iter(states.into_iter().map(|state| state.name().to_owned())).join(" ")
}

pub struct Rig<D: Chart> {
    pub machine: Machine<D, Trace>,
    pub probe: Probe,
}

macro_rules! switches {
    ($($method:ident($($argument:ident: $type:ty),*)),*) => {$(
        pub fn $method(&mut self $(, $argument: $type)*) -> String {
            let outcome = self.machine.$method(&mut self.probe $(, $argument)*);
            self.report(outcome.map(|outcome| match outcome {
                Outcome::Switched => None,
                Outcome::Stayed => Some("stayed".to_owned()),
                Outcome::Vetoed(refuser) => Some(format!("vetoed by {}", refuser.name())),
            }))
        }
    )*};
}

impl<D: Chart<Life = Phase, Context = Probed>> Rig<D> {
    pub fn new(machine: Machine<D>) -> Self {
        Self { machine: machine.observed_by(Trace::new()), probe: Probe::default() }
    }

    /// Replaces the flags that guards read.
    pub fn flags(&mut self, flags: &[&'static str]) {
        self.probe.flags = flags.to_vec();
    }

    /// Replaces the states that veto.
    pub fn stubborn(&mut self, states: &[&'static str]) {
        self.probe.stubborn = states.to_vec();
    }

    /// From now on, the hook that logs `text` goes on with `script`.
    pub fn on(&mut self, text: &'static str, script: Script) {
        self.probe.scripts.push((text, script));
    }

    pub fn start(&mut self) -> String {
        let result = self.machine.start(&mut self.probe);
        self.report(result.map(|()| None))
    }

    /// Starts, and goes to `state` without a word.
    pub fn start_in(&mut self, state: &str) {
        self.machine.switch(&mut self.probe, state).unwrap();
        self.probe.log.clear();
    }

    pub fn stop(&mut self) -> String {
        let result = self.machine.stop(&mut self.probe);
        self.report(result.map(|()| None))
    }

    pub fn advance(&mut self, dt: Duration) -> String {
        let result = self.machine.advance(&mut self.probe, dt);
        self.report(result.map(|()| None))
    }

    /// A tick of one second.
    pub fn tick(&mut self) -> String {
        self.tick_by(secs(1))
    }

    /// A machine without an observer takes shortcuts, so such a copy must see the same tick.
    pub fn tick_by(&mut self, dt: Duration) -> String {
        let (mut copy, mut probe) = (self.unobserved(), self.probe.clone());
        let result = self.machine.tick(&mut self.probe, dt);
        let unobserved = copy.tick(&mut probe, dt);
        assert_eq!((&probe.log, &unobserved), (&self.probe.log, &result), "without an observer");
        self.report(result.map(|()| None))
    }

    /// How many ticks of `dt` it takes until `state` is active.
    pub fn ticks_until(&mut self, state: &str, dt: Duration) -> u32 {
        let arrival = (1..1_000_000).find(|_| {
            self.machine.tick(&mut self.probe, dt).unwrap();
            self.probe.log.clear();
            self.machine.is_in(state)
        });
        arrival.expect("the state was never reached")
    }

    pub fn trigger(&mut self, phase: Phase) -> String {
        let result = self.machine.trigger(&mut self.probe, phase, millis(20));
        self.report(result.map(|()| None))
    }

    pub fn cue(&mut self, cue: &'static str) -> String {
        self.send(Event::Cue(cue))
    }

    pub fn send(&mut self, event: Event) -> String {
        let handled = self.machine.send(&mut self.probe, event);
        self.report(handled.map(|handled| (!handled).then(|| "ignored".to_owned())))
    }

    switches!(
        switch(target: &str),
        switch_with(target: &str, event: Event),
        force(target: &str),
        reenter(target: &str),
        park(target: &str),
        push(target: &str),
        pop(),
        revert()
    );

    pub fn check(&self) -> String {
        self.machine.check(&self.probe).map_or_else(|error| format!("[{error}]"), names)
    }

    pub fn path(&self) -> String {
        names(self.machine.active())
    }

    pub fn updates(&self, state: &str) -> Option<u32> {
        self.machine.data::<Updates>(state).map(|updates| updates.0)
    }

    /// What the trace says about the last call, after the phases.
    pub fn notes(&self) -> String {
        let trace = self.machine.observer().to_string();
        let line = trace.lines().last().unwrap_or_default();
        line.split_once("# ").map_or("", |(_, notes)| notes).to_owned()
    }

    /// A second rig in the same place, which goes its own way.
    pub fn fork(&self) -> Self {
        Self { machine: self.machine.clone(), probe: self.probe.clone() }
    }

    pub fn finish(&mut self) {
        if !self.machine.is_poisoned() {
            self.probe.scripts.clear();
            self.machine.stop(&mut self.probe).unwrap();
            assert_eq!(names(&self.probe.visiting), "", "these states never exited");
        }
    }

    fn unobserved(&mut self) -> Machine<D> {
        // A long run would otherwise copy its whole trace on each tick.
        let trace = std::mem::take(self.machine.observer_mut());
        let copy = self.machine.clone().observed_by(());
        *self.machine.observer_mut() = trace;
        copy
    }

    fn report(&mut self, result: Result<Option<String>, Error>) -> String {
        let mut log = std::mem::take(&mut self.probe.log);
        let verdict = result.unwrap_or_else(|error| Some(error.to_string()));
        log.extend(verdict.map(|verdict| format!(" [{verdict}]")));
        log.trim_start().to_owned()
    }
}

impl<D: Chart> Deref for Rig<D> {
    type Target = Machine<D, Trace>;

    fn deref(&self) -> &Self::Target {
        &self.machine
    }
}

impl<D: Chart> DerefMut for Rig<D> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.machine
    }
}
