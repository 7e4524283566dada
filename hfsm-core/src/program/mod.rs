//! A chart as the engine sees it: tables, a rule, and handles through which to call each state's hooks.
//!
//! The engine is generic over these handles. In a derived chart each state and each leaf is a type,
//! so every hook is a direct call. In a built chart they are indices into slices.

mod definition;
mod handles;
#[cfg(feature = "alloc")]
mod link;

pub use definition::{Chart, ContextOf, Definition, EventOf, Sealed};
pub use handles::{DynamicLeaf, Leaf, LeafVisitor, StateHandle, StateList, Visitor, walk_path};
#[cfg(feature = "alloc")]
pub(crate) use link::{Batch, HookList, Interruption, LeafProgram, Link, create_link, run_hooks};

use crate::chart::{EdgeId, StateId};
use crate::context::Context;
use crate::lifecycle::Lifecycle;
use crate::rule::RuleFacts;
use crate::runtime::{Storage, Word};

/// What the hooks of the program `P` receive.
pub type ContextIn<'a, P> = <<P as Storage>::Context as Context>::Of<'a>;

/// What a *probe* has found: a source of a transition that is due, or whose hooks have been asked and
/// have said yes.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "alloc"), expect(dead_code))]
pub(crate) enum Answer {
    Intervals(StateId),
    Timeouts(StateId),
    /// No probe gives this. A hook has failed, which ends its list.
    Failed,
    Edge(EdgeId),
    /// `target` is the root if the chart lacks the state that the hook has named.
    Check {
        state: StateId,
        target: StateId,
    },
}

/// The compiled form of a chart.
pub trait Program: Storage {
    type Life: Lifecycle;
    /// The handle of a state that is known only at run time.
    type State<'a>: StateHandle<Self>;
    /// A machine's own words and data, which are created on its first call.
    type Memory: Clone + Send + Sync;

    const EMPTY_MEMORY: Self::Memory;
    /// Whether states are types, and the tables constants.
    const IS_STATIC: bool;
    /// Whether each leaf's code has its own copy of the transition, in which the leaf is a constant.
    /// Otherwise all share one, which takes one more jump.
    const INLINES_TRANSITIONS: bool;
    /// Whether a tick's code has such a copy for each state of the leaf's path, in which the edge is a
    /// constant too.
    const INLINES_PER_STATE: bool;

    fn rule(&self) -> &RuleFacts<Self::Life>;
    /// [`LifeRule::advance`](crate::LifeRule::advance).
    fn advance(&self, phase: Self::Life, tick_count: u32) -> Self::Life;

    /// Returns `true` if `state` has a closure for `phase`, or a behavior.
    fn has_phase_hook(&self, state: StateId, phase: Self::Life) -> bool;

    fn get_state(&self, state: StateId) -> Self::State<'_>;
    /// Calls `visitor` with the most specific handle of `leaf`: its type, if it has one.
    fn dispatch_leaf<V: LeafVisitor<Self>>(&self, leaf: StateId, visitor: V) -> V::Output;
    /// The calls of `leaf` as lists, if the chart has them.
    #[cfg(feature = "alloc")]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn get_leaf_program(&self, _leaf: StateId) -> Option<&LeafProgram<Self>> {
        None
    }

    /// `None` unless the chart's events can be saved.
    #[cfg(feature = "serde")]
    fn get_event_codec(&self) -> Option<crate::codec::EventCodec<crate::runtime::EventIn<Self>>>;

    fn create_data(&self) -> Self::Data;
    fn open_memory<'a>(
        &self,
        memory: &'a mut Self::Memory,
    ) -> (&'a mut Self::Words, &'a mut Self::Data);
    /// `None` if the words and data have not been created.
    fn view_memory(memory: &Self::Memory) -> Option<(&Self::Words, &Self::Data)>;
    /// Views exactly as many words as one machine has.
    fn cast_words(words: &[Word]) -> &Self::Words;
    /// The words of the machine at `index` in `column`, which holds those of `count` machines.
    fn get_words<'a>(
        &self,
        column: &'a mut [Word],
        count: usize,
        index: usize,
    ) -> &'a mut Self::Words;
}
