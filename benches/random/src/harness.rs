//! Verifies that the contenders of a scenario do the same work, and times them interleaved.

use std::time::{Duration, Instant};

use crate::agent::{Event, Random};
use crate::contender::{Contender, ContenderKind, Scenario};

/// The number of samples for each contender. It is odd, so the median is a sample.
const ROUND_COUNT: usize = 15;

/// The approximate duration of one round, which takes one sample of every contender.
const ROUND_DURATION: Duration = Duration::from_millis(20);

pub struct Measurement {
    pub scenario: &'static Scenario,
    /// The median time of each contender, in nanoseconds for each agent and step.
    medians: Vec<(ContenderKind, f64)>,
}

impl Measurement {
    pub fn get_nanos(&self, kind: ContenderKind) -> Option<f64> {
        self.medians.iter().find(|(other, _)| *other == kind).map(|&(_, nanos)| nanos)
    }
}

type Entry = (ContenderKind, Box<dyn Contender>);

/// Times every contender of `scenario` with `agent_count` agents. Crowds need more than one.
///
/// All contenders run the same steps. Returns an error if their checksums differ, before or after
/// the timed rounds.
pub fn measure_scenario(
    scenario: &'static Scenario,
    agent_count: usize,
) -> Result<Measurement, String> {
    let factories =
        scenario.factories.iter().filter(|(kind, _)| agent_count > 1 || !kind.is_crowd());
    let mut contenders =
        Vec::from_iter(factories.map(|&(kind, create)| (kind, create(agent_count))));
    let mut random = Random::new(1);

    // The warm-up spreads the agents over the states, and its duration sets the length of a round.
    let warm_up_events = random.generate_events(if agent_count == 1 { 4096 } else { 128 });
    let warm_up_duration: Duration = run_round(&mut contenders, &warm_up_events).iter().sum();
    verify_checksums(scenario, &contenders)?;
    let scale = ROUND_DURATION.div_duration_f64(warm_up_duration);
    let step_count = (warm_up_events.len() as f64 * scale).ceil() as usize;

    // Each round has new events, so that the branch predictor cannot learn the sequence.
    let rounds = Vec::from_iter(
        (0..ROUND_COUNT).map(|_| run_round(&mut contenders, &random.generate_events(step_count))),
    );
    verify_checksums(scenario, &contenders)?;

    let medians = contenders.iter().enumerate().map(|(index, (kind, _))| {
        let mut samples = Vec::from_iter(rounds.iter().map(|round| round[index]));
        samples.sort();
        (*kind, samples[ROUND_COUNT / 2].as_nanos() as f64 / (step_count * agent_count) as f64)
    });
    Ok(Measurement { scenario, medians: medians.collect() })
}

/// Runs `events` on each contender in turn, and returns their durations.
fn run_round(contenders: &mut [Entry], events: &[Event]) -> Vec<Duration> {
    Vec::from_iter(contenders.iter_mut().map(|(_, contender)| {
        let start = Instant::now();
        contender.run_steps(events);
        start.elapsed()
    }))
}

fn verify_checksums(scenario: &Scenario, contenders: &[Entry]) -> Result<(), String> {
    let checksums = Vec::from_iter(
        contenders.iter().map(|(kind, contender)| (kind, contender.compute_checksum())),
    );
    if checksums.iter().all(|(_, checksum)| *checksum == checksums[0].1) {
        return Ok(());
    }
    Err(format!("the checksums of `{}` differ: {checksums:x?}", scenario.format_name()))
}

/// Runs `step_count` steps of one agent without timing them, and returns the checksum.
///
/// The setup does not depend on `step_count`, so a profiler can subtract a run with zero steps.
pub fn run_untimed(mut contender: Box<dyn Contender>, step_count: usize) -> u64 {
    let events = Random::new(1).generate_events(1 << 16);
    for first_step in (0..step_count).step_by(events.len()) {
        contender.run_steps(&events[..events.len().min(step_count - first_step)]);
    }
    contender.compute_checksum()
}
