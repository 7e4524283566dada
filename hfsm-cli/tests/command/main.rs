//! The `hfsm` binary, run as a user runs it.

mod check;
mod explore;
mod harness;
mod output;
mod run;
mod schema;
