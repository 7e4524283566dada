//! The part of the tree that a transition replaces, where the tree alone determines it.

use super::layout::is_descendant;
use super::{Class, Edge, Node, Outline, StateId};

/// The subtree in which a transition exits and enters states.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct TransitionDomain {
    /// The deepest state that stays active.
    pub parent: StateId,
    /// `parent` if all its descendants are replaced, or else the one region of it that is.
    pub span: StateId,
}

impl TransitionDomain {
    /// All proper descendants of `parent`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub const fn below(parent: StateId) -> Self {
        Self { parent, span: parent }
    }

    /// The smallest domain that contains `state`. It excludes the other regions of a parallel parent.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub const fn around(nodes: &[Node], state: StateId) -> Self {
        let node = &nodes[state.index()];
        Self {
            parent: node.parent,
            span: if node.region.0 == state.0 { state } else { node.parent },
        }
    }

    /// The lowest id in the domain.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn first_state(self) -> StateId {
        if self.span == self.parent { StateId(self.parent.0 + 1) } else { self.span }
    }

    /// The lowest and the highest id in the domain. It cannot panic, so that it costs nothing if unused.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get_bounds(self, outline: &Outline) -> (StateId, StateId) {
        (
            self.first_state(),
            outline.nodes.get(self.span.index()).map_or(self.span, |node| node.last),
        )
    }

    #[inline]
    pub fn contains(self, outline: &Outline, state: StateId) -> bool {
        state != self.parent && outline.contains(self.span, state)
    }

    pub fn overlaps(self, outline: &Outline, other: Self) -> bool {
        self.contains(outline, other.first_state()) || other.contains(outline, self.first_state())
    }
}

/// The domain in which `edge` reaches `target`. `None` if it depends on the active states, as it does
/// for a condition or a timer that targets a descendant of its source or another region.
pub(crate) const fn compute_declared_domain(
    nodes: &[Node],
    edge: &Edge,
    targets: &[StateId],
    target: StateId,
) -> Option<TransitionDomain> {
    let (source, class) = (edge.source, edge.trigger.class());
    let (first, last) = (targets[edge.targets.0 as usize], targets[edge.targets.1 as usize - 1]);
    if edge.reenters {
        // Targets are in document order, so an ancestor of the first and the last contains all.
        return Some(compute_external_domain(nodes, source, first, last));
    }
    if !matches!(class, Class::When | Class::After) || source.0 == target.0 {
        return Some(compute_local_domain(nodes, source, target));
    }
    if matches!(class, Class::After) && is_descendant(nodes, source, target) {
        return Some(TransitionDomain::below(target));
    }
    let ancestor = find_common_ancestor(nodes, source, target);
    let is_exclusive =
        ancestor.0 != source.0 && ancestor.0 != target.0 && !nodes[ancestor.index()].is_parallel();
    // A condition with several targets skips those that are suspended.
    if is_exclusive && first.0 == last.0 { Some(TransitionDomain::below(ancestor)) } else { None }
}

/// The deepest state that is or contains both `source` and `target`.
const fn find_common_ancestor(nodes: &[Node], source: StateId, target: StateId) -> StateId {
    let mut ancestor = source;
    while ancestor.0 != target.0 && !is_descendant(nodes, target, ancestor) {
        ancestor = nodes[ancestor.index()].parent;
    }
    ancestor
}

/// Keeps the source or the target, whichever contains the other, and every region but the target's.
const fn compute_local_domain(
    nodes: &[Node],
    source: StateId,
    target: StateId,
) -> TransitionDomain {
    if source.0 == target.0 {
        return TransitionDomain::around(nodes, source);
    }
    let mut parent = find_common_ancestor(nodes, source, target);
    while parent.0 != target.0 && nodes[parent.index()].is_parallel() {
        let mut region = target;
        while nodes[region.index()].parent.0 != parent.0 {
            region = nodes[region.index()].parent;
        }
        if region.0 == target.0 {
            return TransitionDomain::around(nodes, target);
        }
        parent = region;
    }
    TransitionDomain::below(parent)
}

/// SCXML's external transition: below the nearest proper ancestor of `source` that is not parallel
/// and contains `first` and `last`.
const fn compute_external_domain(
    nodes: &[Node],
    source: StateId,
    first: StateId,
    last: StateId,
) -> TransitionDomain {
    let mut parent = nodes[source.index()].parent;
    while parent.0 != 0
        && (nodes[parent.index()].is_parallel()
            || !is_descendant(nodes, first, parent)
            || !is_descendant(nodes, last, parent))
    {
        parent = nodes[parent.index()].parent;
    }
    TransitionDomain::below(parent)
}
