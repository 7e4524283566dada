//! Turns declared states and edges into the tables that the engine reads.
//!
//! It accepts invalid charts, because validation reads its results.

use super::{
    Class, Countdown, Edge, Features, Kind, Node, StateId, Trigger, compute_declared_domain,
};

/// Facts about a whole chart.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    /// The features of all states, of the rule and of the machine's storage.
    pub features: Features,
    pub lane_count: u16,
    /// How many words a machine needs: lanes (if there are regions), then history, then visits.
    pub word_count: u32,
    /// Where the timers of a visit start: after its entry time and, if stored, its phase.
    pub timer_offset: u32,
    /// Whether an `always` edge leads out of a region, and so can end a cycle in another.
    pub always_leaves_region: bool,
}

/// Sets the depth of each of `nodes`, and returns the length of the table of paths: one path from the
/// root for each childless state.
pub const fn compute_depths(nodes: &mut [Node]) -> usize {
    let (mut path_table_len, mut i) = (1, 1);
    while i < nodes.len() {
        nodes[i].depth = nodes[nodes[i].parent.index()].depth.saturating_add(1);
        if i + 1 == nodes.len() || nodes[i + 1].parent.index() != i {
            path_table_len += nodes[i].depth as usize + 1;
        }
        i += 1;
    }
    path_table_len
}

/// Fills in `nodes`, `edges`, `paths` and `countdowns`. `nodes` are in document order and have been through
/// [`compute_depths`], and `declared` is grouped by source in the same order. `features` are those
/// that do not come from a state.
pub(crate) const fn compute_layout(
    nodes: &mut [Node],
    declared: &[Edge],
    edges: &mut [Edge],
    targets: &[StateId],
    paths: &mut [StateId],
    countdowns: &mut [Countdown],
    mut features: Features,
) -> Shape {
    group_edges(nodes, declared, edges);
    assign_countdowns(nodes, countdowns);
    let timer_offset = 1 + features.intersects(Features::STORED_PHASES) as u32;
    measure_subtrees(nodes, edges, targets, timer_offset);
    let word_count = assign_lanes_and_words(nodes);
    write_paths(nodes, paths);

    let (mut always_leaves_region, mut i) = (false, 0);
    while i < edges.len() {
        let edge = &mut edges[i];
        if edge.targets.0 < edge.targets.1 {
            edge.target = targets[edge.targets.0 as usize];
            edge.domain = compute_declared_domain(nodes, edge, targets, edge.target);
        }
        nodes[edge.source.index()].features.insert(edge.compute_features());
        if let Trigger::Done(state) = edge.trigger {
            add_done_edge(nodes, get_finishing_state(nodes, state), edge.source);
        }
        always_leaves_region |=
            matches!(edge.trigger, Trigger::Always) && leaves_region(nodes, edge, targets);
        i += 1;
    }
    i = 0;
    while i < nodes.len() {
        nodes[i].chain_features =
            nodes[nodes[i].parent.index()].chain_features.or(nodes[i].features);
        features.insert(nodes[i].features);
        i += 1;
    }
    let lane_count = nodes[0].lane_count;
    features.insert(Features::REGIONS.only_if(lane_count > 1));
    Shape { features, lane_count, word_count, timer_offset, always_leaves_region }
}

/// Returns `true` if `inner` is a proper descendant of `outer`.
#[inline(always)]
pub(crate) const fn is_descendant(nodes: &[Node], inner: StateId, outer: StateId) -> bool {
    outer.0 < inner.0 && inner.0 <= nodes[outer.index()].last.0
}

/// The state whose done event an edge that awaits `state` takes: for a final state, its parent.
#[inline(always)]
pub(crate) const fn get_finishing_state(nodes: &[Node], state: StateId) -> StateId {
    let node = &nodes[state.index()];
    if matches!(node.kind, Kind::Final) { node.parent } else { state }
}

/// Numbers the countdowns of each visit, and leaves their count in `visit_len`.
const fn assign_countdowns(nodes: &mut [Node], countdowns: &mut [Countdown]) {
    let mut i = 0;
    while i < countdowns.len() {
        let owner = &mut nodes[countdowns[i].get_owner().index()];
        countdowns[i].index = owner.visit_len;
        owner.visit_len += 1;
        owner.features.insert(Features::COUNTDOWNS);
        nodes[countdowns[i].state.index()].features.insert(Features::COUNTDOWNS);
        i += 1;
    }
}

/// Records that an `on_done` edge of `source` waits for `state`. Sources come in document order.
const fn add_done_edge(nodes: &mut [Node], state: StateId, source: StateId) {
    let node = &nodes[state.index()];
    let mut scope = if node.is_awaited { node.done_scope } else { source };
    while scope.0 != 0 && nodes[scope.index()].last.0 < source.0 {
        scope = nodes[scope.index()].parent;
    }
    nodes[state.index()].is_awaited = true;
    nodes[state.index()].done_scope = scope;
}

const fn leaves_region(nodes: &[Node], edge: &Edge, targets: &[StateId]) -> bool {
    let region = nodes[edge.source.index()].region;
    let (first, end) = (edge.targets.0 as usize, edge.targets.1 as usize);
    let stays_inside = first < end
        && is_descendant(nodes, targets[first], region)
        && is_descendant(nodes, targets[end - 1], region);
    region.0 != 0 && !edge.only_acts() && !stays_inside
}

/// Sorts each state's edges by class, keeping the declared order within a class.
const fn group_edges(nodes: &mut [Node], declared: &[Edge], edges: &mut [Edge]) {
    let (mut state, mut start, mut next) = (0, 0, 0);
    while state < nodes.len() {
        let mut class = 0;
        while class < Class::COUNT {
            nodes[state].edges[class] = next as u32;
            let mut i = start;
            while i < declared.len() && declared[i].source.index() == state {
                if declared[i].trigger.class() as usize == class {
                    edges[next] = Edge { slot: (i - start) as u32, ..declared[i] };
                    next += 1;
                }
                i += 1;
            }
            class += 1;
        }
        nodes[state].edges[Class::COUNT] = next as u32;
        start = next;
        state += 1;
    }
}

/// Computes what depends on descendants, by visiting children before their parents.
const fn measure_subtrees(
    nodes: &mut [Node],
    edges: &[Edge],
    targets: &[StateId],
    timer_offset: u32,
) {
    let mut i = nodes.len();
    while i > 0 {
        i -= 1;
        let id = StateId(i as u16);
        let mut node = nodes[i];
        if node.last.0 < id.0 {
            node.last = id;
        }
        let is_empty_root = i == 0
            && !node.has(Features::HOOKS.or(Features::COUNTDOWNS))
            && node.edge_range(Class::Default).start == 0;
        if !node.kind.is_history() && !is_empty_root {
            node.features.insert(Features::VISIT);
            node.visit_len += timer_offset + node.timer_range().end - node.timer_range().start;
        }
        node.subtree_visit_len += node.visit_len;
        if node.lane_count == 0 {
            node.lane_count = 1;
        }

        let mut default = node.first_child;
        if node.edge_count(Class::Default) > 0 {
            let edge = &edges[node.edge_range(Class::Default).start as usize];
            node.is_sequential &= !edge.acts;
            if edge.targets.0 < edge.targets.1 {
                default = targets[edge.targets.0 as usize];
            }
        }
        node.is_sequential &= node.lane_count == 1;
        if node.is_leaf() && !node.kind.is_history() {
            node.initial_leaf = id;
        } else if !node.has(Features::CHOOSE_HOOKS) && id.0 < default.0 && default.0 <= node.last.0
        {
            node.initial_leaf = nodes[default.index()].initial_leaf;
        }
        nodes[i] = node;
        if i > 0 {
            add_child(&mut nodes[node.parent.index()], id, &node);
        }
    }
}

/// Regions add up, since they are active together; other children share their lanes and words.
const fn add_child(parent: &mut Node, id: StateId, child: &Node) {
    if parent.last.0 < child.last.0 {
        parent.last = child.last;
    }
    parent.is_sequential &= child.is_sequential;
    parent.has_final_child |= matches!(child.kind, Kind::Final);
    if child.kind.is_history() {
        return parent.features.insert(Features::HISTORY);
    }
    parent.first_child = id;
    if parent.is_parallel() {
        parent.lane_count += child.lane_count;
        parent.subtree_visit_len += child.subtree_visit_len;
        return;
    }
    if parent.lane_count < child.lane_count {
        parent.lane_count = child.lane_count;
    }
    if parent.subtree_visit_len < child.subtree_visit_len {
        parent.subtree_visit_len = child.subtree_visit_len;
    }
}

/// Computes what depends on ancestors, and returns the number of words that a machine needs.
const fn assign_lanes_and_words(nodes: &mut [Node]) -> u32 {
    let mut word_count = if nodes[0].lane_count > 1 { nodes[0].lane_count as u32 } else { 0 };
    let mut i = 0;
    while i < nodes.len() {
        if nodes[i].has(Features::HISTORY) {
            nodes[i].history_offset = word_count;
            word_count += nodes[i].lane_count as u32;
        }
        i += 1;
    }
    nodes[0].visit_offset = word_count;
    nodes[0].lane_depth = !nodes[0].has(Features::VISIT) as u16;

    i = 0;
    while i < nodes.len() {
        let parent = nodes[i];
        let (mut lane, mut visit_offset) = (parent.lane, parent.visit_offset + parent.visit_len);
        let mut child = i + 1;
        while child <= parent.last.index() {
            let node = &mut nodes[child];
            (node.lane, node.visit_offset, node.region) =
                (parent.lane, visit_offset, parent.region);
            if parent.is_parallel() && !node.kind.is_history() {
                (node.lane, node.region) = (lane, StateId(child as u16));
                lane += node.lane_count;
                visit_offset += node.subtree_visit_len;
            }
            node.lane_depth = if node.lane == parent.lane { parent.lane_depth } else { node.depth };
            child = node.last.index() + 1;
        }
        i += 1;
    }
    word_count + nodes[0].subtree_visit_len
}

/// Writes one path per childless state. An ancestor's path is a prefix of its first descendant's.
const fn write_paths(nodes: &mut [Node], paths: &mut [StateId]) {
    let (mut offset, mut i) = (0, 0);
    while i < nodes.len() {
        nodes[i].path_offset = offset as u32;
        if nodes[i].last.index() == i {
            let mut state = StateId(i as u16);
            while state.0 != 0 {
                paths[offset + nodes[state.index()].depth as usize] = state;
                state = nodes[state.index()].parent;
            }
            offset += nodes[i].depth as usize + 1;
        }
        i += 1;
    }
}
