//! What hooks get to work on.

use core::borrow::Borrow;
use core::fmt::Debug;
use core::marker::PhantomData;

/// Names the type that hooks receive, and the type of the chart's events.
///
/// It is implemented on a marker without a lifetime, so that a chart stays `'static` while its hooks
/// work on borrowed data. [`Own`] and [`InWorld`] cover the common cases. For any other:
///
/// ```
/// struct Frame<'a> { position: &'a mut [f32; 2], input: &'a str }
///
/// struct Game;
///
/// impl hfsm_core::Context for Game {
///     type Of<'a> = Frame<'a>;
///     type Event = ();
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a context marker",
    label = "write `Own<{Self}>` here",
    note = "`Own<T>` hands hooks a `&mut T`; `InWorld<A, W>` hands them an agent and a shared world; \
            implement `Context` on a marker type for other borrows"
)]
pub trait Context: 'static {
    /// What hooks receive by reference.
    type Of<'a>;
    /// What the machine can be sent; `()` if it has no events.
    type Event: Debug + Send + Sync + 'static;
}

/// An event of the type `E`, by value or by reference: what `send` takes.
#[diagnostic::on_unimplemented(
    message = "this chart's events are `{E}`, not `{Self}`",
    label = "expected `{E}` or `&{E}`",
    note = "the event type is the context's last parameter, as in `Own<Player, MyEvent>`, and is `()` if left out"
)]
pub trait AsEvent<E>: Borrow<E> + Sized {
    #[doc(hidden)]
    #[inline(always)]
    fn into_owned(self) -> Result<E, Self> {
        Err(self)
    }
}

#[diagnostic::do_not_recommend]
impl<E> AsEvent<E> for E {
    #[inline(always)]
    fn into_owned(self) -> Result<E, Self> {
        Ok(self)
    }
}

#[diagnostic::do_not_recommend]
impl<E> AsEvent<E> for &E {}

#[diagnostic::do_not_recommend]
impl<E> AsEvent<E> for &mut E {}

/// What a phase hook or an action returns: `()`, or a `Result` whose error is the chart's event `E`.
///
/// With an `impl From<io::Error> for MyEvent`, such a hook can use `?`. An error has the effect of
/// [`Step::fail`](crate::Step::fail).
#[diagnostic::on_unimplemented(
    message = "a phase hook or an action cannot return `{Self}`",
    label = "expected `()` or `Result<(), {E}>`",
    note = "end the hook with `;`, or convert its error with `Ok(..?)`"
)]
pub trait HookResult<E> {
    #[doc(hidden)]
    fn into_error(self) -> Option<E>;
}

impl<E> HookResult<E> for () {
    #[inline(always)]
    fn into_error(self) -> Option<E> {
        None
    }
}

impl<E> HookResult<E> for Result<(), E> {
    #[inline(always)]
    fn into_error(self) -> Option<E> {
        self.err()
    }
}

/// The type of a closure that only panics.
#[diagnostic::do_not_recommend]
impl<E> HookResult<E> for ! {
    fn into_error(self) -> Option<E> {
        self
    }
}

/// The context in which hooks receive a `T`, and events are `E`.
///
/// It is only a marker for the chart's type. Calls on a machine take a plain `&mut T`.
///
/// ```
/// use hfsm_core::{Life, Machine, Own, Statechart, States};
///
/// #[derive(PartialEq, Debug)]
/// struct Coin;
///
/// let mut states = States::<Life, Own<u32, Coin>>::new();
/// states.add("Locked").on_event(Coin, "Open").action(|takings, _| *takings += 1);
/// states.add("Open");
///
/// let (mut gate, mut takings) = (Machine::new(states.chart(Statechart)?), 0);
/// gate.send(&mut takings, Coin)?;
/// assert_eq!(takings, 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Own<T, E = ()>(PhantomData<fn(T, E)>);

impl<T: 'static, E: Debug + Send + Sync + 'static> Context for Own<T, E> {
    type Of<'a> = T;
    type Event = E;
}

/// The context in which hooks receive an [`Actor`], and events are `E`.
///
/// ```
/// use hfsm_core::{Actor, InWorld, Life, Machine, Statechart, States};
///
/// struct Weather { rain: u32 }
///
/// let mut states = States::<Life, InWorld<u32, Weather>>::new();
/// states.add("Outside").on(Life::Update, |barrel, _| *barrel.agent += barrel.world.rain);
///
/// let (mut barrel, mut water) = (Machine::new(states.chart(Statechart)?), 0);
/// barrel.tick(&mut Actor { agent: &mut water, world: &Weather { rain: 3 } }, Default::default())?;
/// assert_eq!(water, 3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct InWorld<A, W, E = ()>(PhantomData<fn(A, W, E)>);

impl<A: 'static, W: 'static, E: Debug + Send + Sync + 'static> Context for InWorld<A, W, E> {
    type Of<'a> = Actor<'a, A, W>;
    type Event = E;
}

/// An agent to change and a world to read: what hooks receive under [`InWorld`].
#[derive(Debug)]
pub struct Actor<'a, A, W> {
    /// The data of the one who acts.
    pub agent: &'a mut A,
    /// What all agents share.
    pub world: &'a W,
}
