//! The derive macros of `hfsm-core`, which re-exports them. Depend on that crate instead.

mod chart;
mod input;
mod lifecycle;
mod named;
mod sub_chart;

use proc_macro::TokenStream;
use syn::{DeriveInput, parse_macro_input};

use crate::sub_chart::Sources;

/// Makes an enum of unit variants a lifecycle.
///
/// Mark one variant each with `#[life(enter)]`, `#[life(update)]` and `#[life(exit)]`. The marks
/// `#[life(suspend)]` and `#[life(resume)]`, for push and pop, are optional. Any other variant is a
/// phase for your own rule or for `Machine::trigger`.
///
/// If you have renamed `hfsm-core`, put `#[life(crate = its_name)]` on the enum.
#[proc_macro_derive(Lifecycle, attributes(life))]
pub fn derive_lifecycle(input: TokenStream) -> TokenStream {
    lifecycle::derive(&parse_macro_input!(input as DeriveInput)).into()
}

/// Lets the unit variants of an enum name the states of a built chart, so that a typo does not compile.
///
/// If you have renamed `hfsm-core`, put `#[named(crate = its_name)]` on the enum.
#[proc_macro_derive(Named, attributes(named))]
pub fn derive_named(input: TokenStream) -> TokenStream {
    named::derive(&parse_macro_input!(input as DeriveInput)).into()
}

/// Makes an enum of unit variants a chart, with one state per variant. `MyEnum::chart()` returns it.
///
/// `#[chart(..)]` on the enum takes these settings, and all hooks and edges for the global state.
///
/// | Setting | Says |
/// |---|---|
/// | `context = Own<Data>` | what hooks work on; required |
/// | `rule = Statechart` | what ticks and switches do to phases; required |
/// | `life = Phase` | the lifecycle; the default is the enum that `on(Phase::Update, ..)` names, or else `Life` |
/// | `limits = LIMITS` | a constant of the type `Limits` |
/// | `generic = Name<B: Bound>` | declares the type `Name`, which is the chart in place of the enum; the context, hooks and behaviors can use its parameters, but durations, counts and the other settings cannot |
/// | `capacity(events = 8, requests = 4, stack = 2)` | the sizes of the queues and the stack without the `alloc` feature |
/// | `capacity(deferred = 8, delayed = 2)` | how many deferred and delayed events a machine may hold |
/// | `save_events` | those events are saved with the machine |
/// | `crate = path` | where `hfsm-core` is, if you have renamed it |
///
/// `#[state(..)]` on a variant takes the following, each named after a method of `State`. A hook is a
/// function or a closure. The attribute may be repeated.
///
/// | Tree | Hooks | Edges |
/// |---|---|---|
/// | `parent = State` | `on(phase, hook)`, `on(A \| B, hook)` | `when(hook, to)` |
/// | `kind = Parallel` | `behavior = Type` | `after(duration, to)` |
/// | `kind = Final` | `init = value`, in place of its `Default` | `after_ticks(count, to)` |
/// | `kind = ShallowHistory` | `check = hook` | `after_with(hook, to)` |
/// | `kind = DeepHistory` | `may_switch_to(State, ..)` | `every(duration, hook)` |
/// | `start(to)` | `can_exit = hook` | `on_event(pattern, to)` |
/// | `former_names("Name", ..)` | `choose = hook` | `on_done(to)`, `on_done_of(State, to)` |
/// | `nest = Sub`, `nest = Sub { PARAMETER: value }` | `save`, like `saved_behavior` | `always(to)` |
/// | | `data(Type, hook)` | `defer(pattern)`, with `timeout = duration` |
///
/// | Steps of a sequence | Choices |
/// |---|---|
/// | `run(hook)`, `wait(duration)`, `repeat(count, interval, hook)` | `weight(number)` or `weight_with(hook)`, with `cooldown = duration` |
/// | `wait_until(hook)`, `wait_for(pattern)` | `random = hook`, on their parent |
///
/// `to` is a variant, a path into a [`SubChart`](macro@SubChart) such as `Chase.Walk`, `[A, B]`
/// with one per region, `push(State)`, `pop`, `revert` or `stay`. After it
/// may come `guard = hook`, `action = hook`, `force`, `reenter`, `held_for = duration`,
/// `cooldown = duration` and `label = ".."`. The guard and the
/// action of `on_event` see the bindings of its pattern, by reference. With the option `take`, the
/// action gets them by value.
///
/// The enum must also derive `Clone`, `PartialEq` and `Debug`. Every hook takes two arguments, the
/// context and the `Step`. Durations and counts are constants: write `SECOND.saturating_mul(3)` for
/// `3 * SECOND`, and use `after_with` for a delay that is only known at run time.
///
/// If an event holds a `Machine` of this very chart, implement `Context` on a marker of your own. With
/// `Own` or `InWorld` the compiler reports a cycle.
///
/// Clippy takes a name that occurs twice in attributes of nothing but names, as in
/// `#[state(when(burnt, Dead), when(drowned, Dead))]`, for a duplicated attribute. A derive cannot
/// prevent that, so put `#[allow(clippy::duplicated_attributes)]` on the enum.
#[proc_macro_derive(Chart, attributes(chart, state))]
pub fn derive_chart(input: TokenStream) -> TokenStream {
    chart::derive(&Sources::new(parse_macro_input!(input as DeriveInput))).into()
}

/// Makes an enum of unit variants a sub-chart: a branch that charts of the same crate can nest any
/// number of times, with `#[state(nest = MyEnum)]`.
///
/// It takes the attributes of [`Chart`](macro@Chart). Hooks and edges in `#[chart(..)]` go to the state
/// that nests it. The only settings are `crate = path` and `parameters(RANGE, SPEED = 2.0)`, where a
/// value is a default. `nest = MyEnum { RANGE: 4.0 }` then puts an argument wherever the attributes
/// have its name, so it can be a value, a duration, a hook or a state.
///
/// The attributes are compiled where the chart is, so what they name must be in scope there.
#[proc_macro_derive(SubChart, attributes(chart, state))]
pub fn derive_sub_chart(input: TokenStream) -> TokenStream {
    sub_chart::derive(&parse_macro_input!(input as DeriveInput)).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn resume_chart(input: TokenStream) -> TokenStream {
    chart::derive(&parse_macro_input!(input as Sources)).into()
}
