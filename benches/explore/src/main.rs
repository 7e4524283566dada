//! Prints the time and the peak memory of an exhaustive search, for each contender.
//!
//! Each run is a process of its own, so that none inherits another's heap.

mod model;
mod with_hfsm;
mod with_stateright;

use std::error::Error;
use std::process::Command;
use std::time::Instant;

use model::{Map, Position, SITUATIONS_PER_CELL};

type Search = fn(Position) -> usize;

const CONTENDERS: [(&str, Search); 4] = [
    ("hfsm, derived", with_hfsm::explore_derived),
    ("hfsm, built", with_hfsm::explore_built),
    ("stateright", |start| with_stateright::explore(start, 1)),
    ("stateright, 2 threads", |start| with_stateright::explore(start, 2)),
];
const RUN_COUNT: usize = 5;

const USAGE: &str = "usage: hfsm-bench-explore deep|shallow SITUATION_COUNT [CONTENDER]";

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let (map, count, contender) = match &arguments[..] {
        [map, count, contender @ ..] if map == "deep" => (Map::Deep, count, contender.first()),
        [map, count, contender @ ..] if map == "shallow" => {
            (Map::Shallow, count, contender.first())
        }
        _ => return Err(USAGE.into()),
    };
    let cell_count = count.parse::<u32>()?.div_ceil(SITUATIONS_PER_CELL).max(1);
    let situation_count = cell_count * SITUATIONS_PER_CELL;
    let Some(contender) = contender else { return print_comparison(&arguments, situation_count) };
    let (_, search) = CONTENDERS.iter().find(|(name, _)| name == contender).ok_or(USAGE)?;

    let begin = Instant::now();
    assert_eq!(search(Position::new(map, cell_count)), situation_count as usize);
    let seconds = begin.elapsed().as_secs_f64();
    // The peak resident memory in KiB. Only Linux has this file.
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
    println!("{seconds} {}", peak.unwrap_or("NaN"));
    Ok(())
}

/// Runs this program with `arguments` for each contender, and prints the run with the median time.
fn print_comparison(arguments: &[String], situation_count: u32) -> Result<(), Box<dyn Error>> {
    let mut samples = CONTENDERS.map(|_| Vec::new());
    // Interleaved, so that a change in load affects all contenders.
    for _ in 0..RUN_COUNT {
        for ((name, _), samples) in CONTENDERS.iter().zip(&mut samples) {
            let output =
                Command::new(std::env::current_exe()?).args(arguments).arg(name).output()?;
            let text = String::from_utf8(output.stdout)?;
            let (seconds, kibibytes) = text
                .trim()
                .split_once(' ')
                .ok_or_else(|| String::from_utf8_lossy(&output.stderr))?;
            samples.push((seconds.parse::<f64>()?, kibibytes.parse::<f64>()?));
        }
    }
    for ((name, _), mut samples) in CONTENDERS.iter().zip(samples) {
        samples.sort_by(|left, right| left.0.total_cmp(&right.0));
        let (seconds, kibibytes) = samples[RUN_COUNT / 2];
        let (milliseconds, mebibytes) = (seconds * 1e3, kibibytes / 1024.0);
        let rate = f64::from(situation_count) / seconds / 1e6;
        println!("{name:22} {milliseconds:6.0} ms {rate:6.2} million/s {mebibytes:5.0} MiB");
    }
    Ok(())
}
