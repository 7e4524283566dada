//! Sub-charts, sequences, choices, cooldowns and held conditions, in both chart forms.

use std::hint::black_box;
use std::time::Duration;

use hfsm_bench::race::Race;
use hfsm_core::{
    Built, Chart, Life, Machine, Own, StateBuilder, Statechart, States, Step, SubChart,
};

const DT: Duration = Duration::from_millis(16);
const DELAY: Duration = Duration::from_millis(160);

type Counter = Own<u64>;

fn count_tick(count: &mut u64, _: &mut Step) {
    *count += 1;
}

fn is_due(count: &u64, _: &Step) -> bool {
    count.is_multiple_of(10)
}

fn draw_number(count: &mut u64, _: &Step) -> f32 {
    (*count % 7) as f32 / 7.0
}

#[derive(SubChart)]
enum Toggle {
    #[state(when(is_due, Off))]
    On,
    #[state(when(is_due, On))]
    Off,
}

/// Each top-level state is one case, which switches on about every tenth tick.
#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Counter, rule = Statechart, on(Life::Update, count_tick))]
enum Case {
    #[state(when(is_due, Plain))]
    Plain,
    #[state(nest = Toggle)]
    Nested,
    #[state(nest = Toggle)]
    NestedAgain,
    #[state(wait(DELAY), repeat(3, DELAY, count_tick), wait_until(is_due), on_done(Sequence))]
    Sequence,
    #[state(when(|_, _| true, Held, held_for = DELAY))]
    Held,
    #[state(when(|_, _| true, Cooldown, cooldown = DELAY))]
    Cooldown,
    #[state(random = draw_number, when(is_due, Choice))]
    Choice,
    #[state(parent = Choice, weight(1.0))]
    Light,
    #[state(parent = Choice, weight(2.0, cooldown = DELAY))]
    Heavy,
}

struct ToggleBuilder;

impl StateBuilder<Life, Counter> for ToggleBuilder {
    fn build(&self, states: &mut States<Life, Counter>) {
        states.add("On").when(is_due, "Off");
        states.add("Off").when(is_due, "On");
    }
}

fn build_cases() -> Built<Life, Counter> {
    let mut states = States::<Life, Counter>::new();
    states.root().on(Life::Update, count_tick);
    states.add("Plain").when(is_due, "Plain");
    states.nest("Nested", &ToggleBuilder);
    states.nest("NestedAgain", &ToggleBuilder);
    (states.add("Sequence").wait(DELAY).repeat(3, DELAY, count_tick).wait_until(is_due))
        .on_done("Sequence");
    states.add("Held").when(|_, _| true, "Held").held_for(DELAY);
    states.add("Cooldown").when(|_, _| true, "Cooldown").cooldown(DELAY);
    states.add("Choice").random(draw_number).when(is_due, "Choice");
    states.add("Light").parent("Choice").weight(1.0);
    states.add("Heavy").parent("Choice").weight(2.0).cooldown(DELAY);
    states.chart(Statechart).unwrap()
}

fn bench_form<D: Chart<Context = Counter>>(race: &mut Race, form: &str, machine: &Machine<D>) {
    for case in ["Plain", "Nested", "Sequence", "Held", "Cooldown", "Choice"] {
        race.chore(&format!("{}/{form}", case.to_lowercase()), 1, || {
            let (mut machine, mut count) = (machine.clone(), 0);
            machine.switch(&mut count, case).unwrap();
            move || black_box(&mut machine).tick(&mut count, DT).unwrap()
        });
    }
}

fn main() {
    let mut race = Race::from_args();
    bench_form(&mut race, "derived", &Machine::new(Case::chart()));
    bench_form(&mut race, "built", &Machine::new(build_cases()));
    race.finish();
}
