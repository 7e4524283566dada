//! Properties that hold for any chart under any rule, tried on seeded random ones.
//!
//! `HFSM_CASES` sets how many cases each test runs, and `HFSM_SEED` the seed of the first. A failure
//! prints its seed, so `HFSM_SEED=<seed> HFSM_CASES=1` repeats it.

mod agent;
mod auditor;
mod blueprint;
mod cases;
mod composition;
mod copies;
mod crowds;
mod derived;
mod explaining;
mod frame_rate;
mod generated;
mod host;
mod invariants;
mod migration;
mod reported;
mod rules;
mod saves;
mod timer_heap;
mod wiring;
