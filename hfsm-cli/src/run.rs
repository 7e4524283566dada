//! `hfsm run`.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal, Write};
use std::mem::take;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Args;
use hfsm_core::{Recorder, StateId, Status, Trigger};
use serde_json::json;

use crate::command::{HELP, parse_command};
use crate::diagnostic::print_error;
use crate::load::{get_title, process_file};
use crate::output::write_file;
use crate::simulation::Simulation;

#[derive(Args)]
pub struct Options {
    file: PathBuf,
    /// Print one JSON object a line: after the start, and after each command
    #[arg(long)]
    json: bool,
    /// At the end of the input, write an HTML page that plays the run back
    #[arg(long, value_name = "PATH")]
    replay: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Json,
    /// Echoes each command.
    Transcript,
    /// Prompts, and lists the events that the active states take.
    Interactive,
}

pub fn run_chart(options: &Options) -> Result<ExitCode> {
    let recorder = if options.replay.is_some() { Recorder::new() } else { Recorder::last(1) };
    let mut simulation = process_file(&options.file, |file| Simulation::new(file, recorder))?;
    let style = match (options.json, io::stdin().is_terminal()) {
        (true, _) => Style::Json,
        (false, false) => Style::Transcript,
        (false, true) => Style::Interactive,
    };
    if style == Style::Interactive {
        writeln!(io::stdout(), "{HELP}\nEnd the input (Ctrl-D, or Ctrl-Z on Windows) to quit.\n")?;
    }

    let result = simulation.start().map(|()| true);
    let mut has_failed = result.is_err();
    print_step(&mut simulation, style, None, result)?;
    for (number, line) in (1..).zip(io::stdin().lines()) {
        let line = line.with_context(|| format!("line {number} of stdin cannot be read"))?;
        let line = line.trim_start_matches('\u{feff}').trim();
        if line.is_empty() || line.starts_with('#') {
            print_prompt(style)?;
            continue;
        }
        let mut result = parse_command(line).and_then(|command| simulation.execute(&command));
        if style != Style::Interactive {
            result = result.with_context(|| format!("line {number}"));
            has_failed |= result.is_err();
        }
        print_step(&mut simulation, style, Some(line), result)?;
    }

    if let Some(path) = &options.replay {
        let machine = &simulation.machine;
        write_file(path, &machine.observer().html(machine.outline(), &get_title(&options.file)))?;
    }
    Ok(if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// Prints what the start or `command` did. `result` is `Ok(false)` for an event that no edge took.
fn print_step(
    simulation: &mut Simulation,
    style: Style,
    command: Option<&str>,
    result: Result<bool>,
) -> Result<()> {
    let (actions, mut stdout) = (take(&mut simulation.environment.actions), io::stdout().lock());
    let leaves = Vec::from_iter(simulation.machine.leaves().map(|leaf| leaf.to_string()));
    let is_done = simulation.machine.status() == Status::Finished;
    if style == Style::Json {
        let time = simulation.time.as_secs_f64();
        let mut object = json!({ "command": command, "time": time, "leaves": leaves, "actions": actions, "done": is_done });
        if let Err(error) = result {
            object["error"] = format!("{error:#}").into();
        }
        return Ok(writeln!(stdout, "{object}")?);
    }

    if let (Style::Transcript, Some(command)) = (style, command) {
        writeln!(stdout, "> {command}")?;
    }
    actions.iter().try_for_each(|action| writeln!(stdout, "  do {action}"))?;
    match result {
        Ok(true) => {}
        Ok(false) => writeln!(stdout, "  ignored")?,
        Err(error) => print_error(&error),
    }
    writeln!(stdout, "  {} {}", if is_done { "finished in" } else { "in" }, leaves.join(", "))?;
    if style == Style::Interactive && !is_done {
        list_options(simulation).iter().try_for_each(|option| writeln!(stdout, "    {option}"))?;
    }
    print_prompt(style)
}

fn print_prompt(style: Style) -> Result<()> {
    if style == Style::Interactive {
        write!(io::stdout(), "> ")?;
        io::stdout().flush()?;
    }
    Ok(())
}

/// Describes the events and conditions for which the active states have edges, and the next timer.
fn list_options(simulation: &Simulation) -> BTreeSet<String> {
    let (machine, outline) = (&simulation.machine, simulation.machine.outline());
    let states = machine.active().filter_map(|state| outline.find(state)).chain([StateId::ROOT]);
    let edges = states.flat_map(|state| outline.edges_from(state)).filter(|&edge| {
        matches!(
            outline.edge(edge).trigger(),
            Trigger::Event | Trigger::When | Trigger::Always | Trigger::AfterComputed
        )
    });
    let timer = machine.next_timeout().filter(|timeout| timeout.as_secs() < u32::MAX.into());
    (edges.map(|edge| outline.explain(hfsm_core::Reason::Edge(edge)).to_string()))
        .chain(timer.map(|timeout| format!("timer in {timeout:?}")))
        .collect()
}
