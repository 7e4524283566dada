//! Ways to see and to test a machine. They know it only through [`Outline`](crate::Outline) and
//! [`Observer`](crate::Observer), as a user's own tools would.

#[cfg(feature = "testing")]
mod coverage;
#[cfg(feature = "diagram")]
mod diagram;
#[cfg(feature = "testing")]
mod explore;
#[cfg(feature = "testing")]
mod lint;
mod on_change;
#[cfg(feature = "replay")]
mod replay;
#[cfg(feature = "testing")]
mod scenario;
#[cfg(feature = "tracing")]
mod tracing;

#[cfg(feature = "tracing")]
pub use self::tracing::Tracing;
#[cfg(feature = "testing")]
pub use coverage::{Coverage, Missed};
#[cfg(feature = "diagram")]
pub use diagram::Diagram;
#[cfg(feature = "testing")]
pub use explore::*;
#[cfg(feature = "testing")]
pub use lint::{Lint, lint};
pub use on_change::{Change, OnChange};
#[cfg(feature = "replay")]
pub use replay::{Recorder, ReplayPage};
#[cfg(feature = "testing")]
pub use scenario::{Scenario, TestMachine};
