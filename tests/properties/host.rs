//! Random calls on a machine, and all that a host can see of one.

use std::time::Duration;

use fastrand::Rng;
use hfsm_core::{Chart, Error, Machine, Named, Observer, Outcome, Status};

use crate::agent::{Agent, Cast, Cx, Event, Tally, name, number};
use crate::cases::Draw;
use crate::rules::Phase;

/// How many calls a case makes.
pub const CALLS: usize = 40;

/// A built or derived chart with the agent's hooks.
pub trait Subject: Chart<Life = Phase, Context = Cx> {}

impl<D: Chart<Life = Phase, Context = Cx>> Subject for D {}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Order {
    Tick(Duration),
    Trigger(Phase),
    Send(Event),
    Switch(usize),
    SwitchWith(usize, Event),
    Force(usize),
    Reenter(usize),
    Park(usize),
    Unpark,
    Push(usize),
    Pop,
    Revert,
    Start,
    Stop,
}

#[derive(PartialEq, Debug)]
pub enum Reply {
    Done,
    Handled(bool),
    Outcome(Outcome<usize>),
}

pub fn random_dt(rng: &mut Rng) -> Duration {
    if rng.percent(18) {
        // As if rounded down, which timers must forgive.
        return Duration::from_millis(10) - Duration::from_nanos(1);
    }
    Duration::from_millis(rng.pick(&[0, 1, 5, 10, 10, 10, 16, 16, 40, 200]))
}

/// Ticks that bring a new clock to just before a multiple of 2^62 ns, where it needs special care and
/// at the fourth of which it wraps. There may be none.
pub fn wind_up(rng: &mut Rng) -> impl Iterator<Item = Duration> + use<> {
    let (count, short_by) = (2 * rng.usize(..=4), Duration::from_millis(rng.u64(..50)));
    std::iter::repeat_n(Duration::from_nanos(1 << 61) - short_by / 4, count)
}

impl Order {
    pub fn random(cast: &Cast, status: Status, rng: &mut Rng) -> Self {
        if matches!(status, Status::Stopped | Status::Finished) && rng.percent(70) {
            return Self::Start;
        }
        let target = rng.pick(&cast.states);
        match rng.u8(..100) {
            // A tick starts the machine before its clock moves, at a moment that no record tells.
            0..38 if status == Status::Fresh => Self::Tick(Duration::ZERO),
            0..38 => Self::Tick(random_dt(rng)),
            38..42 => Self::Trigger(rng.pick(&[Phase::Render, Phase::Update])),
            42..60 => Self::Send(Event::random(rng)),
            60..66 => Self::Switch(target),
            66..68 => Self::SwitchWith(target, Event::random(rng)),
            68..71 => Self::Force(target),
            71..74 => Self::Reenter(target),
            74..80 => Self::Park(target),
            80 => Self::Unpark,
            81..90 => Self::Push(target),
            90..95 => Self::Pop,
            95..98 => Self::Revert,
            98 => Self::Start,
            _ => Self::Stop,
        }
    }

    pub fn give<D: Subject>(
        self,
        machine: &mut Machine<D, impl Observer>,
        agent: &mut Agent,
    ) -> Result<Reply, Error> {
        let outcome = match self {
            Self::Tick(dt) => return machine.tick(agent, dt).map(|()| Reply::Done),
            Self::Trigger(phase) => {
                return machine.trigger(agent, phase, Duration::ZERO).map(|()| Reply::Done);
            }
            Self::Send(event) => return machine.send(agent, event).map(Reply::Handled),
            Self::Unpark => return Ok(Reply::Handled(machine.unpark().is_some())),
            Self::Start => return machine.start(agent).map(|()| Reply::Done),
            Self::Stop => return machine.stop(agent).map(|()| Reply::Done),
            Self::Switch(target) => machine.switch(agent, name(target)),
            Self::SwitchWith(target, event) => machine.switch_with(agent, name(target), event),
            Self::Force(target) => machine.force(agent, name(target)),
            Self::Reenter(target) => machine.reenter(agent, name(target)),
            Self::Park(target) => machine.park(agent, name(target)),
            Self::Push(target) => machine.push(agent, name(target)),
            Self::Pop => machine.pop(agent),
            Self::Revert => machine.revert(agent),
        };
        Ok(Reply::Outcome(match outcome? {
            Outcome::Switched => Outcome::Switched,
            Outcome::Stayed => Outcome::Stayed,
            Outcome::Vetoed(refuser) => Outcome::Vetoed(number(refuser.name())),
        }))
    }
}

#[derive(PartialEq, Debug)]
pub struct View {
    pub status: Status,
    pub active: Vec<Seen>,
    pub suspended: Vec<Seen>,
    pub previous: Option<usize>,
    pub parked: Option<usize>,
}

#[derive(PartialEq, Debug)]
pub struct Seen {
    pub state: usize,
    pub age: Option<Duration>,
    pub data: Option<Tally>,
}

impl View {
    pub fn of<D: Subject, O>(machine: &Machine<D, O>) -> Self {
        let see = |state: D::Name| Seen {
            state: number(state.name()),
            age: machine.time_in(&state),
            data: machine.data(&state).cloned(),
        };
        Self {
            status: machine.status(),
            active: machine.active().map(see).collect(),
            suspended: machine.suspended().map(see).collect(),
            previous: machine.previous().map(|state| number(state.name())),
            parked: machine.parked().map(|state| number(state.name())),
        }
    }
}
