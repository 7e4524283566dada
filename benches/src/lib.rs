//! The scenarios in which hfsm is timed beside its peers. `docs/performance.md` describes them.

pub mod agent;
#[cfg(feature = "bevy")]
pub mod bevy;
pub mod events;
pub mod race;
pub mod sentry;
pub mod shapes;
pub mod sleepers;
pub mod ticker;
