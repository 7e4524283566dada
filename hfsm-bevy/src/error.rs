//! What can go wrong with a machine or a marker.

use std::any::type_name;
use std::fmt;

use bevy_ecs::error::Severity;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParamValidationError;
use hfsm_core::LoadError;

/// A fault in one entity's machine.
///
/// The plugin hands these to Bevy's error handler, and goes on with the other machines.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
#[error("the `{chart}` machine of entity {entity}{}: {fault}", in_brackets(.name))]
#[non_exhaustive]
pub struct MachineError {
    /// The entity that has the machine.
    pub entity: Entity,
    /// Its `Name`, if it has one and the error comes through Bevy's handler.
    pub name: Option<Box<str>>,
    /// The type of the chart.
    pub chart: &'static str,
    /// What went wrong.
    pub fault: Fault,
}

/// The cause of a [`MachineError`].
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// A call on the machine failed.
    #[error(transparent)]
    Machine(#[from] hfsm_core::Error),
    /// The entity does not match the query of the chart's context. To Bevy this is a warning.
    #[error("no hook can run until the entity has the components for `{query}`")]
    MissingComponents {
        /// The type of the query.
        query: &'static str,
    },
    /// A system parameter of the chart's context cannot be had, such as a resource that is missing or a
    /// `Single` without a match. To Bevy this is a warning.
    #[error("no hook can run until `{parameter}` is available: {reason}")]
    MissingParameter {
        /// The `W` of the context.
        parameter: &'static str,
        /// What Bevy has said.
        reason: Box<str>,
    },
    /// The entity's [`TimeScale`](crate::TimeScale) is negative, NaN or too large.
    #[error(
        "its `TimeScale` is {0}, which does not give a valid `dt`; use a finite number from 0 up"
    )]
    InvalidTimeScale(Box<str>),
    /// A machine in a scene could not be loaded.
    #[error("it cannot be loaded from the scene: {0}")]
    Load(Box<LoadError>),
    /// A machine in a scene names a chart that this app does not have.
    #[error("it cannot be loaded from the scene without {0}")]
    UnknownChart(Box<str>),
    /// [`Machines::drive`](crate::Machines::drive) did not find the machine.
    #[error("there is none: the entity is gone, is filtered out, or has no such `StateMachine`")]
    NoMachine,
}

impl MachineError {
    pub(crate) fn new<D>(entity: Entity, fault: Fault) -> Self {
        Self { entity, name: None, chart: type_name::<D>(), fault }
    }
}

impl From<LoadError> for Fault {
    fn from(error: LoadError) -> Self {
        Self::Load(Box::new(error))
    }
}

impl Fault {
    pub(crate) fn from_query<A>() -> Self {
        Self::MissingComponents { query: type_name::<A>() }
    }

    pub(crate) fn from_parameter<W>(error: &SystemParamValidationError) -> Self {
        Self::MissingParameter { parameter: type_name::<W>(), reason: (*error.message).into() }
    }

    /// Whether the machine waits for a part of its context.
    pub(crate) fn is_stall(&self) -> bool {
        matches!(self, Self::MissingComponents { .. } | Self::MissingParameter { .. })
    }
}

/// The warning that a loaded or replaced chart lacks a state that has a marker.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
#[error(
    "`{chart}` has no state `{state}` to mark with `{marker}`; if it was renamed, list `{state}` in its `former_names`"
)]
#[non_exhaustive]
pub struct MarkerError {
    /// The path of the chart's file, or else its type.
    pub chart: Box<str>,
    /// The state that the plugin names.
    pub state: hfsm_core::Name,
    /// The type of the marker.
    pub marker: &'static str,
}

/// A system returns one error at most, so each goes to Bevy as a failing command of its own.
#[cold]
pub(crate) fn report<D>(commands: &mut Commands, entity: Entity, fault: Fault) {
    let severity = if fault.is_stall() { Severity::Warning } else { Severity::Panic };
    let error = MachineError::new::<D>(entity, fault);
    commands.queue(move |world: &mut World| -> Result {
        let name = world.get::<Name>(entity).map(|name| name.as_str().into());
        Err(BevyError::new(severity, MachineError { name, ..error }))
    });
}

fn in_brackets(name: &Option<Box<str>>) -> impl fmt::Display {
    fmt::from_fn(move |f| name.iter().try_for_each(|name| write!(f, " ({name})")))
}
