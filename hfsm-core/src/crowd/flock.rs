//! The context in which agents read each other and write into the host's arrays.

use core::borrow::BorrowMut;
use core::fmt::{self, Debug};
use core::marker::PhantomData;
use std::sync::{Mutex, TryLockError};

use super::block::BLOCK_LEN;
use super::context::Membership;
use super::neighbours::FlockSnapshot;
use super::{Arrays, CrowdContext, Neighbours, Outbox};
use crate::context::Context;

/// The context in which hooks receive a [`FlockMember`], and a crowd's calls take a [`FlockWorld`].
///
/// `A` is an agent's data, `W` the shared world, `S` the host's [`Arrays`], `T` what hooks emit, and
/// events are `E`.
///
/// ```
/// use core::time::Duration;
/// use hfsm_core::{Chart, Crowd, FlockWorld, Flocking, Life, Statechart};
///
/// #[derive(Chart, Clone, Copy, PartialEq, Debug)]
/// #[chart(context = Flocking<f32, (), [char]>, rule = Statechart)]
/// enum Sheep {
///     #[state(when(|cx, _| cx.neighbours.iter().any(|other| other.is_in(Self::Run)), Run))]
///     Graze,
///     #[state(on(Life::Enter, |cx, _| *cx.elements = '!'))]
///     Run,
/// }
///
/// let (mut sheep, mut glyphs) = (Crowd::new(Sheep::chart()), ['.'; 2]);
/// let [first, _] = [0.0, 1.0].map(|x| sheep.spawn(x));
/// sheep.switch(&FlockWorld::new(&(), &mut glyphs), [first], Sheep::Run)?;
/// assert_eq!(glyphs, ['!', '.']);
/// sheep.tick(&FlockWorld::new(&(), &mut glyphs), Duration::from_millis(16))?;
/// assert_eq!(glyphs, ['!', '!']);
/// # Ok::<(), hfsm_core::CrowdError>(())
/// ```
pub struct Flocking<A, W, S: ?Sized = (), T = (), E = ()>(
    PhantomData<fn(A, W, T, E)>,
    PhantomData<fn(&S)>,
);

/// What hooks receive under [`Flocking`].
pub struct FlockMember<'a, A, W, S: Arrays + ?Sized = (), T = ()> {
    /// This agent's data.
    pub agent: &'a mut A,
    /// What all agents share.
    pub world: &'a W,
    /// The other agents, as they were when the call began.
    pub neighbours: Neighbours<'a, A>,
    /// The element of each of the host's arrays at this agent's [index](crate::AgentId::index).
    pub elements: S::Elements<'a>,
    /// Where to emit what the host should do to the world.
    pub outbox: &'a Outbox<T>,
}

impl<A: Debug, W, S: Arrays + ?Sized, T> Debug for FlockMember<'_, A, W, S, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FlockMember").field("agent", self.agent).finish_non_exhaustive()
    }
}

/// The world and the arrays that the host lends to the calls of a [`Flocking`] crowd.
pub struct FlockWorld<'w, W, B> {
    world: &'w W,
    /// A crowd takes its world by shared reference. It locks this once and splits the slices among
    /// its blocks, so hooks access their elements without a lock.
    slices: Mutex<B>,
}

impl<'w, W, B> FlockWorld<'w, W, B> {
    /// `slices` is a `&mut [T]`, a tuple of such slices, or `()`, as the context's [`Arrays`] says.
    ///
    /// A call panics, before it changes anything, if a slice has no element at the
    /// [index](crate::AgentId::index) of some agent, or if another call is using this value.
    pub fn new(world: &'w W, slices: B) -> Self {
        Self { world, slices: Mutex::new(slices) }
    }
}

impl<W: Debug, B> Debug for FlockWorld<'_, W, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FlockWorld").field("world", self.world).finish_non_exhaustive()
    }
}

impl<A: 'static, W: 'static, S: Arrays + ?Sized, T: 'static, E: Debug + Send + Sync + 'static>
    Context for Flocking<A, W, S, T, E>
{
    type Of<'a> = FlockMember<'a, A, W, S, T>;
    type Event = E;
}

impl<A, W, S, T, E> CrowdContext for Flocking<A, W, S, T, E>
where
    A: Clone + Send + Sync + 'static,
    W: 'static,
    S: Arrays + ?Sized,
    T: 'static,
    E: Debug + Send + Sync + 'static,
{
    type Agent = A;
    type World<'w> = FlockWorld<'w, W, S::Slices<'w>>;
    type Output = T;
    type Snapshot = FlockSnapshot<A>;
    type Arrays = S;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn lend<'a>(
        agent: &'a mut A,
        world: &'a Self::World<'_>,
        outbox: &'a Outbox<T>,
        get_membership: impl FnOnce() -> Membership<'a, Self>,
    ) -> impl BorrowMut<Self::Of<'a>> {
        let Membership { id, outline, snapshot, block_slices } = get_membership();
        FlockMember::<A, W, S, T> {
            agent,
            world: world.world,
            neighbours: Neighbours::new(snapshot, outline, id),
            elements: S::get_elements(block_slices, id.index() % BLOCK_LEN),
            outbox,
        }
    }

    fn with_slices<R>(world: &Self::World<'_>, body: impl FnOnce(S::Slices<'_>) -> R) -> R {
        let mut slices = match world.slices.try_lock() {
            Ok(slices) => slices,
            // A hook's panic poisons only its agent.
            Err(TryLockError::Poisoned(error)) => error.into_inner(),
            Err(TryLockError::WouldBlock) => panic!("another call is using this `FlockWorld`"),
        };
        body(S::reborrow(&mut slices))
    }
}
