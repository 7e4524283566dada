//! The user's closures, as a list of states holds them and as a built chart calls them.
//!
//! Binding a hook to its state wraps it in a closure that creates the `Step`. The hook is inlined
//! there, so one that ignores its step does not pay for it.

use alloc::boxed::Box;
use alloc::sync::Arc;
use core::time::Duration;

use super::built::Compiled;
use super::data::Cells;
use crate::chart::{EdgeId, Outline, StateId};
use crate::context::{Context, HookResult};
use crate::lifecycle::Lifecycle;
use crate::name::Name;
use crate::program::{Answer, HookList, create_link, run_hooks};
use crate::runtime::{TransitionInfo, View};
use crate::step::{Step, create_guard_step, with_hook_step};

/// The longest sequence of hooks in which each calls the next. A longer one runs in a loop, so that the
/// stack of an unoptimised build stays shallow.
pub(super) const MAX_JOINED_HOOKS: usize = 48;

pub(super) type BoundActions<L, C> = HookList<Compiled<L, C>>;

pub(super) type BoundQuery<L, C, R> = Box<
    dyn Fn(&View<'_, Compiled<L, C>>, Option<&TransitionInfo<'_>>, &<C as Context>::Of<'_>) -> R
        + Send
        + Sync,
>;

/// A hook that may change the context and make requests.
pub(crate) trait Action<L: Lifecycle, C: Context>: Send + Sync {
    /// If it `stops_on_error`, a failure skips `next`.
    fn bind(
        self: Arc<Self>,
        state: StateId,
        stops_on_error: bool,
        next: BoundActions<L, C>,
    ) -> BoundActions<L, C>;
}

impl<L: Lifecycle, C: Context, R: HookResult<C::Event>, F> Action<L, C> for F
where
    F: Fn(&mut C::Of<'_>, &mut Step<'_, C::Event>) -> R + Send + Sync + 'static,
{
    fn bind(
        self: Arc<Self>,
        state: StateId,
        stops_on_error: bool,
        next: BoundActions<L, C>,
    ) -> BoundActions<L, C> {
        create_link(
            #[inline(always)]
            move |runtime, transition, cx| {
                let has_succeeded = with_hook_step(runtime, state, transition, |step, data| {
                    let result = self(cx, &mut step.with_data(data));
                    step.accept_result(result)
                });
                (!has_succeeded && stops_on_error).then_some(Answer::Failed)
            },
            next,
        )
    }
}

/// A hook that changes nothing: a guard, a veto or a `check` hook.
pub(crate) trait Query<L: Lifecycle, C: Context, R>: Send + Sync {
    fn bind(self: Arc<Self>, state: StateId) -> BoundQuery<L, C, R>;

    /// A link that answers if the hook says yes, and otherwise continues with `next`. Only a guard
    /// uses `edge`.
    fn bind_probe(
        self: Arc<Self>,
        state: StateId,
        edge: EdgeId,
        next: BoundActions<L, C>,
    ) -> BoundActions<L, C>;
}

impl<L: Lifecycle, C: Context, R: QueryResult, F> Query<L, C, R> for F
where
    F: Fn(&C::Of<'_>, &Step<'_, C::Event>) -> R + Send + Sync + 'static,
{
    fn bind(self: Arc<Self>, state: StateId) -> BoundQuery<L, C, R> {
        Box::new(move |view, transition, cx| self(cx, &create_guard_step(view, state, transition)))
    }

    fn bind_probe(
        self: Arc<Self>,
        state: StateId,
        edge: EdgeId,
        next: BoundActions<L, C>,
    ) -> BoundActions<L, C> {
        create_probe_link(state, edge, move |_, cx, step| self(cx, step), next)
    }
}

/// The link that asks `query`, a hook of `state`, and gives its result as an [`Answer`].
pub(super) fn create_probe_link<L: Lifecycle, C: Context, R: QueryResult>(
    state: StateId,
    edge: EdgeId,
    query: impl Fn(&Cells, &C::Of<'_>, &Step<'_, C::Event>) -> R + Send + Sync + 'static,
    next: BoundActions<L, C>,
) -> BoundActions<L, C> {
    create_link::<Compiled<L, C>, _>(
        #[inline(always)]
        move |runtime, _, cx| {
            let view = &runtime.view();
            let result = query(view.data, cx, &create_guard_step(view, state, None));
            result.into_answer(view.outline(), state, edge)
        },
        next,
    )
}

pub(crate) trait QueryResult {
    fn into_answer(self, outline: &Outline, state: StateId, edge: EdgeId) -> Option<Answer>;
}

impl QueryResult for bool {
    #[inline(always)]
    fn into_answer(self, _: &Outline, _: StateId, edge: EdgeId) -> Option<Answer> {
        self.then_some(Answer::Edge(edge))
    }
}

impl QueryResult for Option<Name> {
    #[inline(always)]
    fn into_answer(self, outline: &Outline, state: StateId, _: EdgeId) -> Option<Answer> {
        Some(Answer::Check {
            state,
            target: outline.find_from(state, self?).unwrap_or(StateId::ROOT),
        })
    }
}

pub(crate) type Choose<C> = Arc<
    dyn Fn(&mut <C as Context>::Of<'_>, &Step<'_, <C as Context>::Event>) -> Option<Name>
        + Send
        + Sync,
>;

pub(crate) type Delay<C> = Arc<
    dyn Fn(&mut <C as Context>::Of<'_>, &Step<'_, <C as Context>::Event>) -> Duration + Send + Sync,
>;

/// A list that runs all of `actions` in order, and then `next`.
pub(super) fn bind_actions<L: Lifecycle, C: Context>(
    actions: &[Arc<dyn Action<L, C>>],
    state: StateId,
    stops_on_error: bool,
    next: BoundActions<L, C>,
) -> BoundActions<L, C> {
    if actions.len() <= MAX_JOINED_HOOKS {
        return actions
            .iter()
            .rfold(next, |next, action| action.clone().bind(state, stops_on_error, next));
    }
    let lists = Box::from_iter(
        actions.iter().map(|action| action.clone().bind(state, stops_on_error, None)),
    );
    create_link(
        move |runtime, transition, cx| {
            lists.iter().find_map(|list| run_hooks(list, runtime, transition, cx))
        },
        next,
    )
}

/// One closure that asks `queries` in order until a result differs from `default`.
pub(super) fn join_queries<L: Lifecycle, C: Context, R: PartialEq + 'static>(
    queries: impl Iterator<Item = BoundQuery<L, C, R>>,
    default: fn() -> R,
) -> Option<BoundQuery<L, C, R>> {
    let mut queries = alloc::vec::Vec::from_iter(queries);
    if queries.len() <= 1 {
        return queries.pop();
    }
    Some(Box::new(move |view, transition, cx| {
        let mut results = queries.iter().map(|query| query(view, transition, cx));
        results.find(|result| *result != default()).unwrap_or_else(default)
    }))
}

/// The name of the function `F`, or nothing for a closure or a function pointer.
pub(crate) fn label_of<F>() -> Name {
    let path = core::any::type_name::<F>();
    let name = path.rsplit("::").next().unwrap_or(path);
    if name.chars().all(|c| c.is_alphanumeric() || c == '_') && !path.contains('(') {
        name
    } else {
        ""
    }
    .into()
}
