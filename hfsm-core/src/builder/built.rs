//! The chart form whose tables are made at run time.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

use super::State;
use super::data::Cells;
use super::events::EventSettings;
use super::handle::{EdgeHooks, Handle, StateHooks};
use super::leaf::compile_leaf;
use crate::chart::{Features, Outline, StateId};
use crate::context::{Context, Own};
use crate::lifecycle::Lifecycle;
use crate::name::Name;
use crate::program::{Chart, Definition, DynamicLeaf, LeafProgram, LeafVisitor, Program, Sealed};
use crate::rule::{LifeRule, RuleFacts};
use crate::runtime::{CloneEvent, Heap, Pair, Storage, Word};

/// A chart that was built from a [`StateBuilder`](crate::StateBuilder) or a list of
/// [`States`](crate::States). Clones share it.
///
/// ```
/// use hfsm_core::{Built, Life, Machine, Own, Statechart, States};
///
/// struct Guard { brain: Machine<Built<Life, Own<u32>>> }
///
/// let mut states = States::<Life, Own<u32>>::new();
/// states.add("Idle");
/// let chart = states.chart(Statechart)?;
/// let mut guards = [(); 2].map(|()| Guard { brain: Machine::new(chart.clone()) });
///
/// guards[0].brain.start(&mut 0)?;
/// assert!(guards[0].brain.is_in("Idle") && !guards[1].brain.is_in("Idle"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Built<L: Lifecycle, C: Context = Own<()>>(Arc<Compiled<L, C>>);

/// What the clones of a built chart share.
pub struct Compiled<L: Lifecycle, C: Context> {
    outline: Outline,
    states: Box<[StateHooks<L, C>]>,
    leaves: Box<[Option<LeafProgram<Self>>]>,
    pub(super) edges: Box<[EdgeHooks<L, C>]>,
    data: Cells,
    events: EventSettings<C::Event>,
    rule: RuleFacts<L>,
    advance: Box<dyn Fn(L, u32) -> L + Send + Sync>,
}

impl<L: Lifecycle, C: Context> Built<L, C> {
    /// `states` are in document order.
    pub(super) fn new(
        outline: Outline,
        states: &[&State<L, C>],
        events: EventSettings<C::Event>,
        rule: impl LifeRule<L>,
    ) -> Self {
        let (mut cells, mut state_hooks) = (Vec::new(), Vec::with_capacity(states.len()));
        for (id, state) in outline.states().zip(states) {
            state_hooks.push(StateHooks::bind(state, id, *outline.node(id), cells.len()));
            cells.extend(state.create_cell(id));
        }
        let edges = (outline.edges.iter())
            .map(|edge| {
                EdgeHooks::bind(
                    &states[edge.source.index()].edges[edge.slot as usize],
                    &outline,
                    edge.source,
                )
            })
            .collect();
        let leaves = outline
            .states()
            .map(|leaf| compile_leaf(&outline, states, &state_hooks, leaf))
            .collect();
        Self(Arc::new(Compiled {
            outline,
            leaves,
            states: state_hooks.into(),
            edges,
            data: Cells::new(cells),
            events,
            rule: RuleFacts::of(&rule),
            advance: Box::new(move |phase, tick_count| rule.advance(phase, tick_count)),
        }))
    }

    /// The states and edges, for diagrams and other tools.
    pub fn outline(&self) -> &Outline {
        &self.0.outline
    }
}

impl<L: Lifecycle, C: Context> Chart for Built<L, C> {
    type Life = L;
    type Context = C;
    type Name = Name;
    type Definition = Self;
    type Program = Compiled<L, C>;

    fn name_at(outline: &Outline, state: StateId) -> Name {
        outline.name(state).clone()
    }
}

impl<L: Lifecycle, C: Context> Sealed for Built<L, C> {}

impl<L: Lifecycle, C: Context> Definition for Built<L, C> {
    type Chart = Self;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn outline(&self) -> &Outline {
        &self.0.outline
    }

    fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn program(&self) -> &Compiled<L, C> {
        &self.0
    }
}

impl<L: Lifecycle, C: Context> Storage for Compiled<L, C> {
    type Context = C;
    type Words = [Word];
    type Data = Cells;
    type Capacity = Heap;

    const FEATURES: Features = Features::ALL;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn outline(&self) -> &Outline {
        &self.outline
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn get_clone_event(&self) -> CloneEvent<C::Event> {
        self.events.clone_event
    }
}

impl<L: Lifecycle, C: Context> Program for Compiled<L, C> {
    type Life = L;
    type State<'a> = Handle<'a, L, C>;
    type Memory = Option<Pair<Box<[Word]>, Cells>>;

    const EMPTY_MEMORY: Self::Memory = None;
    const IS_STATIC: bool = false;
    const INLINES_TRANSITIONS: bool = false;
    const INLINES_PER_STATE: bool = false;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn rule(&self) -> &RuleFacts<L> {
        &self.rule
    }

    fn advance(&self, phase: L, tick_count: u32) -> L {
        (self.advance)(phase, tick_count)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn get_state(&self, id: StateId) -> Handle<'_, L, C> {
        Handle { id, hooks: &self.states[id.index()] }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn dispatch_leaf<V: LeafVisitor<Self>>(&self, leaf: StateId, visitor: V) -> V::Output {
        visitor.visit(DynamicLeaf(leaf))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn get_leaf_program(&self, leaf: StateId) -> Option<&LeafProgram<Self>> {
        self.leaves.get(leaf.index())?.as_ref()
    }

    fn has_phase_hook(&self, state: StateId, phase: L) -> bool {
        self.states[state.index()].get_phase_hook(phase).is_some()
    }

    #[cfg(feature = "serde")]
    fn get_event_codec(&self) -> Option<crate::codec::EventCodec<C::Event>> {
        self.events.codec
    }

    fn create_data(&self) -> Cells {
        self.data.clone()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn open_memory<'a>(&self, memory: &'a mut Self::Memory) -> (&'a mut [Word], &'a mut Cells) {
        let Pair(words, data) = memory.get_or_insert_with(|| self.create_memory());
        (words, data)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn view_memory(memory: &Self::Memory) -> Option<(&[Word], &Cells)> {
        memory.as_ref().map(|Pair(words, data)| (&words[..], data))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn cast_words(words: &[Word]) -> &[Word] {
        words
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn get_words<'a>(&self, column: &'a mut [Word], _: usize, index: usize) -> &'a mut [Word] {
        let stride = self.outline.shape.word_count as usize;
        &mut column[index * stride..][..stride]
    }
}

impl<L: Lifecycle, C: Context> Compiled<L, C> {
    #[cold]
    fn create_memory(&self) -> Pair<Box<[Word]>, Cells> {
        Pair(
            alloc::vec![Word::ZERO; self.outline.shape.word_count as usize].into(),
            self.create_data(),
        )
    }
}

impl<L: Lifecycle, C: Context> Clone for Built<L, C> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }

    fn clone_from(&mut self, source: &Self) {
        // Copies for rollback nearly always share the chart, and can skip two atomic operations.
        if !self.is_same(source) {
            *self = source.clone();
        }
    }
}

impl<L: Lifecycle, C: Context> fmt::Debug for Built<L, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Built").field(&&self.0.outline.names[1..]).finish()
    }
}
