//! Deferred and delayed events, hooks that fail, owned data and `accepts`, in both chart forms.

use std::hint::black_box;
use std::time::Duration;

use hfsm_bench::race::Race;
use hfsm_core::{Built, Chart, Life, Machine, Own, Statechart, States, Step, To};

const DT: Duration = Duration::from_millis(16);

#[derive(PartialEq, Debug)]
enum Event {
    Plain,
    Job,
    Delay,
    Fail,
    Failed,
    Open(u64),
    Back,
}

type Counter = Own<u64, Event>;

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Counter, rule = Statechart, on_event(Event::Back, Idle))]
enum Service {
    #[state(defer(Event::Job), on_event(Event::Plain, Busy), on_event(Event::Fail, Broken))]
    #[state(on_event(Event::Open(_), Open), on_event(Event::Delay, stay, action = delay_event))]
    Idle,
    #[state(on_event(Event::Job, stay, action = count_job))]
    Busy,
    #[state(on(Life::Enter, fail_entry), on_event(Event::Failed, Idle))]
    Broken,
    #[state(data(u64, take_payload))]
    Open,
}

fn delay_event(_: &mut u64, step: &mut Step<Event>) {
    step.raise_after(DT, Event::Plain);
}

fn count_job(count: &mut u64, _: &mut Step<Event>) {
    *count += 1;
}

fn fail_entry(_: &mut u64, _: &mut Step<Event>) -> Result<(), Event> {
    Err(Event::Failed)
}

fn take_payload(_: &mut u64, step: &mut Step<Event>) -> Result<u64, Event> {
    let Some(Event::Open(payload)) = step.take_event() else { return Err(Event::Failed) };
    Ok(payload)
}

fn build_service() -> Built<Life, Counter> {
    let mut states = States::<Life, Counter>::new();
    states.root().on_event(Event::Back, "Idle");
    (states.add("Idle").defer(|event| *event == Event::Job, None))
        .on_event(Event::Plain, "Busy")
        .on_event(Event::Fail, "Broken")
        .on_match(|event| matches!(event, Event::Open(_)), "Open")
        .on_event(Event::Delay, To::STAY)
        .action(delay_event);
    states.add("Busy").on_event(Event::Job, To::STAY).action(count_job);
    states.add("Broken").on(Life::Enter, fail_entry).on_event(Event::Failed, "Idle");
    states.add("Open").data(take_payload);
    states.chart(Statechart).unwrap()
}

fn send<D: Chart<Context = Counter>>(machine: &mut Machine<D>, count: &mut u64, event: Event) {
    assert!(machine.send(count, black_box(event)).unwrap());
}

/// Each cycle but the last has two switches, and ends in `Idle`.
fn bench_form<D: Chart<Context = Counter>>(race: &mut Race, form: &str, machine: &Machine<D>) {
    let mut bench_cycle = |name: &str, run_cycle: fn(&mut Machine<D>, &mut u64)| {
        race.chore(&format!("{name}/{form}"), 1, || {
            let (mut machine, mut count) = (machine.clone(), 0);
            machine.start(&mut count).unwrap();
            move || run_cycle(black_box(&mut machine), &mut count)
        });
    };
    bench_cycle("plain", |machine, count| {
        send(machine, count, Event::Plain);
        send(machine, count, Event::Back);
    });
    bench_cycle("deferred", |machine, count| {
        send(machine, count, Event::Job);
        send(machine, count, Event::Plain);
        send(machine, count, Event::Back);
    });
    bench_cycle("delayed", |machine, count| {
        send(machine, count, Event::Delay);
        machine.tick(count, DT).unwrap();
        send(machine, count, Event::Back);
    });
    bench_cycle("failed-entry", |machine, count| send(machine, count, Event::Fail));
    bench_cycle("owned-data", |machine, count| {
        send(machine, count, Event::Open(7));
        send(machine, count, Event::Back);
    });
    bench_cycle("accepts", |machine, count| {
        assert!(machine.accepts(count, black_box(Event::Plain)))
    });
}

fn main() {
    let mut race = Race::from_args();
    bench_form(&mut race, "derived", &Machine::new(Service::chart()));
    bench_form(&mut race, "built", &Machine::new(build_service()));
    race.finish();
}
