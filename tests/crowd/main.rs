//! What a crowd promises, on both chart forms and at sizes that take each way of ticking.

#[allow(unused_macros)]
#[macro_use]
#[path = "../contract/declare.rs"]
mod declare;
#[macro_use]
mod rig;

mod allocation;
mod batches;
mod calls;
mod failures;
mod flocks;
mod handles;
mod memory;
mod moving;
mod output;
#[cfg(feature = "rayon")]
mod parallel;
mod settling;
mod sleepers;
