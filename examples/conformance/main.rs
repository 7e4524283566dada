//! Runs statechart conformance cases: JSON files with a chart, events and the expected traces.
//!
//! ```text
//! cargo run --release --example conformance -- [--crowd] [--reload] DIR...
//! ```
//!
//! The runner only translates. Choosing, ordering and running transitions is the library's work.

mod case;
mod chart;
mod host;
mod script;

use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use hfsm_core::{StateBuilder, Statechart, Status};
use walkdir::WalkDir;

use case::{Case, Expected, Step};
use host::{Alone, Host, InCrowd};
use script::Script;

/// Runs every `.json` case below the folders, and prints each mismatch.
#[derive(Parser)]
struct Options {
    /// Folders of cases, or single cases.
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Run each case's machine inside a crowd of others.
    #[arg(long)]
    crowd: bool,
    /// Save the machine to bytes and load it again after the start and after every step.
    #[arg(long)]
    reload: bool,
}

fn main() -> ExitCode {
    let options = Options::parse();
    let (mut passed, mut failed) = (0, 0);
    for entry in options
        .folders
        .iter()
        .flat_map(|folder| WalkDir::new(folder).follow_links(true).sort_by_file_name())
    {
        let outcome = match entry {
            Ok(entry)
                if entry.file_type().is_dir()
                    || entry.path().extension() != Some("json".as_ref()) =>
            {
                continue;
            }
            Ok(entry) => {
                run(entry.path(), &options).with_context(|| entry.path().display().to_string())
            }
            Err(error) => Err(error.into()),
        };
        match outcome {
            Ok(()) => passed += 1,
            Err(error) => {
                failed += 1;
                println!("{error:#}");
            }
        }
    }
    if passed + failed == 0 {
        println!("found no `.json` case");
    }
    println!("{passed} passed, {failed} failed");
    if passed > 0 && failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn run(path: &Path, options: &Options) -> Result<()> {
    let case: Case = serde_json::from_slice(&std::fs::read(path)?)?;
    let (chart, script) = (case.chart(Statechart)?, Script::new(case.counters.clone()));
    let host: &mut dyn Host = if options.crowd {
        &mut InCrowd::new(chart, script)
    } else {
        &mut Alone::new(chart, script)
    };
    let conclude = |host: &mut dyn Host, leaves, expected| {
        if options.reload {
            host.reload()?;
        }
        compare(host, leaves, expected)
    };
    host.start().and_then(|()| conclude(host, &case.initial, &case.start)).context("start")?;
    for (number, step) in (1..).zip(&case.steps) {
        deliver(host, step)
            .and_then(|()| conclude(host, &step.leaves, &step.expected))
            .with_context(|| format!("step {number} ({})", step.event))?;
    }
    Ok(())
}

fn deliver(host: &mut dyn Host, step: &Step) -> Result<()> {
    if let Some(until_ms) = step.wait_ms.map(|wait_ms| host.script().now_ms + wait_ms) {
        while let Some(event) = host.script().next_send(until_ms) {
            host.send(event)?;
        }
    }
    host.send(step.event.clone())
}

/// Uses up the trace so far.
fn compare(host: &mut dyn Host, leaves: &[String], expected: &Expected) -> Result<()> {
    let (machine, trace) = (host.machine(), std::mem::take(&mut host.script().trace));
    let only = |prefix| {
        trace.iter().filter_map(|line| line.strip_prefix(prefix)).map(String::from).collect()
    };
    same("trace", expected.trace.as_ref(), &trace)?;
    same("exits", expected.exits.as_ref(), &only("exit:"))?;
    same("entries", expected.entries.as_ref(), &only("enter:"))?;
    same("leaves", Some(leaves), &Vec::from_iter(machine.leaves().map(|leaf| leaf.to_string())))?;
    same("done", expected.done.as_ref(), &(machine.status() == Status::Finished))
}

fn same<T: PartialEq + Debug + ?Sized>(what: &str, expected: Option<&T>, actual: &T) -> Result<()> {
    let expected = expected.unwrap_or(actual);
    ensure!(expected == actual, "{what}\n  expected {expected:?}\n  got      {actual:?}");
    Ok(())
}
