//! `hfsm explore`.
//!
//! Conditions belong to inputs, not to situations, so that they do not multiply the situations. Which of them
//! an input depends on shows only when it runs, so the search is repeated until it finds no new input.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt;
use std::io::{self, Write};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Result, bail};
use clap::Args;
use hfsm_core::{
    ChartFile, Error, Exploration, ExploreError, Explorer, FileError, HookKind, Machine, Name,
    TestMachine,
};

use crate::load::process_file;
use crate::simulation::{deliver_sent_events, has_polled_edges};
use crate::stubs::{Environment, StubChart, build_chart};

const MAX_INPUTS: usize = 2000;
const DEFAULT_MAX_SITUATIONS: usize = 10_000;
/// Bounds the product of situations and inputs, unless `--max-situations` is given.
const DEFAULT_MAX_TRANSITIONS: usize = 500_000;

/// The length of every named delay.
const NAMED_DELAY: Duration = Duration::from_secs(1);

#[derive(Args)]
pub struct Options {
    file: PathBuf,
    /// Stop the search after this many situations [default: 10,000, and fewer for a chart with many inputs]
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u32).range(1..))]
    max_situations: Option<u32>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Stimulus {
    /// Starts again. It applies only to these leaves, which a start with no true condition reaches.
    Restart(Vec<Name>),
    Send(String),
    /// A tick in which no time passes.
    Tick,
    WaitForTimer,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Input {
    stimulus: Stimulus,
    true_conditions: BTreeSet<String>,
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.stimulus {
            Stimulus::Restart(_) => f.write_str("restart"),
            Stimulus::Send(event) => write!(f, "send {event:?}"),
            Stimulus::Tick => f.write_str("tick"),
            Stimulus::WaitForTimer => f.write_str("wait for timer"),
        }?;
        let conditions =
            Vec::from_iter(self.true_conditions.iter().map(|condition| format!("[{condition}]")));
        if conditions.is_empty() { Ok(()) } else { write!(f, " with {}", conditions.join(" ")) }
    }
}

impl Input {
    /// Applies this input, unless it equals one with fewer conditions here. Adds to `inputs` each variant that
    /// makes one more condition true.
    fn apply(
        &self,
        machine: &mut TestMachine<StubChart>,
        environment: &Environment,
        inputs: &RefCell<BTreeSet<Self>>,
    ) -> Result<(), Error> {
        let is_restart = matches!(self.stimulus, Stimulus::Restart(_));
        let is_unconditional = self.true_conditions.is_empty() && !is_restart;
        let (result, asked) = match is_unconditional {
            true => self.run(machine, environment),
            false => self.run(&mut machine.clone(), environment),
        };
        if !self.true_conditions.iter().all(|condition| asked.contains(condition)) {
            return Ok(());
        }
        // A condition that was asked before a true one belongs to an earlier branch of the decision tree.
        for condition in
            asked.iter().rev().take_while(|condition| !self.true_conditions.contains(*condition))
        {
            let mut variant = self.clone();
            variant.true_conditions.insert(condition.clone());
            inputs.borrow_mut().insert(variant);
        }
        if is_unconditional {
            return result;
        }
        // Conditions that stay true can form a loop that the program's actions would end, so errors are skipped.
        if result.is_ok() && !self.true_conditions.is_empty() {
            self.run(machine, environment).0
        } else {
            Ok(())
        }
    }

    /// Also returns the conditions that were asked, in the order of their first call.
    fn run(
        &self,
        machine: &mut TestMachine<StubChart>,
        environment: &Environment,
    ) -> (Result<(), Error>, Vec<String>) {
        let environment = &mut Environment {
            true_conditions: self.true_conditions.clone(),
            ..environment.clone()
        };
        let result = match &self.stimulus {
            Stimulus::Restart(leaves) if machine.leaves().eq(leaves.iter().cloned()) => {
                machine.stop(environment).and_then(|()| machine.start(environment))
            }
            Stimulus::Restart(_) => Ok(()),
            Stimulus::Send(event) => machine.send(environment, event).map(drop),
            Stimulus::Tick => machine.tick(environment, Duration::ZERO),
            Stimulus::WaitForTimer => {
                machine.next_timeout().map_or(Ok(()), |timeout| machine.tick(environment, timeout))
            }
        };
        // Events that keep sending each other stay pending, and the next wait continues with them.
        let result = result.and_then(|()| deliver_sent_events(machine, environment).map(drop));
        (result, take_asked_conditions(environment))
    }
}

fn take_asked_conditions(environment: &mut Environment) -> Vec<String> {
    environment.asked_conditions.take().unwrap_or_default().into_inner()
}

/// The inputs in which no condition is true.
fn list_inputs(file: &ChartFile, chart: &StubChart, environment: &Environment) -> BTreeSet<Input> {
    let events = file.hooks().into_iter().filter(|(kind, _)| *kind == HookKind::Event);
    // A wildcard is sent as its prefix, or verbatim if an exact edge for the prefix could hide it. SCXML has
    // no exact edges, and its labels show no `.*`.
    let outline = chart.outline();
    let labels = outline.edges().filter_map(|edge| outline.label(edge));
    let label_words = BTreeSet::from_iter(labels.flat_map(str::split_whitespace));
    let names = BTreeSet::from_iter(events.map(|(_, name)| name));
    let sends = names.iter().map(|name| match name.strip_suffix(".*") {
        Some(prefix) if !(names.contains(prefix) && label_words.contains(name.as_str())) => prefix,
        _ => name,
    });
    let mut stimuli = Vec::from_iter(
        sends.filter(|name| !is_generated(name)).map(|name| Stimulus::Send(name.into())),
    );
    stimuli.push(Stimulus::WaitForTimer);
    stimuli.extend(has_polled_edges(outline).then_some(Stimulus::Tick));

    let (mut machine, mut environment) = (Machine::new(chart.clone()), environment.clone());
    if machine.start(&mut environment).is_ok()
        && !take_asked_conditions(&mut environment).is_empty()
    {
        stimuli.push(Stimulus::Restart(machine.leaves().collect()));
    }
    stimuli
        .into_iter()
        .map(|stimulus| Input { stimulus, true_conditions: BTreeSet::new() })
        .collect()
}

/// Returns `true` for the events that only an imported machine itself produces.
fn is_generated(event: &str) -> bool {
    ["done.state.", "xstate.done.state.", "xstate.after."]
        .iter()
        .any(|prefix| event.starts_with(prefix))
}

/// Also returns whether every input that was found has been tried.
fn explore_file(
    file: &ChartFile,
    max_situations: Option<u32>,
) -> Result<(Exploration<StubChart>, bool), FileError> {
    let chart = build_chart(file)?;
    let delays = file.hooks().into_iter().filter(|(kind, _)| *kind == HookKind::Delay);
    let environment = Environment {
        delays: delays.map(|(_, name)| (name, NAMED_DELAY)).collect(),
        asked_conditions: Some(RefCell::default()),
        ..Environment::default()
    };
    let environment = Rc::new(environment);
    let inputs = Rc::new(RefCell::new(list_inputs(file, &chart, &environment)));
    loop {
        let known_inputs = inputs.borrow().clone();
        let affordable = DEFAULT_MAX_TRANSITIONS / known_inputs.len();
        let situation_limit =
            max_situations.unwrap_or(affordable.min(DEFAULT_MAX_SITUATIONS) as u32);
        // Delayed events that are never cancelled make each situation on an endless path larger than the last.
        let depth_limit = max_situations.unwrap_or(100 + 2 * chart.outline().states().len() as u32);
        let mut explorer = Explorer::abstracted(chart.clone(), (*environment).clone(), |_| ())
            .data::<String>()
            .max_depth(depth_limit)
            .max_situations(situation_limit);
        for input in known_inputs.iter().take(MAX_INPUTS) {
            let input = input.clone();
            let (inputs, environment) = (Rc::clone(&inputs), Rc::clone(&environment));
            explorer = explorer.call(input.to_string(), move |machine, _| {
                input.apply(machine, &environment, &inputs)
            });
        }
        let exploration = explorer.explore_partially();
        let input_count = inputs.borrow().len();
        if input_count == known_inputs.len()
            || input_count > MAX_INPUTS
            || exploration.get_error().is_some()
        {
            return Ok((exploration, input_count <= MAX_INPUTS));
        }
    }
}

pub fn print_exploration(options: &Options) -> Result<()> {
    let (exploration, has_all_inputs) =
        process_file(&options.file, |file| explore_file(file, options.max_situations))?;
    write!(io::BufWriter::new(io::stdout()), "{}\n{exploration}", exploration.build_table())?;
    match exploration.get_error() {
        Some(ExploreError::CutOff { situation_count, .. }) => {
            bail!(
                "the search is incomplete: it stopped after {situation_count} situations; give a larger `--max-situations`"
            )
        }
        Some(error) => bail!("{error}"),
        None if !has_all_inputs => bail!(
            "the search is incomplete: the chart has over {MAX_INPUTS} combinations of events and conditions"
        ),
        None => Ok(()),
    }
}
