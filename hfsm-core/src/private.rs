//! What the derives' output refers to. Not part of the API: it changes without notice.

pub use core::time::Duration;

pub use hfsm_derive::resume_chart;

#[cfg(feature = "serde")]
pub use crate::behavior::load_behavior;
pub use crate::chart::{
    Countdown, CountdownKind, HookSet, Node, compute_depths, compute_repeat_duration,
};
#[cfg(feature = "serde")]
pub use crate::codec::{Decoded, Encoded, EventCodec, encode};
pub use crate::derived::{
    CapacityFor, Child, CloneProbe, Declaration, Hooks, Join, NotClone, Tables,
};
pub use crate::lifecycle::stops_on_error;
pub use crate::name::Hint;
pub use crate::program::LeafVisitor;
pub use crate::rule::RuleFacts;
pub use crate::runtime::{CloneEvent, Owned, OwnedSlot, Pair, Slot, Slots, Word};
use crate::{Behavior, Context, HookResult, LifeRule, Lifecycle, Name, Step};

/// Passes on the methods for a state's `save`. The derive cannot see this crate's features.
#[cfg(feature = "serde")]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_saving {
    ($($methods:tt)*) => { $($methods)* };
}

#[cfg(not(feature = "serde"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_saving {
    ($($methods:tt)*) => {
        ::core::compile_error!("`save` needs the `serde` feature of `hfsm-core`; turn it on");
    };
}

// Each of these compiles only if a chart's setting is what it should be.

pub const fn is_lifecycle<L: Lifecycle>() -> usize {
    0
}

pub const fn is_context<C: Context>() -> usize {
    0
}

pub const fn is_behavior<L: Lifecycle, C: Context, B: Behavior<L, C> + Clone>() -> usize {
    0
}

pub const fn is_data<T: StateData>() -> usize {
    0
}

pub const fn is_saved<T: SavedData>() -> usize {
    0
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a state's data, because it is not `Send + Sync`",
    note = "a machine can move between threads; use `Arc` and `Mutex` in place of `Rc` and `RefCell`"
)]
pub trait StateData {}

#[diagnostic::do_not_recommend]
impl<T: Send + Sync> StateData for T {}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be saved",
    note = "derive `Serialize` and `Deserialize` for it, or remove `save`"
)]
pub trait SavedData {}

#[cfg(feature = "serde")]
#[diagnostic::do_not_recommend]
impl<T: serde::Serialize + serde::de::DeserializeOwned> SavedData for T {}

/// `__if_saving` reports the missing feature.
#[cfg(not(feature = "serde"))]
impl<T> SavedData for T {}

pub const fn is_rule<L: Lifecycle, R: LifeRule<L>>(rule: &'static R) -> &'static impl LifeRule<L> {
    rule
}

// Each of these calls a hook. Their bounds are what lets a closure in an attribute infer its arguments.

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn act<C: Context, R: HookResult<C::Event>>(
    hook: impl FnOnce(&mut C::Of<'_>, &mut Step<'_, C::Event>) -> R,
    cx: &mut C::Of<'_>,
    step: &mut Step<'_, C::Event>,
) -> bool {
    let result = hook(cx, step);
    step.accept_result(result)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn build<C: Context, T>(
    hook: impl FnOnce(&mut C::Of<'_>, &mut Step<'_, C::Event>) -> Result<T, C::Event>,
    cx: &mut C::Of<'_>,
    step: &mut Step<'_, C::Event>,
) -> Option<T> {
    hook(cx, step).map_err(|event| step.fail(event)).ok()
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn test<C: Context>(
    hook: impl Fn(&C::Of<'_>, &Step<'_, C::Event>) -> bool,
    cx: &C::Of<'_>,
    step: &Step<'_, C::Event>,
) -> bool {
    hook(cx, step)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn check<C: Context, N: Into<Name>>(
    hook: impl Fn(&C::Of<'_>, &Step<'_, C::Event>) -> Option<N>,
    cx: &C::Of<'_>,
    step: &Step<'_, C::Event>,
) -> Option<Name> {
    hook(cx, step).map(Into::into)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn choose<C: Context, N: Into<Name>>(
    hook: impl Fn(&mut C::Of<'_>, &Step<'_, C::Event>) -> Option<N>,
    cx: &mut C::Of<'_>,
    step: &Step<'_, C::Event>,
) -> Option<Name> {
    hook(cx, step).map(Into::into)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn delay<C: Context>(
    hook: impl Fn(&mut C::Of<'_>, &Step<'_, C::Event>) -> Duration,
    cx: &mut C::Of<'_>,
    step: &Step<'_, C::Event>,
) -> Duration {
    hook(cx, step)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn number<C: Context>(
    hook: impl Fn(&mut C::Of<'_>, &Step<'_, C::Event>) -> f32,
    cx: &mut C::Of<'_>,
    step: &Step<'_, C::Event>,
) -> f32 {
    hook(cx, step)
}
