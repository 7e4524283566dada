//! Why an exploration did not pass.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use crate::{Error, Name, OpaqueData};

/// Why an exploration did not pass.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ExploreError {
    /// A run breaks a property, returns an error or panics.
    #[error("{0}")]
    Failed(Box<Counterexample>),
    /// The search reached a limit, so situations remain unexplored.
    #[error(
        "the search was cut off by {limit} after {situation_count} situations, at depth {depth}\n\
         last situation: {last_situation}\n{}",
        describe_remedy(aged_states)
    )]
    #[non_exhaustive]
    CutOff {
        /// The limit that was reached.
        limit: SearchLimit,
        /// How many situations were found.
        situation_count: usize,
        /// How many inputs lead to `last_situation`.
        depth: usize,
        /// The situation that passed the limit. It usually shows the value that grows without bound.
        last_situation: String,
        /// The states whose age is read, and not bounded by [`max_age`](super::Explorer::max_age).
        aged_states: Vec<Name>,
    },
    /// A state has data that cannot be compared.
    #[error(transparent)]
    OpaqueData(#[from] OpaqueData),
    /// Two inputs have the same name, so a table or a counterexample would be ambiguous.
    #[error("two inputs are named `{name}`; remove or rename one")]
    DuplicateInput {
        /// The name that they share.
        name: String,
    },
    /// The explorer has an invariant that it would never check.
    #[error("`{name}` is checked after ticks, but no input ticks; add `tick` or `wait_for_timer`")]
    NoTickInput {
        /// The name of the invariant.
        name: String,
    },
}

debug_as_display!(ExploreError);

fn describe_remedy(aged_states: &[Name]) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        f.write_str("help: raise the limit, or bound what grows with `Explorer::abstracted`")?;
        aged_states.iter().try_for_each(|state| {
            write!(f, "\nhelp: the age of `{state}` is read, so it counts; bound it with `max_age`")
        })
    })
}

/// A limit of an [`Explorer`](super::Explorer), with its value.
#[derive(Clone, Copy, PartialEq, Eq, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SearchLimit {
    /// The number of situations.
    #[error("`max_situations({0})`")]
    Situations(u32),
    /// The number of inputs that lead to a situation.
    #[error("`max_depth({0})`")]
    Depth(u32),
    /// The number of bytes.
    #[error("`max_memory({0})`")]
    Memory(usize),
}

/// What went wrong at the end of a [`Counterexample`].
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Failure {
    /// The invariant with this name does not hold.
    #[error("the invariant \"{0}\" does not hold")]
    Invariant(String),
    /// No inputs lead to the goal with this name.
    #[error("\"{0}\" is not reachable")]
    Unreachable(String),
    /// The machine returned this error.
    #[error("the machine returned an error: {0}")]
    Error(Error),
    /// A hook, an input or a predicate panicked with this message. Catching it needs the `std` feature.
    #[error("the run panicked: {0}")]
    Panic(String),
}

/// A shortest run that fails. It displays as the failure, the trace and the code that repeats it.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Counterexample {
    /// What went wrong.
    pub failure: Failure,
    /// The names of the inputs after the start.
    pub inputs: Vec<String>,
    /// The trace of the run.
    pub trace: String,
    /// The situation at its end, unless it panicked.
    pub situation: Option<String>,
    /// A Rust statement that repeats the run as a [`Scenario`](crate::Scenario), given the `explorer`.
    pub scenario: String,
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.failure)?;
        match self.inputs.len() {
            0 => writeln!(f, "\nat the start:"),
            1 => writeln!(f, "\nafter 1 input:"),
            count => writeln!(f, "\nafter {count} inputs:"),
        }?;
        self.trace.lines().try_for_each(|line| writeln!(f, "  {line}"))?;
        self.situation.iter().try_for_each(|situation| writeln!(f, "situation: {situation}"))?;
        write!(f, "\nto repeat it:")?;
        self.scenario.lines().try_for_each(|line| write!(f, "\n  {line}"))
    }
}
