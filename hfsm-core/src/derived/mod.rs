//! The chart form whose tables are constants and whose states are types.

mod clone_probe;
mod handles;
mod path;
mod tables;

pub use clone_probe::{CloneProbe, NotClone};
pub use handles::Hooks;
pub use path::{Child, Join};
pub use tables::{CapacityFor, Tables};

use core::fmt;
use core::marker::PhantomData;

use self::handles::Handle;
use crate::chart::{Features, Outline, StateId};
use crate::program::{Chart, Definition, EventOf, LeafVisitor, Program, Sealed};
use crate::rule::RuleFacts;
use crate::runtime::{Capacity, CloneEvent, Pair, Slots, Storage, Word};

/// Above this many states, a copy of the transition in each leaf's code costs more in build time and
/// in instruction cache than it saves.
const MAX_STATES_FOR_INLINING: usize = 32;
/// The same for a copy in each state of each path, which triples the build time at 30 states.
const MAX_STATES_FOR_INLINING_PER_STATE: usize = 18;

/// The definition of a chart that was derived from the enum `D`. It takes no space.
pub struct Derived<D>(PhantomData<fn() -> D>);

/// What `#[derive(Chart)]` declares about an enum.
#[doc(hidden)]
pub trait Declaration: Chart<Definition = Derived<Self>, Program = Derived<Self>> {
    type Words: WordArray;
    type Data: Slots + Clone + Send + Sync + 'static;
    type DataCell: DataCell<Self::Data>;
    type Capacity: Capacity;
    /// Forwards each hook to the state whose id it is given.
    type AnyState: Hooks<Self>;

    const OUTLINE: &'static Outline;
    const RULE: &'static RuleFacts<Self::Life>;

    fn get_clone_event() -> CloneEvent<EventOf<Self>>;
    #[cfg(feature = "serde")]
    fn get_event_codec() -> Option<crate::codec::EventCodec<EventOf<Self>>> {
        None
    }
    fn create_data() -> Self::Data;
    fn advance(phase: Self::Life, tick_count: u32) -> Self::Life;
    fn has_phase_hook(state: StateId, phase: Self::Life) -> bool;
    fn dispatch_leaf<V: LeafVisitor<Derived<Self>>>(leaf: StateId, visitor: V) -> V::Output;
}

pub trait WordArray: AsRef<[Word]> + AsMut<[Word]> + Clone + Send + Sync + 'static {
    const ZEROED: Self;

    fn cast(words: &[Word]) -> &Self;
    fn cast_column(words: &mut [Word]) -> &mut [Self];
}

impl<const LEN: usize> WordArray for [Word; LEN] {
    const ZEROED: Self = [Word::ZERO; LEN];

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn cast(words: &[Word]) -> &Self {
        words.as_array().expect("the slice has one machine's words")
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn cast_column(words: &mut [Word]) -> &mut [Self] {
        words.as_chunks_mut().0
    }
}

/// Holds the behaviors' values. They are created on the first call, so that `Machine::new` is `const`.
pub trait DataCell<T>: Clone + Send + Sync {
    const EMPTY: Self;

    fn get(&self) -> Option<&T>;
    fn get_or_create(&mut self, create: impl FnOnce() -> T) -> &mut T;
}

/// For a chart without behaviors.
impl DataCell<()> for () {
    const EMPTY: Self = ();

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn get(&self) -> Option<&()> {
        Some(self)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn get_or_create(&mut self, _: impl FnOnce()) -> &mut () {
        self
    }
}

impl<T: Clone + Send + Sync> DataCell<T> for Option<T> {
    const EMPTY: Self = None;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn get(&self) -> Option<&T> {
        self.as_ref()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn get_or_create(&mut self, create: impl FnOnce() -> T) -> &mut T {
        self.get_or_insert_with(create)
    }
}

impl<D> Derived<D> {
    #[doc(hidden)]
    pub const NEW: Self = Self(PhantomData);
}

impl<D: Declaration> Derived<D> {
    /// The states and edges, for diagrams and other tools.
    pub fn outline(&self) -> &'static Outline {
        D::OUTLINE
    }
}

impl<D> Sealed for Derived<D> {}

impl<D: Declaration> Definition for Derived<D> {
    type Chart = D;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn outline(&self) -> &Outline {
        D::OUTLINE
    }

    fn is_same(&self, _: &Self) -> bool {
        true
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn program(&self) -> &Self {
        self
    }
}

impl<D: Declaration> Storage for Derived<D> {
    type Context = D::Context;
    type Words = D::Words;
    type Data = D::Data;
    type Capacity = D::Capacity;

    const FEATURES: Features = D::OUTLINE.shape.features;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn outline(&self) -> &Outline {
        D::OUTLINE
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn get_clone_event(&self) -> CloneEvent<EventOf<D>> {
        D::get_clone_event()
    }
}

impl<D: Declaration> Program for Derived<D> {
    type Life = D::Life;
    type State<'a> = Handle<D, D::AnyState>;
    type Memory = Pair<D::Words, D::DataCell>;

    const EMPTY_MEMORY: Self::Memory = Pair(D::Words::ZEROED, D::DataCell::EMPTY);
    const IS_STATIC: bool = true;
    const INLINES_TRANSITIONS: bool = D::OUTLINE.nodes.as_slice().len() <= MAX_STATES_FOR_INLINING
        && !Self::FEATURES.intersects(Features::REGIONS);
    const INLINES_PER_STATE: bool = Self::INLINES_TRANSITIONS
        && D::OUTLINE.nodes.as_slice().len() <= MAX_STATES_FOR_INLINING_PER_STATE;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn rule(&self) -> &RuleFacts<D::Life> {
        D::RULE
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn advance(&self, phase: D::Life, tick_count: u32) -> D::Life {
        D::advance(phase, tick_count)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn get_state(&self, state: StateId) -> Self::State<'_> {
        Handle::new(state)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn dispatch_leaf<V: LeafVisitor<Self>>(&self, leaf: StateId, visitor: V) -> V::Output {
        D::dispatch_leaf(leaf, visitor)
    }

    fn has_phase_hook(&self, state: StateId, phase: D::Life) -> bool {
        D::has_phase_hook(state, phase)
    }

    #[cfg(feature = "serde")]
    fn get_event_codec(&self) -> Option<crate::codec::EventCodec<EventOf<D>>> {
        D::get_event_codec()
    }

    fn create_data(&self) -> D::Data {
        D::create_data()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn open_memory<'a>(
        &self,
        Pair(words, data): &'a mut Self::Memory,
    ) -> (&'a mut D::Words, &'a mut D::Data) {
        (words, data.get_or_create(D::create_data))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn view_memory(Pair(words, data): &Self::Memory) -> Option<(&D::Words, &D::Data)> {
        Some((words, data.get()?))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn cast_words(words: &[Word]) -> &D::Words {
        D::Words::cast(words)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn get_words<'a>(
        &self,
        column: &'a mut [Word],
        count: usize,
        index: usize,
    ) -> &'a mut D::Words {
        &mut D::Words::cast_column(column)[..count][index]
    }
}

impl<D: Declaration> Default for Derived<D> {
    fn default() -> Self {
        Self::NEW
    }
}

impl<D> Clone for Derived<D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<D> Copy for Derived<D> {}

impl<D> fmt::Debug for Derived<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Derived<{}>", core::any::type_name::<D>())
    }
}
