//! Hierarchical, rule-driven state machines for game characters, UI flows, services and firmware.
//!
//! The goals, in order:
//!
//! 1. Exact: every call has one documented order of hooks, and events follow the W3C SCXML algorithm.
//! 2. Short to write: the phases are your enum, and what a switch does to them is your [`LifeRule`].
//! 3. Fast: a derived chart compiles to straight-line code for each leaf, and a warm machine never
//!    allocates.
//! 4. Small: safe Rust, `no_std`, no allocator for a derived chart, and one engine behind everything.
//!
//! ```
//! use core::time::Duration;
//! use hfsm_core::{Life, Machine, Own, StateBuilder, Statechart, States};
//!
//! struct Player { holds_w: bool, x: f32 }
//!
//! struct Hero;
//!
//! impl StateBuilder<Life, Own<Player>> for Hero {
//!     fn build(&self, states: &mut States<Life, Own<Player>>) {
//!         states.add("Ground");
//!         states.add("Idle").parent("Ground").when(|player, _| player.holds_w, "Move");
//!         states.add("Move").parent("Ground").on(Life::Update, |player, _| player.x += 1.0);
//!     }
//! }
//!
//! let mut hero = Machine::new(Hero.chart(Statechart)?);
//! hero.tick(&mut Player { holds_w: true, x: 0.0 }, Duration::from_millis(16))?;
//! assert!(hero.is_in("Ground") && hero.is_in("Move"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A chart comes from a [`StateBuilder`] or from [`#[derive(Chart)]`](macro@Chart), and a [`Machine`]
//! runs it.

#![no_std]
#![warn(missing_docs)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

/// Makes errors debug as their message, because that is what `unwrap` and a failing `main` print.
macro_rules! debug_as_display {
    ($($error:ty),+) => {$(
        impl core::fmt::Debug for $error {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                core::fmt::Display::fmt(self, f)
            }
        }
    )+};
}

mod behavior;
#[cfg(feature = "alloc")]
mod builder;
mod chart;
#[cfg(feature = "serde")]
mod codec;
#[cfg(feature = "alloc")]
mod compare;
mod context;
#[cfg(feature = "alloc")]
mod crowd;
mod derived;
mod engine;
mod error;
#[cfg(feature = "toml")]
mod file;
mod lifecycle;
mod machine;
#[cfg(feature = "alloc")]
mod migrate;
mod name;
mod observer;
#[doc(hidden)]
pub mod private;
mod program;
mod rule;
mod runtime;
#[cfg(feature = "serde")]
mod save;
mod step;
mod tools;
#[cfg(feature = "alloc")]
mod trace;

pub use behavior::Behavior;
#[cfg(feature = "alloc")]
pub use builder::{
    BuildError, Built, ChoiceOptions, DataOptions, EdgeOptions, Mistake, State, StateBuilder,
    States, To,
};
pub use chart::{
    Edge, EdgeId, Effect, Flaw, Kind, Limits, MAX_DEPTH, MAX_STATES, Outline, Reason, StateId,
    Trigger,
};
#[cfg(feature = "alloc")]
pub use compare::{Comparator, OpaqueData};
pub use context::{Actor, AsEvent, Context, HookResult, InWorld, Own};
#[cfg(feature = "alloc")]
pub use crowd::{
    AgentId, Agents, Arrays, Crowd, CrowdContext, CrowdError, Emitter, Emitting, Lend, OtherChart,
    Outbox,
};
#[cfg(feature = "std")]
pub use crowd::{FlockMember, FlockWorld, Flocking, Neighbour, Neighbours};
pub use derived::Derived;
pub use error::Error;
#[cfg(feature = "toml")]
pub use file::{ChartFile, FileError, FileMistake, HookKind, Location, Registry};
/// A chart from an enum.
///
/// ```
/// use core::time::Duration;
/// use hfsm_core::{Chart, Machine, Own, Statechart};
///
/// #[derive(Debug)]
/// enum Reply { Token(u32), Refused }
///
/// #[derive(Chart, Clone, Copy, PartialEq, Debug)]
/// #[chart(context = Own<Option<u32>, Reply>, rule = Statechart)]
/// enum Login {
///     #[state(on_event(Reply::Token(new), In, action = |token, _| *token = Some(*new)))]
///     #[state(on_event(Reply::Refused, Out), after(Duration::from_secs(5), Out))]
///     Waiting,
///     In,
///     Out,
/// }
///
/// let (mut login, mut token) = (Machine::new(Login::chart()), None);
/// login.send(&mut token, Reply::Token(7))?;
/// assert_eq!((login.leaf(), token), (Some(Login::In), Some(7)));
/// # Ok::<(), hfsm_core::Error>(())
/// ```
///
pub use hfsm_derive::Chart;
pub use hfsm_derive::{Lifecycle, Named, SubChart};
pub use lifecycle::{Life, Lifecycle};
#[cfg(feature = "alloc")]
pub use machine::Explanation;
pub use machine::{Machine, Outcome};
#[cfg(feature = "alloc")]
pub use migrate::{Loss, Migration};
pub use name::{Name, NameEnum, Named};
#[cfg(feature = "alloc")]
pub use observer::Explainer;
pub use observer::{Call, EdgeResult, Observer, Record};
pub use program::{Chart, ContextOf, Definition, EventOf};
pub use rule::{EnterUpdate, Entry, LifeRule, Order, Scope, Statechart, Switch};
pub use runtime::Status;
#[cfg(feature = "serde")]
pub use save::{CrowdSave, LoadError, Save, SaveError};
pub use step::Step;
#[cfg(feature = "diagram")]
pub use tools::Diagram;
#[cfg(feature = "tracing")]
pub use tools::Tracing;
pub use tools::{Change, OnChange};
#[cfg(feature = "testing")]
pub use tools::{
    Counterexample, DeadEnd, Explorable, Exploration, ExploreError, Explorer, Failure, Input,
    InputPath, PathStep, SearchLimit, TableRow, TestMachine, TransitionTable, ValueOf,
};
#[cfg(feature = "testing")]
pub use tools::{Coverage, Lint, Missed, Scenario, lint};
#[cfg(feature = "replay")]
pub use tools::{Recorder, ReplayPage};
#[cfg(feature = "alloc")]
pub use trace::Trace;
