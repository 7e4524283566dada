//! The context of the test charts: it logs every hook, and lets a test script what hooks do.

use std::fmt::{Display, Write};

use hfsm_core::{Behavior, Lifecycle, Name, Own, State, Step};

#[derive(Lifecycle, Clone, Copy, PartialEq, Eq, Debug)]
pub enum Phase {
    #[life(enter)]
    Enter,
    #[life(update)]
    Update,
    #[life(exit)]
    Exit,
    #[life(suspend)]
    Suspend,
    #[life(resume)]
    Resume,
    Render,
    WindUp,
    Leave,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Event {
    Cue(&'static str),
    Hit(u32),
}

pub type Probed = Own<Probe, Event>;
pub type Script = fn(&mut Probe, &mut Step<Event>);

#[derive(Clone, Default)]
pub struct Probe {
    pub log: String,
    pub flags: Vec<&'static str>,
    /// The states that veto.
    pub stubborn: Vec<&'static str>,
    /// What `check` and `choose` hooks return.
    pub answer: Option<&'static str>,
    /// Each runs just after its text is logged.
    pub scripts: Vec<(&'static str, Script)>,
    /// The states that have entered and not exited.
    pub visiting: Vec<Name>,
}

impl Probe {
    pub fn remark(&mut self, text: impl Display) {
        write!(self.log, " ({text})").unwrap();
    }

    fn see(&mut self, phase: Phase, step: &mut Step<Event>) {
        let (state, start) = (step.state(), self.log.len());
        let visiting = self.visiting.contains(state);
        assert_eq!(visiting, phase != Phase::Enter, "{state}.{phase:?} after{}", self.log);
        match phase {
            Phase::Enter => {
                self.visiting.push(state.clone());
                write!(self.log, " +{state}")
            }
            Phase::Exit => {
                self.visiting.retain(|other| other != state);
                write!(self.log, " -{state}")
            }
            Phase::Update => write!(self.log, " {state}"),
            _ => write!(self.log, " {state}.{phase:?}"),
        }
        .unwrap();
        self.run_script(start, step);
    }

    fn run_script(&mut self, start: usize, step: &mut Step<Event>) {
        let logged = self.log[start..].trim_start();
        if let Some(&(_, script)) = self.scripts.iter().rfind(|(text, _)| *text == logged) {
            script(self, step);
        }
    }

    fn assert_visiting(&self, step: &Step<Event>) {
        let state = step.state();
        let alive = *state == "Root" || self.visiting.contains(state);
        assert!(alive, "{state} is asked outside its visit, after{}", self.log);
    }
}

pub fn probed(state: &mut State<Phase, Probed>) -> &mut State<Phase, Probed> {
    Phase::ALL.iter().fold(state, |state, &phase| state.on(phase, seen(phase))).can_exit(consents)
}

pub fn seen(phase: Phase) -> impl Fn(&mut Probe, &mut Step<Event>) {
    move |probe, step| probe.see(phase, step)
}

pub fn say(text: &'static str) -> impl Fn(&mut Probe, &mut Step<Event>) {
    move |probe, step| {
        let start = probe.log.len();
        probe.remark(text);
        probe.run_script(start, step);
    }
}

pub fn say_event(probe: &mut Probe, step: &mut Step<Event>) {
    probe.remark(format_args!("{:?}", step.event()));
}

pub fn flag(name: &'static str) -> impl Fn(&Probe, &Step<Event>) -> bool {
    move |probe, step| {
        probe.assert_visiting(step);
        probe.flags.contains(&name)
    }
}

pub fn consents(probe: &Probe, step: &Step<Event>) -> bool {
    probe.assert_visiting(step);
    !probe.stubborn.contains(&step.state().as_str())
}

pub fn answer(probe: &Probe, step: &Step<Event>) -> Option<&'static str> {
    probe.assert_visiting(step);
    probe.answer
}

pub fn choice(probe: &mut Probe, _: &Step<Event>) -> Option<&'static str> {
    probe.remark("choose");
    probe.answer
}

/// Counts the updates of one visit.
#[derive(Clone, Default, PartialEq, Debug)]
pub struct Updates(pub u32);

impl Behavior<Phase, Probed> for Updates {
    fn execute(&mut self, phase: Phase, _: &mut Probe, _: &mut Step<Event>) {
        self.0 += u32::from(phase == Phase::Update);
    }
}
