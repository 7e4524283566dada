//! A file of the first version declares the same chart as the builder.

use std::time::Duration;

use hfsm_core::{ChartFile, Kind, Life, Limits, Machine, Statechart, States, Step, To};

use crate::game::{Agent, Event, Game, GameChart, Stride, VERSION_1, hooks, load, play, tables};

fn say(word: &'static str) -> impl Fn(&mut Agent, &mut Step<Event>) {
    move |agent, _| agent.said.push(word.into())
}

fn hit(min: u32) -> impl Fn(&Event) -> bool {
    move |event| matches!(event, Event::Hit(damage) if *damage >= min)
}

#[rustfmt::skip]
fn twin() -> GameChart {
    let ms = Duration::from_millis;
    let mut s = States::<Life, Game>::new();
    s.limits(Limits { cascade: 50, stack: 3 });
    s.start("Walk").action(say("begin")).label("boot");
    s.root().on(Life::Update, |agent, _| agent.ticks += 1)
        .on_match(|e| matches!(e, Event::Reset), "Roam").reenter().force().label("Reset");
    s.add("Roam")
        .choose(|agent, _| (agent.luck < 3).then_some("Walk"))
        .can_exit(|agent, _| agent.luck >= 2)
        .on_match(hit(5), To::push("Stunned")).action(say("ouch")).label("Hit(5)")
        .on_match(hit(0), To::STAY).label("Hit(0)")
        .when(|agent, _| agent.luck == 8, ["Aim", "Strafe"]).label("luck_below(9) and not luck_below(8)");
    s.add("Idle").parent("Roam")
        .on(Life::Enter, say("sit")).on(Life::Enter, say("yawn")).on(Life::Exit, say("rise"))
        .after(ms(1500), "Walk").guard(|agent, _| agent.luck < 5).label("luck_below(5)");
    s.add("Walk").parent("Roam").behavior(Stride { steps: 4 })
        .every(ms(250), say("step")).may_switch_to("Idle");
    s.add("Back").parent("Roam").kind(Kind::ShallowHistory).start("Idle");
    s.add("Stunned").after_ticks(3, To::POP)
        .on_match(|e| matches!(e, Event::Poke), "Again").label("Poke");
    s.add("Fight").kind(Kind::Parallel).start(["Fire", "Stand"])
        .on_done("Decide")
        .on_match(hit(8), To::REVERT).label("flinch");
    s.add("Again").parent("Fight").kind(Kind::DeepHistory);
    s.add("Arms").parent("Fight");
    s.add("Aim").parent("Arms")
        .after_with(move |agent, _| ms(100) * agent.luck, "Fire").label("per_luck(100ms)");
    s.add("Fire").parent("Arms").check(|agent, _| (agent.luck > 6).then_some("Empty"));
    s.add("Empty").parent("Arms").kind(Kind::Final);
    s.add("Legs").parent("Fight").on_done_of("Arms", "Halt");
    s.add("Stand").parent("Legs")
        .on_match(|e| matches!(e, Event::Poke | Event::Hit(_)), "Strafe").label("Poke or Hit(0)");
    s.add("Strafe").parent("Legs");
    s.add("Halt").parent("Legs").kind(Kind::Final);
    s.add("Decide")
        .always("Back").guard(|agent, _| agent.luck < 2 || agent.luck % 2 == 0).label("luck_below(2) or even")
        .always("Fight");
    s.chart(Statechart).unwrap()
}

#[test]
fn file_gives_the_tables_of_its_twin_in_code() {
    assert_eq!(tables(&load(VERSION_1).unwrap()), tables(&twin()));
}

#[test]
fn file_runs_like_its_twin_in_code() {
    let run = play(load(VERSION_1).unwrap(), 3000);
    assert_eq!(run, play(twin(), 3000));
    for sign in ["vetoes", "pop", "flinch", "Arms done", "or even", "per_luck", "Poke or", "1.5s"] {
        assert!(run.contains(sign), "the run never got to `{sign}`");
    }
}

#[test]
fn outline_has_the_same_edges_without_the_hooks() {
    let (outline, twin) = (ChartFile::from_toml("", VERSION_1).unwrap().outline().unwrap(), twin());
    let edges = |outline: &hfsm_core::Outline| -> Vec<_> {
        let show = |edge| format!("{:?} {:?}", outline.edge(edge), outline.label(edge));
        outline.edges().map(show).collect()
    };
    assert_eq!(edges(&outline), edges(twin.outline()));
}

#[test]
fn code_can_add_the_states_that_a_file_names() {
    let toml = "version = 1\n[states.A]\nedges = [{ after_ticks = 1, to = 'FromCode' }]";
    let mut states = ChartFile::from_toml("", toml).unwrap().states(&hooks()).unwrap();
    states.add("FromCode");
    let mut machine = Machine::new(states.chart(Statechart).unwrap());
    machine.tick(&mut Agent::default(), Duration::ZERO).unwrap();
    assert!(machine.is_in("FromCode"));
}

#[cfg(feature = "serde")]
#[test]
fn behavior_from_a_file_is_saved_if_it_is_registered_so() {
    let (file, mut hooks) = (ChartFile::from_toml("", VERSION_1).unwrap(), hooks());
    hooks.saved_behavior("stride", |stride: Stride| stride);
    let chart = file.chart(&hooks, Statechart).unwrap();
    let mut machine = Machine::new(chart.clone());
    machine.start(&mut Agent::default()).unwrap();

    let loaded = Machine::load(chart, &machine.save().unwrap()).unwrap();
    assert_eq!(loaded.data::<Stride>("Walk").unwrap().steps, 3);
}
