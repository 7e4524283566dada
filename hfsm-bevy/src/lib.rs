//! Runs [hfsm](hfsm_core)'s hierarchical state machines as Bevy components.
//!
//! A chart names [`Ecs`] as its context, a [`ChartPlugin`] drives it, and each entity that runs it
//! has a [`StateMachine`].
//!
//! ```
//! use bevy_app::App;
//! use bevy_ecs::prelude::*;
//! use bevy_time::TimePlugin;
//! use hfsm_bevy::{ChartPlugin, Ecs, StateMachine};
//! use hfsm_core::{Chart, Life, Statechart};
//!
//! #[derive(Component)]
//! struct Fuel(u32);
//!
//! #[derive(Chart, Clone, Copy, PartialEq, Debug)]
//! #[chart(context = Ecs<&'static mut Fuel>, rule = Statechart)]
//! enum Torch {
//!     #[state(on(Life::Update, |cx, _| cx.agent.0 -= 1), when(|cx, _| cx.agent.0 == 0, Out))]
//!     Lit,
//!     Out,
//! }
//!
//! let mut app = App::new();
//! app.add_plugins((TimePlugin, ChartPlugin::new(Torch::chart())));
//! let torch = app.world_mut().spawn((Fuel(1), StateMachine::new(Torch::chart()))).id();
//! app.update();
//! assert!(app.world().get::<StateMachine<Torch>>(torch).unwrap().is_in(Torch::Out));
//! ```
//!
//! | Feature | Adds |
//! |---|---|
//! | `asset` | Chart files as assets, with hot reload: `ChartPlugin::from_files` and `ChartHandle` |
//! | `reflect` | Machines in scenes: `ChartPlugin::reflect` |
//! | `inspect` | `InspectorPlugin`, which lists every machine in the live inspector |

#![warn(missing_docs)]

mod announce;
#[cfg(feature = "asset")]
mod asset;
mod change;
mod charts;
mod cloning;
mod component;
mod context;
mod error;
mod inbox;
#[cfg(feature = "inspect")]
mod inspect;
mod job;
mod journal;
mod machines;
mod mapping;
mod marker;
mod observed;
mod plugin;
mod replace;
mod rows;
mod run;
#[cfg(feature = "reflect")]
mod scene;
mod schedule;
#[cfg(any(feature = "asset", feature = "reflect"))]
mod type_path;

#[cfg(feature = "asset")]
pub use asset::{ChartAsset, ChartHandle};
pub use change::{Entered, Exited, Resumed, Suspended, Transition};
pub use component::{QueuedEvents, StateMachine};
pub use context::{Cx, Ecs, EcsChart};
pub use error::{Fault, MachineError, MarkerError};
#[cfg(feature = "inspect")]
pub use inspect::InspectorPlugin;
pub use job::TimeScale;
pub use journal::Journal;
pub use machines::Machines;
pub use observed::Observed;
pub use plugin::ChartPlugin;
pub use replace::{CurrentChart, Migrated};
pub use schedule::MachineSystems;

#[cfg(all(doctest, feature = "asset", feature = "inspect", feature = "reflect"))]
#[doc = include_str!("../../docs/bevy.md")]
mod manual {}
