//! The traits by which users name a chart.

use super::Program;
use crate::chart::{Outline, StateId};
use crate::context::Context;
use crate::lifecycle::Lifecycle;
use crate::name::Named;

/// A kind of chart: an enum with `#[derive(Chart)]`, or [`Built`](crate::Built).
///
/// It is the parameter of [`Machine`](crate::Machine), and the bound for code that serves both.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a chart",
    note = "put `#[derive(Chart)]` on an enum of states; a `StateBuilder` makes a `Built<L, C>`"
)]
pub trait Chart: Sized + 'static {
    /// The chart's phases.
    type Life: Lifecycle;
    /// What its hooks work on.
    type Context: Context;
    /// How its machines report states: the enum itself, or [`Name`](crate::Name).
    type Name: Named + Clone + PartialEq + core::fmt::Debug;
    /// The value from which machines are made.
    type Definition: Definition<Chart = Self>;
    #[doc(hidden)]
    type Program: Program<Life = Self::Life, Context = Self::Context>;

    /// The name of `state`, which must not be the root. For observers, whose records hold ids.
    ///
    /// A derived chart has no variant for a step of a sequence or a state of a sub-chart, and gives the
    /// variant that contains it. [`Outline::name`] has its own name.
    fn name_at(outline: &Outline, state: StateId) -> Self::Name;

    /// Returns `false` if [`name_at`](Self::name_at) gives the name of an ancestor.
    #[doc(hidden)]
    #[inline]
    fn has_name(_state: StateId) -> bool {
        true
    }
}

/// What the hooks of the chart `D` receive.
pub type ContextOf<'a, D> = <<D as Chart>::Context as Context>::Of<'a>;

/// The events of the chart `D`.
pub type EventOf<D> = <<D as Chart>::Context as Context>::Event;

/// A validated, immutable chart that any number of machines share. Cloning it is cheap.
///
/// It comes from `MyEnum::chart()` or from [`StateBuilder::chart`](crate::StateBuilder::chart). The
/// trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a finished chart",
    note = "a builder gives one with `builder.chart(Statechart)?`, a derived enum with `MyEnum::chart()`"
)]
pub trait Definition: Sealed + Clone + Send + Sync + 'static {
    /// The kind of chart that this is.
    type Chart: Chart<Definition = Self>;

    /// The states and edges, for diagrams and other tools.
    fn outline(&self) -> &Outline;

    /// Whether `other` is this chart or a clone of it. Building the same states again makes another.
    fn is_same(&self, other: &Self) -> bool;

    #[doc(hidden)]
    fn program(&self) -> &<Self::Chart as Chart>::Program;
}

/// Not exported, so [`Definition`] cannot be implemented elsewhere.
pub trait Sealed {}
