//! What can go wrong in a call on a crowd.

use alloc::vec::Vec;
use core::fmt;

use super::AgentId;
use crate::error::Error;
use crate::machine::Machine;
use crate::program::Chart;

/// Why a call on a crowd failed.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
pub enum CrowdError {
    /// The call was refused as a whole, and no agent was touched.
    #[error(transparent)]
    Refused(#[from] Error),
    /// The call failed for these agents, of which there is at least one. It ran for all the others.
    #[error("{}", summary(.0))]
    Agents(Vec<(AgentId, Error)>),
}

debug_as_display!(CrowdError);

fn summary(failures: &[(AgentId, Error)]) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        failures.iter().take(1).try_for_each(|(agent, error)| write!(f, "{agent}: {error}"))?;
        if failures.len() > 1 {
            write!(f, " (and {} more failed)", failures.len() - 1)
        } else {
            Ok(())
        }
    })
}

/// A machine of another chart, handed back with its agent by [`Crowd::insert`](crate::Crowd::insert).
#[derive(thiserror::Error)]
#[error("the machine runs another chart than the crowd; migrate it first")]
pub struct OtherChart<D: Chart, O, A> {
    /// The machine, unchanged.
    pub machine: Machine<D, O>,
    /// Its agent.
    pub agent: A,
}

impl<D: Chart, O, A> fmt::Debug for OtherChart<D, O, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
