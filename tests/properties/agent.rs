//! The context of all random charts, and their hooks, which check what they see as they run.
//!
//! States are called `S1`, `S2` and so on, so a hook knows its own by number. The root is number 0.

use std::cell::Cell;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use fastrand::Rng;
use hfsm_core::{Behavior, Lifecycle, Name, Own};

use crate::cases::Draw;
use crate::rules::{Phase, Rule};

pub type Cx = Own<Agent, Event>;
pub type Step<'a> = hfsm_core::Step<'a, Event>;

#[derive(Clone, Copy, PartialEq, Debug, serde::Serialize, serde::Deserialize)]
pub struct Event(pub u8);

impl Event {
    pub fn random(rng: &mut Rng) -> Self {
        Self(rng.u8(..3))
    }
}

/// One more than the highest number of a state in a chart that is audited or edited.
pub const NUMBERS: usize = 32;
/// The same for any chart.
pub const MAX_STATE_COUNT: usize = 112;

pub fn name(number: usize) -> Name {
    static NAMES: LazyLock<[String; MAX_STATE_COUNT]> =
        LazyLock::new(|| std::array::from_fn(|number| format!("S{number}")));
    NAMES[number].as_str().into()
}

pub fn number(name: &str) -> usize {
    name[1..].parse().unwrap_or(0)
}

/// What hooks and hosts know of the chart that they run on.
#[derive(Clone, Debug)]
pub struct Cast {
    pub rule: Rule,
    /// Every state but the root.
    pub states: Vec<usize>,
    /// The states whose hooks see a visit begin and end.
    pub watched: Vec<usize>,
    /// The chance in percent that a hook raises an event or makes a request.
    pub temper: u8,
    pub postpones: bool,
    pub fails: bool,
}

#[derive(Clone, Copy, PartialEq, Default, Debug)]
pub enum Presence {
    #[default]
    Absent,
    Active,
    Suspended,
}

#[derive(Clone, Copy, PartialEq, Default, Debug)]
pub struct Visit {
    pub presence: Presence,
    /// How many phases it has had.
    pub phases: u32,
}

/// A phase or an action, with all that it could see.
#[derive(Clone, PartialEq, Debug)]
pub struct Deed {
    pub state: usize,
    /// `None` for an action.
    pub phase: Option<Phase>,
    age: Duration,
    dt: Duration,
    pub event: Option<Event>,
    source_target_previous: [Option<usize>; 3],
}

thread_local! {
    /// How many deeds all agents of this thread have recorded.
    static DEED_COUNT: Cell<u64> = const { Cell::new(0) };
}

#[derive(Clone, Debug)]
pub struct Agent {
    pub cast: Arc<Cast>,
    pub visits: [Visit; MAX_STATE_COUNT],
    pub log: Vec<Deed>,
    /// Decides all guards, so that asking one twice, or not at all, changes nothing.
    pub mood: u64,
    /// The values of `DEED_COUNT` before its first deed and after its last, and how many deeds it has
    /// recorded, since the last [`take_interleaving`](Self::take_interleaving).
    deed_span: Option<(u64, u64, u64)>,
    dice: Rng,
}

impl Agent {
    pub fn new(cast: &Arc<Cast>, rng: &mut Rng) -> Self {
        let (cast, visits) = (Arc::clone(cast), [Visit::default(); MAX_STATE_COUNT]);
        Self { cast, visits, log: Vec::new(), mood: rng.u64(..), deed_span: None, dice: rng.fork() }
    }

    /// Returns `true` if another agent's hook has run between two of its own since the last call.
    pub fn take_interleaving(&mut self) -> bool {
        self.deed_span.take().is_some_and(|(start, end, count)| end - start > count)
    }

    /// The hook for every phase.
    pub fn live(&mut self, phase: Phase, step: &mut Step) {
        let state = number(step.state().as_str());
        let Visit { presence, phases } = self.visits[state];
        let is_first = phase == self.cast.rule.first();
        let (allowed, next) = match phase {
            _ if is_first => (presence == Presence::Absent, Presence::Active),
            Phase::Leave => (presence != Presence::Absent, presence),
            Phase::Exit => (presence != Presence::Absent, Presence::Absent),
            Phase::Suspend => (presence == Presence::Active, Presence::Suspended),
            Phase::Resume => (presence == Presence::Suspended, Presence::Active),
            _ => (presence == Presence::Active, presence),
        };
        assert!(allowed, "S{state} got {phase:?} while {presence:?}");
        let is_active = presence == Presence::Active || next == Presence::Active;
        assert!(
            state == 0 || step.is_in(step.state()) == is_active,
            "`is_in` of S{state} in its {phase:?}"
        );
        self.visits[state] =
            Visit { presence: next, phases: if is_first { 1 } else { phases + 1 } };
        self.look_around(step, Some(state));
        self.record(Some(phase), step);
    }

    /// The action of an edge, which may run after its source has exited.
    pub fn act(&mut self, step: &mut Step) {
        self.look_around(step, None);
        self.record(None, step);
    }

    /// The action of an `every`.
    pub fn repeat(&mut self, step: &mut Step) {
        self.expect_active(step);
        self.act(step);
    }

    /// A guard or a veto, which holds with a chance in percent. `salt` tells those of one state apart.
    pub fn allows(&self, step: &Step, salt: u64, chance: u8) -> bool {
        self.expect_active(step);
        self.hunch(step, salt).percent(chance)
    }

    /// The `check` hook.
    pub fn suggest(&self, step: &Step) -> Option<Name> {
        self.expect_active(step);
        let mut hunch = self.hunch(step, 0);
        hunch.percent(8).then(|| name(hunch.pick(&self.cast.states)))
    }

    /// The condition of a hook that always names the same state.
    pub fn should_switch(&self, step: &Step) -> bool {
        self.allows(step, 3, 15)
    }

    /// The `choose` hook.
    pub fn choose(&mut self, among: &[usize]) -> Option<Name> {
        self.dice.percent(70).then(|| name(self.dice.pick(among)))
    }

    /// The hook of `after_with`.
    pub fn delay(&mut self, step: &Step) -> Duration {
        self.expect_active(step);
        Duration::from_millis(self.dice.u64(..60))
    }

    fn hunch(&self, step: &Step, salt: u64) -> Rng {
        Rng::with_seed(self.mood ^ salt ^ (number(step.state().as_str()) as u64) << 32)
    }

    fn expect_active(&self, step: &Step) {
        let state = number(step.state().as_str());
        let presence = self.visits[state].presence;
        assert!(
            presence == Presence::Active || !self.cast.watched.contains(&state),
            "a hook of S{state} was asked while {presence:?}"
        );
    }

    /// Compares `is_in` of some other state with what the hooks of that state have seen.
    fn look_around(&mut self, step: &Step, own: Option<usize>) {
        let other = self.dice.pick(&self.cast.states);
        if Some(other) != own && self.cast.watched.contains(&other) {
            let (is_in, presence) = (step.is_in(name(other)), self.visits[other].presence);
            let may_be_owed = presence == Presence::Absent && self.cast.rule.enters_late();
            assert!(
                is_in == (presence == Presence::Active) || may_be_owed,
                "{} sees `is_in` of S{other} as {is_in} while that is {presence:?}",
                step.state()
            );
        }
    }

    fn record(&mut self, phase: Option<Phase>, step: &mut Step) {
        let before = DEED_COUNT.replace(DEED_COUNT.get() + 1);
        let (start, _, count) = self.deed_span.unwrap_or((before, before, 0));
        self.deed_span = Some((start, before + 1, count + 1));
        let names = [step.source(), step.target(), step.previous()];
        self.log.push(Deed {
            state: number(step.state().as_str()),
            phase,
            age: step.time_in_state(),
            dt: step.dt(),
            event: step.event().copied(),
            source_target_previous: names.map(|name| name.map(|name| number(name.as_str()))),
        });
        if self.dice.percent(self.cast.temper) {
            self.meddle(step);
        }
        if self.cast.fails && self.dice.percent(5) {
            step.fail(Event::random(&mut self.dice));
        }
        if self.cast.postpones && self.dice.percent(5) {
            let event = Event::random(&mut self.dice);
            if self.dice.percent(25) {
                step.cancel(|&delayed| delayed == event);
            } else {
                step.raise_after(Duration::from_millis(self.dice.u64(..60)), event);
            }
        }
    }

    fn meddle(&mut self, step: &mut Step) {
        let target = name(self.dice.pick(&self.cast.states));
        match self.dice.u8(..13) {
            0 | 1 => step.switch(target),
            2 => step.force(target),
            3 => step.park(target),
            4 => step.reenter(target),
            5 => step.push(target),
            6 => step.pop(),
            7 => step.revert(),
            8 => self.mood = self.dice.u64(..),
            _ => step.raise(Event::random(&mut self.dice)),
        }
    }
}

/// The hook for the phase at `INDEX` in `Phase::ALL`.
pub fn log<const INDEX: usize>(agent: &mut Agent, step: &mut Step) {
    agent.live(Phase::ALL[INDEX], step);
}

/// State data that counts the phases of its visit, as the agent does too.
#[derive(Clone, PartialEq, Default, Debug, serde::Serialize, serde::Deserialize)]
pub struct Tally(pub u32);

impl Behavior<Phase, Cx> for Tally {
    fn execute(&mut self, phase: Phase, agent: &mut Agent, step: &mut Step) {
        agent.live(phase, step);
        self.0 += 1;
        let state = number(step.state().as_str());
        assert_eq!(self.0, agent.visits[state].phases, "the data of S{state} in its {phase:?}");
    }
}
