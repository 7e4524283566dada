//! The tables that describe a chart, and their validation.
//!
//! Layout and validation are `const fn`s, so the builder runs them at run time and the derive at
//! compile time.

mod countdown;
mod domain;
mod edge;
mod features;
mod layout;
mod lookup;
mod node;
mod outline;
mod table;
mod validate;

pub use countdown::{Countdown, CountdownKind};
pub(crate) use domain::{TransitionDomain, compute_declared_domain};
pub(crate) use edge::Class;
pub use edge::{Edge, EdgeId, Effect, Reason, Trigger, compute_repeat_duration};
pub use features::Features;
pub use layout::compute_depths;
pub(crate) use layout::{Shape, compute_layout, get_finishing_state};
pub use node::{HookSet, Kind, Node, StateId};
pub(crate) use outline::EventLimits;
pub use outline::{Limits, MAX_DEPTH, MAX_STATES, Outline};
pub(crate) use table::Table;
pub use validate::Flaw;
#[cfg(feature = "alloc")]
pub(crate) use validate::next_certain_leaf;
pub(crate) use validate::{countdown_flaw, edge_flaw, endless_leaf, state_flaw};
