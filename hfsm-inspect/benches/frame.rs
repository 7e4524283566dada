//! The time that the inspector adds to a frame of 1,000 listed machines, one of which is followed.
//!
//! `cargo bench -p hfsm-inspect`

use std::hint::black_box;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use hfsm_core::{Built, Life, Machine, Observer, Own, Statechart, States};
use hfsm_inspect::Inspector;
use serde_json::{Value, json};

const MACHINE_COUNT: u32 = 1000;
const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);
const FRAME_COUNT: usize = 600;

type Guard = Built<Life, Own<u32>>;

/// Three levels, with conditions on each, and a switch about every 20 ticks.
fn build_chart() -> Guard {
    let mut states = States::<Life, Own<u32>>::new();
    states
        .add("Alive")
        .when(|age, _| *age == u32::MAX, "Dead")
        .on(Life::Update, |age, _| *age += 1);
    states.add("Patrol").parent("Alive").when(|age, _| age % 200 == 0, "Combat");
    states.add("Idle").parent("Patrol").after(FRAME * 17, "Walk");
    states.add("Walk").parent("Patrol").after(FRAME * 31, "Idle");
    states.add("Combat").parent("Alive").when(|age, _| age % 200 == 100, "Patrol");
    states.add("Chase").parent("Combat").when(|age, _| age % 23 == 0, "Strike");
    states.add("Strike").parent("Combat").after(FRAME * 11, "Chase");
    states.add("Dead");
    states.chart(Statechart).expect("the chart is valid")
}

/// Runs frames at 60 Hz, and prints how long their work takes.
fn time_frames(
    label: &str,
    machines: &mut [Machine<Guard, impl Observer>],
    should_pause: impl Fn() -> bool,
) {
    let mut ages = Vec::from_iter(0..MACHINE_COUNT);
    let mut times = Vec::from_iter((0..FRAME_COUNT).map(|_| {
        let start = Instant::now();
        assert!(!should_pause());
        for (machine, age) in machines.iter_mut().zip(&mut ages) {
            machine.tick(black_box(age), FRAME).expect("no hook fails");
        }
        let time = start.elapsed();
        thread::sleep(FRAME.saturating_sub(time));
        time
    }));
    times.sort();
    let [median, p99] = [50, 99].map(|percent| times[FRAME_COUNT * percent / 100]);
    let [median_share, p99_share] = [median, p99].map(|time| 100.0 * time.div_duration_f64(FRAME));
    println!(
        "{label}: median {median:.0?} ({median_share:.2}% of a frame), p99 {p99:.0?} ({p99_share:.2}%)"
    );
}

fn post(inspector: &Inspector, path: &str, body: &Value) -> String {
    let response = ureq::post(inspector.url() + path).send_json(body);
    response.and_then(|response| response.into_body().read_to_string()).expect("the server answers")
}

/// Polls as the page does, with a search that tests every machine. Returns the server's time for each poll.
fn poll_until(inspector: &Inspector, is_done: &AtomicBool) -> Duration {
    let (mut poll, mut times) = (json!({ "query": "guard 1" }), Vec::new());
    while !is_done.load(Ordering::Relaxed) {
        let start = Instant::now();
        let body = post(inspector, "poll", &poll);
        times.push(start.elapsed());
        let status: Value = serde_json::from_str(&body).expect("the status is JSON");
        poll["recordingId"] = status["followed"]["recordingId"].clone();
        poll["firstStep"] =
            (status["followed"]["endStep"].as_u64().expect("a machine is followed") - 1).into();
    }
    times.sort();
    times[times.len() / 2]
}

fn main() {
    let machine = Machine::new(build_chart());
    time_frames("without an inspector", &mut vec![machine.clone(); MACHINE_COUNT as usize], || {
        false
    });

    let inspector = Inspector::start_at(([127, 0, 0, 1], 0)).expect("a port is free");
    let attach = |index| inspector.attach(format!("Guard {index}"), machine.clone());
    let mut machines = Vec::from_iter((0..MACHINE_COUNT).map(attach));
    let status: Value =
        serde_json::from_str(&post(&inspector, "poll", &json!({}))).expect("the status is JSON");
    post(
        &inspector,
        "command",
        &json!({ "kind": "follow", "machine": status["machines"][0]["id"] }),
    );
    // A full recording takes the server longest to copy.
    (0..4000).for_each(|mut age| machines[0].tick(&mut age, FRAME).expect("no hook fails"));

    let is_done = AtomicBool::new(false);
    thread::scope(|scope| {
        let poller = scope.spawn(|| poll_until(&inspector, &is_done));
        time_frames("listed, one followed", &mut machines, || inspector.should_pause());
        is_done.store(true, Ordering::Relaxed);
        let time = poller.join().expect("the poller does not panic");
        println!("round trip of a poll, with the server's pause of 100 ms: median {time:.1?}");
    });
}
