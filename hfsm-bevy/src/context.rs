//! What hooks get to work on.

use std::fmt::Debug;
use std::marker::PhantomData;

use bevy_ecs::prelude::*;
use bevy_ecs::query::IterQueryData;
use bevy_ecs::system::SystemParam;
use hfsm_core::{Chart, Context};

/// The context of a chart that runs in Bevy. Its hooks receive a [`Cx`].
///
/// - `A` is what the hooks need of their own entity, as in a `Query`: `&'static mut Health`, a tuple,
///   or a type that derives `QueryData`.
/// - `W` is what they need of the rest of the world, as any system parameter: `Res<'static, Score>`,
///   a tuple, or a type that derives `SystemParam`.
/// - `E` is the type of the chart's events.
///
/// Every lifetime in `A` and `W` is written `'static`.
pub struct Ecs<A = (), W = (), E = ()>(PhantomData<fn(A, W, E)>);

impl<A, W, E> Context for Ecs<A, W, E>
where
    A: IterQueryData + 'static,
    W: SystemParam + 'static,
    E: Debug + Send + Sync + 'static,
{
    type Of<'a> = Cx<'a, A, W>;
    type Event = E;
}

/// What hooks receive under [`Ecs`]. A function of your own can name it as
/// [`ContextOf<MyChart>`](hfsm_core::ContextOf).
pub struct Cx<'a, A: IterQueryData, W: SystemParam> {
    /// The entity that has the machine.
    pub entity: Entity,
    /// Its components.
    pub agent: A::Item<'a, 'a>,
    /// The resources and other system parameters.
    pub world: W::Item<'a, 'a>,
    /// Applied after the system or observer that runs the hook.
    pub commands: Commands<'a, 'a>,
}

/// A chart whose context is [`Ecs`]: the bound for generic code. Every such chart implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a chart that runs in Bevy",
    note = "give the chart the context `Ecs<Components, SystemParams, Event>`"
)]
pub trait EcsChart:
    Chart<Context = Ecs<Self::Agent, Self::World, Self::Event>, Name: Send + Sync>
{
    /// The `A` of its context.
    type Agent: IterQueryData + 'static;
    /// The `W` of its context.
    type World: SystemParam + 'static;
    /// The `E` of its context.
    type Event: Debug + Send + Sync + 'static;
}

#[diagnostic::do_not_recommend]
impl<D, A, W, E> EcsChart for D
where
    D: Chart<Context = Ecs<A, W, E>, Name: Send + Sync>,
    A: IterQueryData + 'static,
    W: SystemParam + 'static,
    E: Debug + Send + Sync + 'static,
{
    type Agent = A;
    type World = W;
    type Event = E;
}
