//! Times hfsm beside its peers on seeded random charts, which `generator/build.rs` emits.
//!
//! Without arguments, it prints Markdown tables. `run SHAPE/STYLE CONTENDER STEP_COUNT` runs one agent
//! of one contender without timing it, for a profiler, and prints its checksum.

mod contender;
mod harness;
mod report;

// A build with `HFSM_SCENARIOS` uses only part of these two modules.
#[allow(dead_code)]
mod agent;
#[allow(dead_code)]
mod table;

#[allow(unused, clippy::all)]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/generated.rs"));
}

use std::process::ExitCode;

use generated::{SCENARIOS, SEED};
// Keeps the dependency in use if `HFSM_SCENARIOS` selects no scenario with a statig peer.
use statig as _;

/// Unoptimised, the warm-up of 4,096 agents alone would take minutes.
const AGENT_COUNTS: [usize; 2] = [1, if cfg!(debug_assertions) { 256 } else { 4096 }];

fn main() -> ExitCode {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let result = match arguments.as_slice() {
        [] => run_benchmark(),
        [command, scenario, contender, step_count] if command == "run" => {
            run_contender(scenario, contender, step_count)
        }
        _ => Err("expected no arguments, or `run SHAPE/STYLE CONTENDER STEP_COUNT`".to_owned()),
    };
    if let Err(message) = result {
        eprintln!("error: {message}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn run_benchmark() -> Result<(), String> {
    let profile = if cfg!(debug_assertions) { "debug" } else { "release" };
    println!("# Random charts, seed {SEED}, {profile} build\n");
    println!("A ratio is the peer's time divided by hfsm's, so hfsm is faster above 1.");

    let mut results = Vec::new();
    for agent_count in AGENT_COUNTS {
        let measurements = SCENARIOS
            .iter()
            .map(|scenario| harness::measure_scenario(scenario, agent_count))
            .collect::<Result<Vec<_>, _>>()?;
        report::print_details(agent_count, &measurements);
        results.push((agent_count, measurements));
    }
    for (agent_count, measurements) in results {
        report::print_summary(agent_count, &measurements);
    }
    Ok(())
}

fn run_contender(
    scenario_name: &str,
    contender_name: &str,
    step_count: &str,
) -> Result<(), String> {
    let scenario = SCENARIOS
        .iter()
        .find(|scenario| scenario.format_name() == scenario_name)
        .ok_or_else(|| format!("this build has no scenario `{scenario_name}`"))?;
    let (_, create) =
        scenario.factories.iter().find(|(kind, _)| kind.get_name() == contender_name).ok_or_else(
            || format!("scenario `{scenario_name}` has no contender `{contender_name}`"),
        )?;
    let step_count = step_count
        .parse()
        .map_err(|_| format!("STEP_COUNT must be a non-negative integer, but is `{step_count}`"))?;
    println!("{:016x}", harness::run_untimed(create(1), step_count));
    Ok(())
}
