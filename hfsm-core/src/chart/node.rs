//! A state's row in the tables.

use core::ops::Range;

use super::{Class, Features};

/// A state's position in its chart, in document order. The root comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct StateId(pub(crate) u16);

impl StateId {
    /// The global state, which holds all others. It has no name that a switch could use.
    pub const ROOT: Self = Self(0);

    /// The position as an index, below [`Outline::states`](crate::Outline::states)`.len()`.
    #[inline(always)]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    #[doc(hidden)]
    #[inline(always)]
    pub const fn new(index: u16) -> Self {
        Self(index)
    }

    /// The root is never a leaf, a target or a previous state, so those fields use it for "none".
    #[inline(always)]
    pub(crate) fn unless_root(self) -> Option<Self> {
        (self != Self::ROOT).then_some(self)
    }
}

/// What sort of node a state is.
#[derive(
    Clone,
    Copy,
    PartialEq,
    Eq,
    Hash,
    Default,
    Debug,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    /// A leaf, or a parent with one active child at a time.
    #[default]
    Plain,
    /// A parent whose children, the regions, are all active at once.
    Parallel,
    /// A leaf that marks its parent as done.
    Final,
    /// A target that stands for the child in which its parent was last left.
    ShallowHistory,
    /// A target that stands for the leaves in which its parent was last left.
    DeepHistory,
}

impl Kind {
    /// Whether this is either kind of history, and so never active.
    #[inline]
    pub const fn is_history(self) -> bool {
        matches!(self, Self::ShallowHistory | Self::DeepHistory)
    }
}

/// Which hooks a state has, so that the engine can skip the others.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct HookSet {
    /// A hook for any phase.
    pub executes: bool,
    /// A hook that may act on the update phase.
    pub updates: bool,
    pub checks: bool,
    pub vetoes: bool,
    pub chooses: bool,
    /// A behavior that takes up space.
    pub data: bool,
}

/// One state. `parent`, `kind` and the hooks in `features` are declared, and `compute_layout` fills in
/// the rest.
///
/// A *lane* holds one active leaf. A chart without regions has one; regions take adjacent lanes.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Node {
    pub(crate) parent: StateId,
    pub(crate) kind: Kind,
    /// The features of this state alone.
    pub(crate) features: Features,
    /// The features of this state and its ancestors.
    pub(crate) chain_features: Features,
    /// The last descendant: the subtree is `self..=last`.
    pub(crate) last: StateId,
    /// Zero for the root.
    pub(crate) depth: u16,
    /// The first child that is not history; the root if there is none.
    pub(crate) first_child: StateId,
    /// The innermost region that is or contains this state; the root if there is none.
    pub(crate) region: StateId,
    /// The first leaf that entering this state reaches; the root if hooks or history decide.
    pub(crate) initial_leaf: StateId,
    /// Where the path from the root to this state starts in the table of paths.
    pub(crate) path_offset: u32,
    pub(crate) lane: u16,
    pub(crate) lane_count: u16,
    /// The depth of the outermost state on the path that this state's lane walks. Those above it
    /// belong to earlier lanes.
    pub(crate) lane_depth: u16,
    /// Where this state's visit starts among a machine's words.
    pub(crate) visit_offset: u32,
    pub(crate) visit_len: u32,
    /// The words that this state's visit and those of its active descendants need together.
    pub(crate) subtree_visit_len: u32,
    /// Where the recorded leaves start, one word per lane, if a child is history.
    pub(crate) history_offset: u32,
    pub(crate) has_final_child: bool,
    /// Whether some `on_done` edge waits for this state.
    pub(crate) is_awaited: bool,
    /// The deepest state that is or contains the source of every such edge.
    pub(crate) done_scope: StateId,
    /// The subtree has no regions and no default actions, so a transition inside it exits one chain
    /// and enters another.
    pub(crate) is_sequential: bool,
    /// Where each class of this state's edges starts, and where the last one ends.
    pub(crate) edges: [u32; Class::COUNT + 1],
}

impl Node {
    pub const fn new(parent: StateId, kind: Kind, hooks: HookSet) -> Self {
        let features = Features::STATE
            .or(Features::PHASE_HOOKS.only_if(hooks.executes))
            .or(Features::UPDATE_HOOKS.only_if(hooks.updates))
            .or(Features::CHECK_HOOKS.only_if(hooks.checks))
            .or(Features::VETO_HOOKS.only_if(hooks.vetoes))
            .or(Features::CHOOSE_HOOKS.only_if(hooks.chooses))
            .or(Features::DATA.only_if(hooks.data))
            .or(Features::FINAL.only_if(matches!(kind, Kind::Final)))
            .or(Features::TERMINAL.only_if(matches!(kind, Kind::Final) && parent.0 == 0));
        Self {
            parent,
            kind,
            features,
            chain_features: Features::NONE,
            last: StateId::ROOT,
            depth: 0,
            first_child: StateId::ROOT,
            region: StateId::ROOT,
            initial_leaf: StateId::ROOT,
            path_offset: 0,
            lane: 0,
            lane_count: 0,
            lane_depth: 0,
            visit_offset: 0,
            visit_len: 0,
            subtree_visit_len: 0,
            history_offset: 0,
            has_final_child: false,
            is_awaited: false,
            done_scope: StateId::ROOT,
            is_sequential: true,
            edges: [0; Class::COUNT + 1],
        }
    }

    /// The ids of this state's edges of `class`.
    #[inline(always)]
    pub(crate) const fn edge_range(&self, class: Class) -> Range<u32> {
        self.edges[class as usize]..self.edges[class as usize + 1]
    }

    /// The ids of this state's `every` and `after` edges.
    #[inline(always)]
    pub(crate) const fn timer_range(&self) -> Range<u32> {
        self.edge_range(Class::Every).start..self.edge_range(Class::After).end
    }

    #[inline(always)]
    pub(crate) const fn edge_count(&self, class: Class) -> u32 {
        self.edge_range(class).end - self.edge_range(class).start
    }

    /// Returns `true` if this state has any of `features`.
    #[inline(always)]
    pub(crate) const fn has(&self, features: Features) -> bool {
        self.features.intersects(features)
    }

    #[inline(always)]
    pub(crate) const fn is_parallel(&self) -> bool {
        matches!(self.kind, Kind::Parallel)
    }

    #[inline(always)]
    pub(crate) const fn is_leaf(&self) -> bool {
        self.first_child.0 == 0
    }

    #[inline(always)]
    pub(crate) fn lane_range(&self) -> Range<usize> {
        self.lane as usize..self.lane as usize + self.lane_count as usize
    }
}
