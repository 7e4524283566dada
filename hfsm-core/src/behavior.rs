//! A state's hooks as a type.

use crate::context::Context;
use crate::lifecycle::Lifecycle;
use crate::name::Name;
use crate::step::Step;

/// A state's hooks, and its data for the length of a visit.
///
/// Every machine has its own copy of the value, made fresh on each entry. Other states read it with
/// [`Step::data`].
///
/// ```
/// use hfsm_core::{Behavior, Life, Name, Own, Step};
///
/// struct Player { x: f32 }
///
/// #[derive(Clone, Default)]
/// struct Dash { frames: u32 }
///
/// impl Behavior<Life, Own<Player>> for Dash {
///     fn execute(&mut self, phase: Life, player: &mut Player, _: &mut Step) {
///         if phase == Life::Update {
///             self.frames += 1;
///             player.x += 3.0;
///         }
///     }
///
///     fn check(&self, _: &Player, _: &Step) -> Option<Name> {
///         (self.frames >= 10).then(|| "Idle".into())
///     }
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a behavior for this chart",
    note = "write `impl Behavior<{L}, {C}> for {Self}`"
)]
#[allow(unused_variables)]
pub trait Behavior<L: Lifecycle, C: Context>: Clone + Send + Sync + 'static {
    /// Runs for every phase that the state gets.
    fn execute(&mut self, phase: L, cx: &mut C::Of<'_>, step: &mut Step<'_, C::Event>) {}

    /// Names the next state, or `None` to go on. Asked on every tick, after the state's edges.
    fn check(&self, cx: &C::Of<'_>, step: &Step<'_, C::Event>) -> Option<Name> {
        None
    }

    /// Returns `false` to veto the switch to [`Step::target`].
    fn can_exit(&self, cx: &C::Of<'_>, step: &Step<'_, C::Event>) -> bool {
        true
    }

    /// Picks the descendant to enter when a switch names only this state, or `None` for the default.
    /// It is asked before anything exits, so before this state's first phase.
    fn choose(&self, cx: &mut C::Of<'_>, step: &Step<'_, C::Event>) -> Option<Name> {
        None
    }

    /// The value with which a visit continues after a live edit or the loading of a save. `self` is
    /// the visit's value, and `tuned` the one with which the chart now begins a visit. Take the
    /// parameters from `tuned` and the run-time data from `self`, as in
    /// `Some(Self { angle: self.angle, ..*tuned })`.
    ///
    /// `None` keeps `self`. If a file's parameter has changed, a live edit reports that.
    fn retune(&self, tuned: &Self) -> Option<Self> {
        None
    }
}

/// Replaces `value`, which is the chart's, with the retuned one in `bytes`. On failure it is unchanged.
#[cfg(feature = "serde")]
pub fn load_behavior<L, C, B>(value: &mut B, bytes: &[u8]) -> crate::codec::Decoded
where
    L: Lifecycle,
    C: Context,
    B: Behavior<L, C> + serde::de::DeserializeOwned,
{
    let saved: B = crate::codec::decode(bytes)?;
    *value = saved.retune(value).unwrap_or(saved);
    Ok(())
}
