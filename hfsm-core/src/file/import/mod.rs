//! Imports the formats of other statechart tools.
//!
//! An importer reads its document into a [`Model`](model::Model), and rewrites what its tool runs
//! differently in terms of ordinary edges, guards and built-in actions. The model then becomes the tree
//! that a TOML file would give, with positions that point into the original document.

mod done;
mod emit;
mod model;
#[cfg(feature = "scxml")]
mod scxml;
mod tree;
#[cfg(feature = "xstate")]
mod xstate;

#[cfg(feature = "scxml")]
pub(super) use scxml::import_scxml;
#[cfg(feature = "xstate")]
pub(super) use xstate::import_xstate;
