//! Damaged files give a chart that runs or an error with a line, and never a panic.

use hfsm_core::{ChartFile, FileError, Location, Statechart};

use crate::game::{VERSION_1, hooks, load, play};

/// Replaces or removes a word, a line or a byte, so that many results are still valid syntax.
fn mutate(original: &str, rng: &mut fastrand::Rng) -> Vec<u8> {
    let separators: &[u8] = [&b"\n"[..], b" ", b"\"", b" \n.\"[]{},:"][rng.usize(..4)];
    let mut parts: Vec<_> =
        original.as_bytes().split_inclusive(|b| separators.contains(b)).collect();
    for _ in 0..rng.usize(1..4) {
        let (a, b) = (rng.usize(..parts.len()), rng.usize(..parts.len()));
        parts[a] = if rng.u8(..4) == 0 { b"" } else { parts[b] };
    }
    let mut bytes = parts.concat();
    match rng.u8(..10) {
        0 => bytes.truncate(rng.usize(..=bytes.len())),
        1 => bytes.insert(rng.usize(..=bytes.len()), rng.u8(..)),
        _ => {}
    }
    bytes
}

#[test]
fn mutated_toml_runs_or_is_refused_with_a_line() {
    let (mut rng, mut built) = (fastrand::Rng::with_seed(6), 0);
    for _ in 0..2000 {
        let toml = mutate(VERSION_1, &mut rng);
        match load(&toml) {
            Ok(chart) => built += !play(chart, 30).is_empty() as u32,
            Err(FileError::Mistakes { mistakes, .. }) => {
                let lines = 1..=toml.split(|&byte| byte == b'\n').count();
                assert!(!mistakes.is_empty());
                assert!(mistakes.iter().all(|mistake| {
                    matches!(mistake.location, Location::Line { line, .. } if lines.contains(&line))
                }));
            }
            Err(other) => panic!("{other}"),
        }
    }
    assert!((100..1900).contains(&built), "{built} were built, so one side is hardly tested");
}

#[test]
fn mutated_json_runs_or_is_refused_with_a_path() {
    let json = serde_json::to_string_pretty(&ChartFile::from_toml("", VERSION_1).unwrap()).unwrap();
    let (mut rng, mut refused) = (fastrand::Rng::with_seed(6), 0);
    for _ in 0..2000 {
        let Ok(file) = serde_json::from_slice::<ChartFile>(&mutate(&json, &mut rng)) else {
            continue;
        };
        match file.chart(&hooks(), Statechart) {
            Ok(chart) => drop(play(chart, 30)),
            Err(error) => refused += error.to_string().starts_with("chart: states[") as u32,
        }
    }
    assert!(refused > 20, "only {refused} got as far as the reader");
}
