//! How a crowd makes a context for each of its agents.

use alloc::vec::Vec;
use core::borrow::BorrowMut;
use core::cell::RefCell;
use core::fmt::Debug;
use core::marker::PhantomData;

use super::snapshot::Snapshot;
use super::{AgentId, Arrays};
use crate::chart::Outline;
use crate::context::{Actor, Context, InWorld, Own};

/// A context that a [`Crowd`](crate::Crowd) can make for each agent: [`Own`], `Flocking`, and any that is
/// [`Lend`], as [`InWorld`] and [`Emitting`] are. It is the bound for generic code.
#[diagnostic::on_unimplemented(
    message = "a crowd cannot make the context `{Self}` for its agents",
    note = "use `Own`, `InWorld`, `Emitting` or `Flocking`, or implement `Lend`"
)]
pub trait CrowdContext: Context {
    /// One agent's own data, which the crowd stores.
    type Agent;
    /// What the host lends to all agents for the length of a call.
    type World<'w>: ?Sized;
    /// What hooks can emit for the host.
    type Output;

    #[doc(hidden)]
    type Snapshot: Snapshot<Self::Agent>;
    #[doc(hidden)]
    type Arrays: Arrays + ?Sized;

    /// Only a flock calls `get_membership`, so that other contexts do not pay for it.
    #[doc(hidden)]
    fn lend<'a>(
        agent: &'a mut Self::Agent,
        world: &'a Self::World<'_>,
        outbox: &'a Outbox<Self::Output>,
        get_membership: impl FnOnce() -> Membership<'a, Self>,
    ) -> impl BorrowMut<Self::Of<'a>>;

    /// Lends `body` the host's arrays.
    #[doc(hidden)]
    #[inline]
    fn with_slices<R>(_: &Self::World<'_>, body: impl FnOnce(Slices<'_, Self>) -> R) -> R {
        body(Default::default())
    }
}

pub(super) type Slices<'a, C> = <<C as CrowdContext>::Arrays as Arrays>::Slices<'a>;

/// What the context of a flock's agent is made from, besides its data and the world.
#[cfg_attr(not(feature = "std"), allow(dead_code))]
pub struct Membership<'a, C: CrowdContext + ?Sized> {
    pub(super) id: AgentId,
    pub(super) outline: &'a Outline,
    pub(super) snapshot: &'a C::Snapshot,
    /// The host's arrays from the first index of the agent's block on.
    pub(super) block_slices: Slices<'a, C>,
}

/// Makes a context of your own from one agent's data, a shared world and an outbox, for a crowd.
///
/// ```
/// use hfsm_core::{Context, Lend, Outbox};
///
/// struct Scene<'a> { x: &'a mut f32, walls: &'a [f32] }
///
/// struct Game;
///
/// impl Context for Game {
///     type Of<'a> = Scene<'a>;
///     type Event = ();
/// }
///
/// impl Lend for Game {
///     type Agent = f32;
///     type World<'w> = [f32];
///     type Output = ();
///
///     fn lend<'a>(x: &'a mut f32, walls: &'a Self::World<'_>, _: &'a Outbox<()>) -> Scene<'a> {
///         Scene { x, walls }
///     }
/// }
/// ```
pub trait Lend: Context {
    /// One agent's own data, which the crowd stores.
    type Agent;
    /// What the host lends to all agents for the length of a call.
    type World<'w>: ?Sized;
    /// What hooks can emit for the host.
    type Output;

    /// The context for one agent.
    fn lend<'a>(
        agent: &'a mut Self::Agent,
        world: &'a Self::World<'_>,
        outbox: &'a Outbox<Self::Output>,
    ) -> Self::Of<'a>;
}

#[diagnostic::do_not_recommend]
impl<C: Lend> CrowdContext for C {
    type Agent = C::Agent;
    type World<'w> = C::World<'w>;
    type Output = C::Output;
    type Snapshot = ();
    type Arrays = ();

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn lend<'a>(
        agent: &'a mut C::Agent,
        world: &'a Self::World<'_>,
        outbox: &'a Outbox<C::Output>,
        _: impl FnOnce() -> Membership<'a, Self>,
    ) -> impl BorrowMut<C::Of<'a>> {
        <C as Lend>::lend(agent, world, outbox)
    }
}

/// Collects what hooks emit for the host, such as projectiles to spawn.
#[derive(Debug)]
pub struct Outbox<T>(RefCell<Vec<T>>);

impl<T> Outbox<T> {
    /// Adds `output` after what has been emitted so far.
    pub fn emit(&self, output: T) {
        self.0.borrow_mut().push(output);
    }

    /// Removes what has been emitted, in order.
    pub fn drain(&mut self) -> impl Iterator<Item = T> {
        self.0.get_mut().drain(..)
    }

    /// Runs `body` with an outbox that appends to `output`, which keeps everything if `body` panics.
    #[inline]
    pub(super) fn fill<R>(output: &mut Vec<T>, body: impl FnOnce(&Self) -> R) -> R {
        struct Guard<'a, T>(Outbox<T>, &'a mut Vec<T>);

        impl<T> Drop for Guard<'_, T> {
            fn drop(&mut self) {
                core::mem::swap(self.0.0.get_mut(), self.1);
            }
        }

        body(&Guard(Self(RefCell::new(core::mem::take(output))), output).0)
    }
}

impl<T> Default for Outbox<T> {
    fn default() -> Self {
        Self(RefCell::new(Vec::new()))
    }
}

/// The context in which hooks receive an [`Emitter`] of `T`, and events are `E`.
pub struct Emitting<A, W, T, E = ()>(PhantomData<fn(A, W, T, E)>);

/// An agent to change, a world to read and an outbox: what hooks receive under [`Emitting`].
#[derive(Debug)]
pub struct Emitter<'a, A, W, T> {
    /// The data of the one who acts.
    pub agent: &'a mut A,
    /// What all agents share.
    pub world: &'a W,
    /// Where to emit what the host should do to that world.
    pub outbox: &'a Outbox<T>,
}

impl<A: 'static, W: 'static, T: 'static, E: Debug + Send + Sync + 'static> Context
    for Emitting<A, W, T, E>
{
    type Of<'a> = Emitter<'a, A, W, T>;
    type Event = E;
}

impl<A: 'static, W: 'static, T: 'static, E: Debug + Send + Sync + 'static> Lend
    for Emitting<A, W, T, E>
{
    type Agent = A;
    type World<'w> = W;
    type Output = T;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn lend<'a>(
        agent: &'a mut A,
        world: &'a Self::World<'_>,
        outbox: &'a Outbox<T>,
    ) -> Self::Of<'a> {
        Emitter { agent, world, outbox }
    }
}

impl<A: 'static, W: 'static, E: Debug + Send + Sync + 'static> Lend for InWorld<A, W, E> {
    type Agent = A;
    type World<'w> = W;
    type Output = ();

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn lend<'a>(agent: &'a mut A, world: &'a Self::World<'_>, _: &'a Outbox<()>) -> Self::Of<'a> {
        Actor { agent, world }
    }
}

impl<A: 'static, E: Debug + Send + Sync + 'static> CrowdContext for Own<A, E> {
    type Agent = A;
    type World<'w> = ();
    type Output = ();
    type Snapshot = ();
    type Arrays = ();

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn lend<'a>(
        agent: &'a mut A,
        _: &'a Self::World<'_>,
        _: &'a Outbox<()>,
        _: impl FnOnce() -> Membership<'a, Self>,
    ) -> impl BorrowMut<Self::Of<'a>> {
        agent
    }
}
