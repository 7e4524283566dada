//! Why a save could not be made or loaded.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use crate::{AgentId, Error, Loss, Name};

/// Why a machine or a crowd could not be saved.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SaveError {
    /// An active or suspended state has data, and has not opted in to saving it.
    #[error(
        "the data of `{state}` cannot be saved; give it with `saved_behavior`, or add `save` to its `#[state(..)]`"
    )]
    Unsaved {
        /// The state.
        state: Name,
    },
    /// The `Serialize` of a state's data failed, or the data would not load as it is.
    #[error("the data of `{state}` cannot be saved: {reason}")]
    Data {
        /// The state.
        state: Name,
        /// What is wrong with the data.
        reason: String,
    },
    /// The `Serialize` of an agent's own data failed, or the data would not load as it is.
    #[error("the data of {agent} cannot be saved: {reason}")]
    Agent {
        /// The agent.
        agent: AgentId,
        /// What is wrong with the data.
        reason: String,
    },
    /// The machine holds deferred, delayed or queued events, and its chart cannot save them.
    #[error(
        "the deferred, delayed or queued events cannot be saved; add `save_events` to `#[chart(..)]`, or call it on the builder"
    )]
    UnsavedEvents,
    /// The `Serialize` of a deferred, delayed or queued event failed, or the event would not load as it is.
    #[error("a deferred, delayed or queued event cannot be saved: {reason}")]
    Event {
        /// What is wrong with the event.
        reason: String,
    },
    /// The crowd still holds what its hooks have emitted.
    #[error("the crowd's output would be lost; call `drain_output` before saving")]
    Undrained,
    /// A hook has panicked, so the machine may be halfway through a switch.
    #[error("poisoned: a hook panicked in an earlier call, so the machine cannot be saved")]
    Poisoned,
}

/// Why a save could not be loaded.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// A later release wrote the save.
    #[error("the save has the newer format version {format}; this release reads up to {supported}")]
    Newer {
        /// The version of the save.
        format: u32,
        /// The latest version that this release reads.
        supported: u32,
    },
    /// No release writes this.
    #[error("this is not a save, or it is damaged beyond its checksum")]
    NotASave,
    /// The save has changed since it was made.
    #[error("the save is damaged: its checksum is {stored}, but its contents give {computed}")]
    Damaged {
        /// The checksum in the save.
        stored: u32,
        /// The checksum of what is there now.
        computed: u32,
    },
    /// No machine can run under the chart's rule, as with [`Error::RuleExits`].
    #[error("{}", Error::RuleExits)]
    RuleExits,
    /// The chart cannot hold these parts of the save.
    #[error("the save does not fit the chart: {}; `salvage` loads the rest", list(.0))]
    Misfit(Vec<Loss>),
    /// A state has gained children or a region, which only hooks could enter.
    #[error(
        "the save has no state for a child or region of `{state}`; `salvage` enters the default"
    )]
    Incomplete {
        /// The state.
        state: Name,
    },
    /// An agent's own data does not fit its type.
    #[error("the data of {agent} does not fit: {reason}")]
    Agent {
        /// The agent.
        agent: AgentId,
        /// What does not fit.
        reason: String,
    },
    /// The chart cannot hold an agent's machine. This is the first such agent.
    #[error("{agent}: {cause}")]
    Machine {
        /// The agent.
        agent: AgentId,
        /// What loading that machine alone would give.
        cause: Box<LoadError>,
    },
}

debug_as_display!(SaveError, LoadError);

fn list(losses: &[Loss]) -> impl fmt::Display {
    const SHOWN: usize = 5;
    fmt::from_fn(move |f| {
        for (index, loss) in losses.iter().take(SHOWN).enumerate() {
            write!(f, "{}{loss}", if index == 0 { "" } else { "; " })?;
        }
        if losses.len() > SHOWN { write!(f, "; and {} more", losses.len() - SHOWN) } else { Ok(()) }
    })
}
