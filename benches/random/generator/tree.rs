//! A random state hierarchy, and the queries that transitions need.

use std::ops::Range;

use fastrand::Rng;

use crate::scenario::Shape;

/// An index into a [`Tree`]. A parent's index is less than its children's.
pub type StateId = usize;

/// The states of a chart. The default of a parent is its first child.
#[derive(Default)]
pub struct Tree {
    parents: Vec<Option<StateId>>,
    /// The states of each region. A chart without a parallel state has one region.
    pub regions: Vec<Range<StateId>>,
}

impl Tree {
    pub fn generate(shape: Shape, rng: &mut Rng) -> Self {
        let mut tree = Self::default();
        for _ in 0..shape.region_count {
            let first = tree.parents.len();
            tree.parents.resize(first + shape.top_level_count, None);

            // One path is extended first, so that every seed reaches `shape.depth`.
            let mut deepest = rng.usize(first..tree.parents.len());
            for _ in 1..shape.depth {
                deepest = rng.usize(tree.add_children(deepest));
            }
            while tree.parents.len() < first + shape.state_count {
                let parent = rng.usize(first..tree.parents.len());
                if tree.get_path(parent).len() < shape.depth {
                    tree.add_children(parent);
                }
            }
            tree.regions.push(first..tree.parents.len());
        }
        tree
    }

    /// Adds one child to `parent`, or two if it is a leaf, so that no state is an only child.
    fn add_children(&mut self, parent: StateId) -> Range<StateId> {
        let first = self.parents.len();
        let child_count = if self.is_leaf(parent) { 2 } else { 1 };
        self.parents.resize(first + child_count, Some(parent));
        first..self.parents.len()
    }

    /// Appends a leaf without a parent to the last region.
    pub fn add_top_level_leaf(&mut self) -> StateId {
        self.parents.push(None);
        self.regions.last_mut().expect("a tree has at least one region").end += 1;
        self.parents.len() - 1
    }

    pub fn get_states(&self) -> Range<StateId> {
        0..self.parents.len()
    }

    pub fn get_parent(&self, state: StateId) -> Option<StateId> {
        self.parents[state]
    }

    pub fn is_leaf(&self, state: StateId) -> bool {
        !self.parents.contains(&Some(state))
    }

    pub fn is_parallel(&self) -> bool {
        self.regions.len() > 1
    }

    pub fn get_leaves(&self, states: Range<StateId>) -> Vec<StateId> {
        states.filter(|&state| self.is_leaf(state)).collect()
    }

    pub fn get_max_depth(&self) -> usize {
        self.get_states().map(|state| self.get_path(state).len()).max().unwrap_or(0)
    }

    /// Returns the ancestors of `state`, outermost first, followed by `state`.
    pub fn get_path(&self, state: StateId) -> Vec<StateId> {
        let mut path = self.parents[state].map(|parent| self.get_path(parent)).unwrap_or_default();
        path.push(state);
        path
    }

    /// Returns `true` if `state` is `ancestor` or one of its descendants.
    pub fn is_within(&self, state: StateId, ancestor: StateId) -> bool {
        self.get_path(state).contains(&ancestor)
    }

    /// Returns the leaf that a transition to `state` reaches through the defaults.
    pub fn get_initial_leaf(&self, state: StateId) -> StateId {
        let first_child = self.parents.iter().position(|&parent| parent == Some(state));
        first_child.map_or(state, |child| self.get_initial_leaf(child))
    }

    /// Returns the leaf of each region in the initial configuration.
    pub fn get_start_leaves(&self) -> Vec<StateId> {
        self.regions.iter().map(|region| self.get_initial_leaf(region.start)).collect()
    }

    /// Returns the states that a transition from `leaf` to `target` enters, parent first.
    pub fn compute_entry_set(&self, leaf: StateId, target: StateId) -> Vec<StateId> {
        let mut states = self.get_path(self.get_initial_leaf(target));
        states.retain(|&state| !self.is_within(leaf, state));
        states
    }

    /// Returns the states that a transition from `leaf` to `target` exits, child first.
    pub fn compute_exit_set(&self, leaf: StateId, target: StateId) -> Vec<StateId> {
        let path = self.get_path(leaf).into_iter().rev();
        path.filter(|&state| !self.is_within(target, state)).collect()
    }
}
