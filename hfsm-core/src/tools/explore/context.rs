//! Contexts that an exploration can own and copy.

use core::fmt::Debug;

use crate::{Actor, Chart, Context, InWorld, Own};

/// A [`Context`] whose data can be held as one value, which an exploration clones for each situation.
///
/// The value of `Own<T>` is the `T`, and that of `InWorld<A, W>` the pair `(A, W)`. For another marker:
///
/// ```
/// use hfsm_core::{Context, Explorable};
///
/// struct Frame<'a> { position: &'a mut i32, is_held: bool }
/// struct Game;
///
/// impl Context for Game {
///     type Of<'a> = Frame<'a>;
///     type Event = ();
/// }
///
/// impl Explorable for Game {
///     type Value = (i32, bool);
///
///     fn lend<R>(value: &mut (i32, bool), call: impl FnOnce(&mut Frame<'_>) -> R) -> R {
///         call(&mut Frame { position: &mut value.0, is_held: value.1 })
///     }
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "the context `{Self}` cannot be explored",
    note = "the data in `Own` and `InWorld` must be `Clone`; implement `Explorable` for another marker"
)]
pub trait Explorable: Context {
    /// Owns all that hooks work on. Its clones must not share mutable state.
    type Value: Clone + 'static;

    /// Calls `call` with what hooks receive, borrowed from `value`.
    fn lend<R>(value: &mut Self::Value, call: impl FnOnce(&mut Self::Of<'_>) -> R) -> R;
}

/// The value that holds the context of the chart `D` in an exploration.
pub type ValueOf<D> = <<D as Chart>::Context as Explorable>::Value;

impl<T: Clone + 'static, E: Debug + Send + Sync + 'static> Explorable for Own<T, E> {
    type Value = T;

    #[inline]
    fn lend<R>(value: &mut T, call: impl FnOnce(&mut T) -> R) -> R {
        call(value)
    }
}

impl<A: Clone + 'static, W: Clone + 'static, E: Debug + Send + Sync + 'static> Explorable
    for InWorld<A, W, E>
{
    type Value = (A, W);

    #[inline]
    fn lend<R>((agent, world): &mut (A, W), call: impl FnOnce(&mut Actor<'_, A, W>) -> R) -> R {
        call(&mut Actor { agent, world })
    }
}
