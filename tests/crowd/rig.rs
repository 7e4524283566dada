//! The guard that most tests drive. Its hooks emit a word each, so the output tells what they did.

pub use std::time::Duration;

pub use hfsm_core::*;

/// Ticked one by one; grouped by state; and spread over three blocks.
pub const SIZES: [usize; 3] = [7, 150, 8300];
pub const SECOND: Duration = Duration::from_secs(1);
pub const CALM: World = World { alarm: false, typo: false, trap: None };
pub const ALARM: World = World { alarm: true, ..CALM };

/// Declares `Name::chart()`, the derived form, and `Name::built()` from the words of `#[state(..)]`.
macro_rules! forms {
    ($name:ident: $life:ty, $context:ty => { $($state:ident $items:tt,)+ }) => {
        #[derive(Chart, Clone, Copy, PartialEq, Eq, Debug)]
        #[chart(life = $life, context = $context, rule = Statechart)]
        pub enum $name { $(#[state $items] $state,)+ }

        impl $name {
            pub fn built() -> Built<$life, $context> {
                let mut states = States::<$life, $context>::new();
                $(settings!(states.add(stringify!($state)), $items);)+
                states.chart(Statechart).unwrap()
            }
        }
    };
}

/// Runs `body` with each form of a chart.
macro_rules! each_form {
    ($name:ident, |$chart:ident| $body:block) => {{
        println!("built");
        let $chart = $name::built();
        $body
        println!("derived");
        let $chart = $name::chart();
        #[allow(clippy::clone_on_copy, reason = "the built form is not `Copy`")]
        $body
    }};
}

/// Runs `body` on crowds of guards of each form and size, who have all had one tick in `Idle`.
macro_rules! each_crowd {
    (|$crowd:ident, $ids:ident| $body:block) => {
        each_form!(Guard, |chart| {
            for size in SIZES {
                println!("{size} guards");
                let (mut $crowd, $ids) = idle_crowd(&chart, size);
                $body
            }
        })
    };
}

#[derive(Lifecycle, Clone, Copy, PartialEq, Eq, Debug)]
pub enum Phase {
    #[life(enter)]
    Enter,
    #[life(update)]
    Update,
    Drill,
    #[life(exit)]
    Exit,
}

#[derive(PartialEq, Debug)]
pub enum Cue {
    Whistle,
    Stun,
}

#[derive(Clone, PartialEq, Debug)]
pub struct Body {
    pub number: usize,
    pub run: Duration,
}

pub fn body(number: usize) -> Body {
    Body { number, run: Duration::ZERO }
}

pub struct World {
    /// Idle guards with even numbers give chase.
    pub alarm: bool,
    /// Every fourth idle guard, from number 1 on, names a state that the chart lacks.
    pub typo: bool,
    /// The guard with this number panics in `Idle`.
    pub trap: Option<usize>,
}

pub type Word = (usize, &'static str);
pub type Game = Emitting<Body, World, Word, Cue>;
type Cx<'a> = Emitter<'a, Body, World, Word>;

forms!(Guard: Phase, Game => {
    Awake(on(Phase::Enter, say("+Awake")), on(Phase::Exit, say("-Awake")), on_event(Cue::Stun, push(Stunned))),
    Idle(
        parent = Awake, on(Phase::Enter, say("+Idle")), on(Phase::Exit, say("-Idle")),
        on(Phase::Update, idle), on(Phase::Drill, drill), check = misspell,
        when(|cx, _| cx.world.alarm && cx.agent.number.is_multiple_of(2), Chase),
        on_event(Cue::Whistle, Chase, guard = |cx, _| cx.agent.number.is_multiple_of(3))
    ),
    Chase(
        parent = Awake, on(Phase::Enter, say("+Chase")), on(Phase::Exit, say("-Chase")),
        behavior = Laps, after(Duration::from_secs(3), Idle)
    ),
    Stunned(
        parent = Awake, on(Phase::Enter, say("+Stunned")), on(Phase::Exit, say("-Stunned")),
        after(Duration::from_secs(2), pop)
    ),
    Rooted(can_exit = refuse, on(Phase::Exit, say("-Rooted"))),
    Nap(after_with(|cx, _| nap(cx.agent.number) * SECOND, Doze), on_event(Cue::Whistle, Idle)),
    Doze(on(Phase::Enter, say("+Doze")), after_ticks(3, Rested)),
    Rested(on(Phase::Enter, say("+Rested"))),
});

/// How many seconds a guard naps.
pub fn nap(number: usize) -> u32 {
    2 + number as u32 % 5
}

#[derive(Clone, Default, PartialEq, Debug)]
pub struct Laps(pub u32);

impl Behavior<Phase, Game> for Laps {
    fn execute(&mut self, phase: Phase, cx: &mut Cx, step: &mut Step<Cue>) {
        if phase == Phase::Update {
            self.0 += 1;
            cx.agent.run += step.dt();
            say("run")(cx, step);
        }
    }
}

fn say(word: &'static str) -> impl Fn(&mut Cx, &mut Step<Cue>) {
    move |cx, _| cx.outbox.emit((cx.agent.number, word))
}

fn idle(cx: &mut Cx, step: &mut Step<Cue>) {
    assert_ne!(cx.world.trap, Some(cx.agent.number), "the guard has stepped into the trap");
    say("idle")(cx, step);
}

fn drill(cx: &mut Cx, step: &mut Step<Cue>) {
    cx.agent.run += step.dt();
    say("drill")(cx, step);
}

fn misspell(cx: &Cx, _: &Step<Cue>) -> Option<Name> {
    (cx.world.typo && cx.agent.number % 4 == 1).then(|| "Chace".into())
}

fn refuse(_: &Cx, _: &Step<Cue>) -> bool {
    false
}

/// The error for the name `Chace`.
pub fn typo() -> Error {
    Error::UnknownState { name: "Chace".into(), suggestion: Some("Chase".into()) }
}

/// The handles come in the order of the guards' numbers.
pub fn idle_crowd<D, T>(chart: &T, size: usize) -> (Crowd<D>, Vec<AgentId>)
where
    D: Chart<Context = Game, Definition = T>,
    T: Definition<Chart = D>,
{
    let mut crowd = Crowd::new(chart.clone());
    let ids = Vec::from_iter((0..size).map(|number| crowd.spawn(body(number))));
    crowd.tick(&CALM, SECOND).unwrap();
    assert_said(&mut crowd, &ids, |_| "+Awake +Idle idle");
    (crowd, ids)
}

/// The handles of the guards whose numbers pass `test`.
pub fn those(ids: &[AgentId], test: impl Fn(usize) -> bool) -> Vec<AgentId> {
    (0..ids.len()).filter(|&number| test(number)).map(|number| ids[number]).collect()
}

pub fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort();
    items
}

/// Drains the output, and compares all the words of each guard with what is expected of its number.
#[track_caller]
pub fn assert_said<D: Chart<Context = Game>>(
    crowd: &mut Crowd<D>,
    ids: &[AgentId],
    expected: impl Fn(usize) -> &'static str,
) {
    let mut said = vec![Vec::new(); ids.len()];
    crowd.drain_output().for_each(|(number, word)| said[number].push(word));
    for (number, words) in said.iter().enumerate() {
        assert_eq!(words.join(" "), expected(number), "guard {number}");
    }
}

pub fn hush<D: Chart<Context = Game>>(crowd: &mut Crowd<D>) {
    crowd.drain_output().for_each(drop);
}
