//! A chart of timers and events does the same over a span of time however that is cut into ticks.

use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use hfsm_core::{Built, Crowd, Kind, Life, Machine, Own, Statechart, States, Step, To};

use crate::cases::{Draw, for_seeds};

/// Each hook's name, and the age that it saw.
type Log = Vec<(String, Duration)>;
type Cx = Own<Log, u8>;

const SPAN_COUNT: usize = 6;

/// Multiples of 10 ms, so that many deadlines are equal.
fn draw_delay(rng: &mut Rng) -> Duration {
    Duration::from_millis(10 * rng.u64(1..=30))
}

fn create_hook(
    name: String,
    raised: Option<u8>,
) -> impl Fn(&mut Log, &mut Step<u8>) + Send + Sync + 'static {
    move |log, step| {
        log.push((name.clone(), step.time_in_state()));
        raised.into_iter().for_each(|event| step.raise(event));
    }
}

fn draw_chart(rng: &mut Rng) -> Built<Life, Cx> {
    let state_count = rng.usize(3..12);
    let names: Arc<[String]> = (0..state_count).map(|index| format!("S{index}")).collect();
    let parents: Vec<_> =
        (0..state_count).map(|index| rng.usize(..=index).checked_sub(1)).collect();
    let mut states = States::<Life, Cx>::new();
    for (index, name) in names.iter().enumerate() {
        let state = states.add(name);
        if let Some(parent) = parents[index] {
            state.parent(&names[parent]);
        }
        if parents.contains(&Some(index)) && rng.percent(40) {
            state.kind(Kind::Parallel);
        }
        state.on(Life::Enter, create_hook(format!("+{name}"), None));
        state.on(Life::Exit, create_hook(format!("-{name}"), None));
        for edge in 0..rng.usize(..4) {
            let (label, target) = (format!("{name}.{edge}"), rng.pick(&names));
            let raised = rng.percent(30).then(|| rng.u8(..3));
            let (delay, action) = (draw_delay(rng), create_hook(label.clone(), raised));
            match rng.u8(..8) {
                0 | 1 => _ = state.every(delay, action),
                2 => _ = state.after(delay, To::STAY).action(action),
                3 => _ = state.after_with(move |_, _| delay, &target).action(action),
                4 | 5 => _ = state.after(delay, &target).action(action),
                _ => _ = state.on_event(rng.u8(..3), &target).action(create_hook(label, None)),
            }
        }
    }
    states.chart(Statechart).unwrap()
}

/// Random ticks, of 1 ms to the whole span, whose sum is `span`.
fn cut_span(span: Duration, rng: &mut Rng) -> Vec<Duration> {
    let (max_millis, mut remaining, mut ticks) = (rng.pick(&[7, 40, 2000]), span, Vec::new());
    while !remaining.is_zero() {
        let dt = remaining.min(Duration::from_millis(rng.u64(1..=max_millis)));
        ticks.push(dt);
        remaining -= dt;
    }
    ticks
}

#[test]
fn the_cuts_make_no_difference_alone_in_a_crowd_or_across_saves() {
    for_seeds(300, &["regions", "many timers in a span"], |rng, reached| {
        let chart = draw_chart(rng);
        let mut machines = [(); 4].map(|()| (Machine::new(chart.clone()), Log::new()));
        let mut crowd = Crowd::new(chart.clone());
        let agents = [(); 40].map(|()| crowd.spawn(Log::new()));
        for _ in 0..SPAN_COUNT {
            let (span, event) = (draw_delay(rng) * 5, rng.u8(..3));
            let [(reference, expected), (cut, cut_log), (saved, saved_log), (idle, idle_log)] =
                &mut machines;
            // With the shortest delay as `dt`, every timer fires at the very end of a tick.
            let (step, logged_count) = (Duration::from_millis(10), expected.len());
            for _ in 0..span.as_millis() / step.as_millis() {
                reference.tick(expected, step).unwrap();
            }
            reached.note("regions", reference.leaves().count() > 1);
            reached.note("many timers in a span", expected.len() > logged_count + 20);

            cut_span(span, rng).into_iter().for_each(|dt| cut.tick(cut_log, dt).unwrap());
            cut_span(span, rng).into_iter().for_each(|dt| crowd.tick(&(), dt).unwrap());
            for dt in cut_span(span, rng) {
                saved.tick(saved_log, dt).unwrap();
                *saved = Machine::load(chart.clone(), &saved.save().unwrap()).unwrap();
            }
            idle.advance(idle_log, span).unwrap();

            crowd.send_all(&(), event).unwrap();
            machines.iter_mut().for_each(|(machine, log)| _ = machine.send(log, event).unwrap());
        }
        let [(_, expected), others @ ..] = &machines;
        others.iter().for_each(|(_, log)| assert_eq!(log, expected));
        agents.iter().for_each(|&agent| assert_eq!(crowd.agent(agent), Some(expected)));
    });
}
