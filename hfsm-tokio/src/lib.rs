//! Runs an hfsm machine as a tokio task.
//!
//! A [`Runner`] owns the machine and its context, and sleeps until the next event or deadline. Any
//! number of [`Handle`]s send it events and watch its states. A state that holds a [`Task`] as its data
//! runs a future for as long as it is active.
//!
//! ```
//! use hfsm_core::{Chart, Machine, Own, Statechart};
//! use hfsm_tokio::{Runner, Task, Tasks};
//! use tokio::task::JoinError;
//!
//! #[derive(Debug)]
//! enum Event { Load, Loaded(u32), Panicked }
//!
//! impl From<JoinError> for Event {
//!     fn from(_: JoinError) -> Self { Self::Panicked }
//! }
//!
//! #[derive(Chart, Clone, Copy, PartialEq, Debug)]
//! #[chart(context = Own<Tasks<Event>, Event>, rule = Statechart)]
//! enum Page {
//!     #[state(on_event(Event::Load, Loading))]
//!     Empty,
//!     #[state(data(Task, |tasks, _| Ok(tasks.spawn(async { Ok(Event::Loaded(7)) }))))]
//!     #[state(on_event(Event::Loaded(7), Shown))]
//!     Loading,
//!     Shown,
//! }
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let (page, _) = Runner::new(Machine::new(Page::chart())).spawn(|tasks| tasks);
//! page.send(Event::Load).await?;
//! page.wait_until(Page::Shown).await?;
//! # Ok(()) }
//! ```

#![warn(missing_docs)]

mod handle;
mod runner;
mod task;

pub use handle::{Handle, SendError, WaitError};
pub use runner::Runner;
pub use task::{Task, TaskSender, Tasks};
