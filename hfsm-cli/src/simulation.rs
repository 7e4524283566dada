//! A machine on stub hooks, driven by commands.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use hfsm_core::{
    ChartFile, Error, FileError, HookKind, Machine, Observer, Outline, Recorder, Trigger,
};

use crate::command::Command;
use crate::stubs::{Environment, StubChart, build_chart};

/// The most timers that one `wait` can fire.
const MAX_TIMERS: usize = 1_000_000;
const MAX_SEND_ROUNDS: usize = 1000;

pub struct Simulation {
    pub machine: Machine<StubChart, Recorder>,
    pub environment: Environment,
    pub time: Duration,
    /// The conditions that `set` has made true. The machine sees them from its next event or timer on, as
    /// in SCXML and XState, where time alone takes no eventless transition.
    true_conditions: BTreeSet<String>,
    /// The name of each hook, by its kind and its words.
    hook_names: BTreeMap<(HookKind, Vec<String>), String>,
    needs_ticks: bool,
}

/// Returns `true` if `outline` has an edge that only a tick can take.
pub fn has_polled_edges(outline: &Outline) -> bool {
    outline.edges().any(|edge| {
        matches!(
            outline.edge(edge).trigger(),
            Trigger::When | Trigger::AfterTicks(_) | Trigger::After(Duration::ZERO)
        )
    })
}

fn split_words(name: &str) -> Vec<String> {
    name.split_whitespace().map(String::from).collect()
}

impl Simulation {
    pub fn new(file: &ChartFile, recorder: Recorder) -> Result<Self, FileError> {
        let machine = Machine::new(build_chart(file)?).observed_by(recorder);
        Ok(Self {
            needs_ticks: has_polled_edges(machine.outline()),
            machine,
            environment: Environment::default(),
            time: Duration::ZERO,
            true_conditions: BTreeSet::new(),
            hook_names: file
                .hooks()
                .into_iter()
                .map(|(kind, name)| ((kind, split_words(&name)), name))
                .collect(),
        })
    }

    pub fn start(&mut self) -> Result<()> {
        self.machine.start(&mut self.environment)?;
        self.deliver_sent_events()
    }

    /// Returns `false` if `command` sent an event that no edge took.
    pub fn execute(&mut self, command: &Command<'_>) -> Result<bool> {
        match *command {
            Command::Send(event) => {
                self.publish_conditions();
                let is_taken = self.machine.send(&mut self.environment, event.to_owned())?;
                return self.deliver_sent_events().map(|()| is_taken);
            }
            Command::Wait(duration) => self.wait(duration)?,
            Command::SetCondition(name, value) => {
                let name = self.find_hook(HookKind::Condition, name)?;
                _ = if value {
                    self.true_conditions.insert(name)
                } else {
                    self.true_conditions.remove(&name)
                };
            }
            Command::SetDelay(name, delay) => {
                self.environment.delays.insert(self.find_hook(HookKind::Delay, name)?, delay);
            }
        }
        Ok(true)
    }

    fn find_hook(&self, kind: HookKind, name: &str) -> Result<String> {
        (self.hook_names.get(&(kind, split_words(name))).cloned()).with_context(|| {
            format!("the chart has no {kind} `{name}`; `hfsm check` lists its hooks")
        })
    }

    fn publish_conditions(&mut self) {
        self.environment.true_conditions.clone_from(&self.true_conditions);
    }

    /// Lets `duration` pass, and ends with a tick.
    fn wait(&mut self, duration: Duration) -> Result<()> {
        let mut remaining = duration;
        if self.needs_ticks {
            self.publish_conditions();
        } else {
            // What a timer sends without a delay must arrive before the next timer, so each gets a tick.
            for timer_count in 1.. {
                let Some(timeout) =
                    self.machine.next_timeout().filter(|&timeout| timeout <= remaining)
                else {
                    break;
                };
                self.publish_conditions();
                if timeout == remaining {
                    break;
                }
                ensure!(
                    timer_count <= MAX_TIMERS,
                    "this would fire over {MAX_TIMERS} timers; wait for less time"
                );
                remaining -= timeout;
                self.time = self.time.saturating_add(timeout);
                self.machine.tick(&mut self.environment, timeout)?;
                self.deliver_sent_events()?;
            }
        }
        self.time = self.time.saturating_add(remaining);
        self.machine.tick(&mut self.environment, remaining)?;
        self.deliver_sent_events()
    }

    fn deliver_sent_events(&mut self) -> Result<()> {
        let is_settled = deliver_sent_events(&mut self.machine, &mut self.environment)?;
        ensure!(
            is_settled,
            "the machine still sends events to itself after {MAX_SEND_ROUNDS} rounds; add a delay"
        );
        Ok(())
    }
}

/// Ticks without time until the machine has received what it sent to itself without a delay, which is
/// SCXML's external queue. Returns `false` if that does not end. A chart with polled edges is left
/// alone, because each tick could take one.
pub fn deliver_sent_events(
    machine: &mut Machine<StubChart, impl Observer>,
    environment: &mut Environment,
) -> Result<bool, Error> {
    for _ in 0..MAX_SEND_ROUNDS {
        if machine.next_timeout() != Some(Duration::ZERO) || has_polled_edges(machine.outline()) {
            return Ok(true);
        }
        machine.tick(environment, Duration::ZERO)?;
    }
    Ok(false)
}
