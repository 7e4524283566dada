//! SCXML documents and XState machines, and the built-in hooks to which they are lowered.

mod builtins;
mod delays;
mod export;
mod harness;
mod limits;
mod saved_forms;
mod scxml;
mod xstate;
