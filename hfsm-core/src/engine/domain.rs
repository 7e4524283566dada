//! From a request to transitions: which part of the tree is replaced.

use crate::chart::{Class, EdgeId, StateId, TransitionDomain, compute_declared_domain};
use crate::error::Error;
use crate::program::Program;
use crate::runtime::{QueuesIn, Target, Transition, TransitionKind, TransitionRequest, View};

/// Passes `sink` one transition for each region that `request` switches, and none if it stays or only
/// acts. `planned_push_count` counts the pushes of the same microstep in earlier regions.
pub(super) fn compute_transitions<P: Program>(
    view: &View<'_, P>,
    request: TransitionRequest,
    planned_push_count: usize,
    sink: &mut dyn FnMut(Transition),
) -> Result<(), Error> {
    match request.target {
        Target::State(target) if view.is_stay(target) => {}
        Target::State(target) | Target::Reenter(target) => {
            sink(compute_switch(view, request, target))
        }
        Target::Previous => {
            let previous = view
                .configuration()
                .previous_near(request.source)
                .unless_root()
                .ok_or(Error::NoPrevious)?;
            if !view.is_stay(previous) {
                sink(compute_switch(view, request, previous));
            }
        }
        Target::Edge => {
            let Some(id) = request.edge() else { return Ok(()) };
            let edge = view.outline().edge(id);
            let may_stay = edge.trigger.class() == Class::When && !edge.reenters;
            let mut last_span = None;
            for &target in view.outline().targets(id) {
                if may_stay && target != edge.source && view.is_stay(target) {
                    continue;
                }
                let transition = compute_switch(view, request, target);
                if last_span.replace(transition.domain.span) != Some(transition.domain.span) {
                    sink(transition);
                }
            }
        }
        Target::Push(target) if view.is_stay(target) => {}
        Target::Push(target) => sink(compute_push(view, request, target, planned_push_count)?),
        Target::Pop => sink(compute_pop(view, request)?),
    }
    Ok(())
}

/// The transition by which `request`, which is not a stay, reaches `target`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn compute_switch<P: Program>(
    view: &View<'_, P>,
    request: TransitionRequest,
    target: StateId,
) -> Transition {
    let mut domain = match (request.target, request.edge()) {
        (Target::Edge, Some(edge)) => compute_edge_domain(view, edge, target),
        _ => compute_minimal_domain(view, target),
    };
    if uses!(P, view.outline(), WHOLE_CHAIN)
        && !request.edge().is_some_and(|edge| view.outline().edge(edge).is_step)
    {
        domain = widen_domain(view, domain, target);
    }
    let source_leaf = view.configuration().leaf_in_lane_of(domain.span);
    Transition { domain, source_leaf, target, kind: TransitionKind::Switch, reason: request.reason }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn compute_edge_domain<P: Program>(
    view: &View<'_, P>,
    id: EdgeId,
    target: StateId,
) -> TransitionDomain {
    let (outline, edge) = (view.outline(), view.outline().edge(id));
    let declared = if may_use!(P, REGIONS) && target != edge.target {
        compute_declared_domain(&outline.nodes, edge, &outline.targets, target)
    } else {
        edge.domain
    };
    match declared {
        Some(domain) => domain,
        None if may_use!(P, DYNAMIC_DOMAINS | REGIONS) => compute_minimal_domain(view, target),
        None => unreachable!("every edge of this chart has a declared domain"),
    }
}

/// The domain below the deepest active proper ancestor of `target`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn compute_minimal_domain<P: Program>(view: &View<'_, P>, target: StateId) -> TransitionDomain {
    let (outline, configuration) = (view.outline(), view.configuration());
    let mut top = target;
    while !configuration.is_active(outline.node(top).parent) {
        top = outline.node(top).parent;
    }
    TransitionDomain::around(&outline.nodes, top)
}

/// Extends `domain` up to the innermost region or pushed state, for `Scope::WholeChain`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn widen_domain<P: Program>(
    view: &View<'_, P>,
    domain: TransitionDomain,
    target: StateId,
) -> TransitionDomain {
    let outline = view.outline();
    let (queues, has_stack) = (view.queues, view.has_stack());
    let is_pushed = |state| has_stack && queues.is_pushed(outline, state);
    if domain.span != domain.parent
        || (outline.node(target).parent == domain.parent && is_pushed(target))
    {
        return domain;
    }
    let mut top = domain.parent;
    while top != StateId::ROOT && outline.node(top).region != top && !is_pushed(top) {
        top = outline.node(top).parent;
    }
    TransitionDomain::around(&outline.nodes, top)
}

fn compute_push<P: Program>(
    view: &View<'_, P>,
    request: TransitionRequest,
    target: StateId,
    planned_push_count: usize,
) -> Result<Transition, Error> {
    let outline = view.outline();
    let get_name = |state| outline.name(state).clone();
    if let Some(&ancestor) = outline.path(target).iter().find(|&&state| view.is_suspended(state)) {
        return Err(Error::InsideSuspended {
            target: get_name(target),
            ancestor: get_name(ancestor),
        });
    }
    let limit = QueuesIn::<P>::STACK_CAPACITY.min(outline.limits.stack as usize);
    if view.stack().len() + planned_push_count >= limit {
        return Err(Error::StackFull { target: get_name(target), limit: limit as u32 });
    }
    let domain = compute_minimal_domain(view, target);
    let source_leaf = view.configuration().leaf_in_lane_of(domain.span);
    Ok(Transition {
        domain,
        source_leaf,
        target,
        kind: TransitionKind::Push,
        reason: request.reason,
    })
}

/// Pops the latest push in the region of the request's source.
fn compute_pop<P: Program>(
    view: &View<'_, P>,
    request: TransitionRequest,
) -> Result<Transition, Error> {
    let (outline, configuration) = (view.outline(), view.configuration());
    let frame = view
        .stack()
        .find_latest_near(request.source, |frame| configuration.is_active(frame.pushed()));
    let frame = frame.ok_or(Error::EmptyStack)?;
    Ok(Transition {
        domain: TransitionDomain::below(frame.parent()),
        source_leaf: configuration.leaf_in_lane_of(frame.parent()),
        target: frame.leaf(outline.node(frame.parent()).lane.into()),
        kind: TransitionKind::Pop(frame.pushed()),
        reason: request.reason,
    })
}
