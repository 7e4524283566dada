//! Random charts of sub-charts, sequences, weighted choices, cooldowns and held conditions.

use std::time::Duration;

use fastrand::Rng;
use hfsm_core::{
    Built, Crowd, EnterUpdate, Kind, Life, Machine, Own, StateBuilder, Statechart, States, Step, To,
};

use crate::cases::{Draw, for_seeds};

#[derive(Clone, PartialEq, Debug, serde::Serialize, serde::Deserialize)]
struct Agent {
    /// Each hook's state and name, and the age of that state.
    log: Vec<(String, Duration)>,
    flags: [bool; 2],
    seed: u64,
}

type Cx = Own<Agent, u8>;

const CALL_COUNT: usize = 60;
/// Enough for a crowd to sort its agents into batches.
const CROWD_SIZE: usize = 70;

impl Agent {
    fn new(seed: u64) -> Self {
        Self { log: Vec::new(), flags: [false; 2], seed }
    }

    fn draw_number(&mut self) -> f32 {
        let mut rng = Rng::with_seed(self.seed);
        self.seed = rng.u64(..);
        rng.f32()
    }
}

fn create_hook(name: &'static str) -> impl Fn(&mut Agent, &mut Step<u8>) + Send + Sync + 'static {
    move |agent, step| agent.log.push((format!("{} {name}", step.state()), step.time_in_state()))
}

fn draw_delay(rng: &mut Rng) -> Duration {
    Duration::from_millis(10 * rng.u64(1..=20))
}

/// The same `seed` gives the same states, whose names all branches share.
#[derive(Clone, Copy)]
struct Branch {
    seed: u64,
    depth: u32,
    has_conditions: bool,
}

impl StateBuilder<Life, Cx> for Branch {
    fn build(&self, states: &mut States<Life, Cx>) {
        const NAMES: [&str; 4] = ["A", "B", "C", "End"];
        let rng = &mut Rng::with_seed(self.seed);
        let inner = Self { seed: rng.u64(..), depth: self.depth + 1, ..*self };
        if rng.bool() {
            states.root().random(|agent, _| agent.draw_number());
        }
        for name in &NAMES[..3] {
            let is_nested = self.depth < 2 && rng.percent(40);
            let state = if is_nested { states.nest(*name, &inner) } else { states.add(*name) };
            state.on(Life::Enter, create_hook("enters")).on(Life::Exit, create_hook("exits"));
            let weight = state.weight(rng.u8(..4).into());
            if *name != NAMES[0] && rng.bool() {
                weight.cooldown(3 * draw_delay(rng));
            }
            for _ in 0..if is_nested { 0 } else { rng.usize(..5) } {
                let flag = rng.usize(..2);
                match rng.u8(..5) {
                    0 => state.run(create_hook("runs")),
                    1 => state.repeat(rng.u32(1..4), draw_delay(rng), create_hook("repeats")),
                    2 => state.wait_for(rng.u8(..3)).run(create_hook("has waited")),
                    3 if self.has_conditions => state.wait_until(move |agent, _| agent.flags[flag]),
                    _ => state.wait(draw_delay(rng)),
                };
            }
            // The wait keeps a cycle of done events finite.
            if is_nested {
                state.on_done_of("End", rng.pick(&NAMES));
            } else {
                state.wait(draw_delay(rng)).on_done(rng.pick(&NAMES));
            }
            (state.on_event(rng.u8(3..5), rng.pick(&NAMES)))
                .cooldown(5 * draw_delay(rng))
                .action(create_hook("takes an edge with a cooldown"));
            if self.has_conditions && rng.percent(40) {
                let flag = rng.usize(..2);
                (state.when(move |agent, _| agent.flags[flag], rng.pick(&NAMES)))
                    .held_for(draw_delay(rng))
                    .action(create_hook("takes a held edge"));
            }
        }
        states.add("End").kind(Kind::Final);
    }
}

fn draw_states(rng: &mut Rng, has_conditions: bool) -> States<Life, Cx> {
    let (mut states, branch) =
        (States::new(), Branch { seed: rng.u64(..), depth: 0, has_conditions });
    states
        .add("Main")
        .kind(if rng.percent(30) { Kind::Parallel } else { Kind::Plain })
        .on_event(5, To::push("Pause"));
    for name in ["First", "Second"] {
        states.nest(name, &branch).parent("Main").on_done(name);
    }
    states.add("Pause").after(draw_delay(rng), To::POP);
    states
}

#[test]
fn saves_migrations_and_crowds_change_nothing() {
    let situations = [
        "repeats",
        "has waited",
        "takes an edge with a cooldown",
        "takes a held edge",
        "suspended",
    ];
    for_seeds(40, &situations, |rng, reached| {
        let (states, enters_late) = (draw_states(rng, true), rng.percent(25));
        let build =
            || if enters_late { states.chart(EnterUpdate) } else { states.chart(Statechart) };
        let (chart, rebuilt) = (build().unwrap(), build().unwrap());
        let mut crowd = Crowd::new(chart.clone());
        let ids =
            Vec::from_iter((0..CROWD_SIZE as u64).map(|seed| crowd.spawn(Agent::new(seed % 2))));
        let mut runs = [0, 1, 0, 0].map(|seed| (Machine::new(chart.clone()), Agent::new(seed)));

        for call in 0..CALL_COUNT {
            let (event, dt) = (rng.percent(35).then(|| rng.u8(..6)), draw_delay(rng) / 3);
            let flags = rng.percent(25).then(|| [rng.bool(), rng.bool()]);
            for (machine, agent) in &mut runs {
                agent.flags = flags.unwrap_or(agent.flags);
                match event {
                    Some(event) => _ = machine.send(agent, event).unwrap(),
                    None => machine.tick(agent, dt).unwrap(),
                }
            }
            ids.iter().for_each(|&id| crowd.agent_mut(id).unwrap().flags = runs[0].1.flags);
            match event {
                Some(event) => _ = crowd.send_all(&(), event).unwrap(),
                None => crowd.tick(&(), dt).unwrap(),
            }

            let [(reference, _), _, (saved, _), (migrated, agent)] = &mut runs;
            *saved = Machine::load(chart.clone(), &saved.save().unwrap()).unwrap();
            // A migration settles, which delivers first phases earlier than the reference does.
            if !enters_late {
                assert!(
                    migrated.migrate(agent, [&rebuilt, &chart][call % 2]).unwrap().is_seamless()
                );
            }
            if call == CALL_COUNT / 2 {
                crowd = Crowd::load(chart.clone(), &crowd.save().unwrap()).unwrap();
            }
            reached.note("suspended", reference.suspended().count() > 0);
        }
        assert_eq!([&runs[2].1, &runs[3].1], [&runs[0].1; 2]);
        for (index, &id) in ids.iter().enumerate() {
            assert_eq!(crowd.agent(id), Some(&runs[index % 2].1));
        }
        for situation in &situations[..4] {
            reached
                .note(situation, runs[0].1.log.iter().any(|(entry, _)| entry.ends_with(situation)));
        }
    });
}

#[test]
fn sequences_choices_and_cooldowns_do_not_depend_on_the_frame_rate() {
    for_seeds(100, &["many steps"], |rng, reached| {
        let chart: Built<Life, Cx> = draw_states(rng, false).chart(Statechart).unwrap();
        let mut runs =
            [1, 7, 50].map(|tick_count| (tick_count, Machine::new(chart.clone()), Agent::new(0)));
        for _ in 0..CALL_COUNT / 3 {
            let (span, event) = (Duration::from_millis(350 * rng.u64(1..3)), rng.u8(..6));
            for (tick_count, machine, agent) in &mut runs {
                (0..*tick_count).for_each(|_| machine.tick(agent, span / *tick_count).unwrap());
                machine.send(agent, event).unwrap();
            }
        }
        assert_eq!([&runs[1].2, &runs[2].2], [&runs[0].2; 2]);
        reached.note("many steps", runs[0].2.log.len() > 50);
    });
}
