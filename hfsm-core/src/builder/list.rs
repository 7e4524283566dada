//! The states of a builder, with an index by name and scope.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::ops::Deref;

use super::State;
use super::edge::Declared;
use crate::{Context, Lifecycle, Name, Trigger};

/// The namespace of one nested builder. The default is that of the outermost.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default, Debug)]
pub(super) struct ScopeId(pub usize);

/// Why a name gives no state.
#[derive(Clone, Copy)]
pub(super) enum LookupError {
    Unknown,
    /// Several sub-charts have such a state. This is the index of one.
    Ambiguous(usize),
}

/// States in the order in which they were added. The index is built on demand, so a list that is
/// never searched does not pay for it.
pub(super) struct StateList<L: Lifecycle, C: Context> {
    states: Vec<State<L, C>>,
    /// For each scope but the outermost, the one around it.
    outer_scopes: Vec<ScopeId>,
    /// The first index of each key in `states[..indexed_count]`.
    indices: BTreeMap<(Name, ScopeId), usize>,
    indexed_count: usize,
    /// The indexed state that was last borrowed mutably, with its key at that time. The borrower may
    /// have replaced it with another state.
    last_borrowed: Option<(usize, (Name, ScopeId))>,
}

impl<L: Lifecycle, C: Context> StateList<L, C> {
    pub fn new() -> Self {
        Self {
            states: Vec::new(),
            outer_scopes: Vec::new(),
            indices: BTreeMap::new(),
            indexed_count: 0,
            last_borrowed: None,
        }
    }

    pub fn push(&mut self, state: State<L, C>) -> &mut State<L, C> {
        self.states.push_mut(state)
    }

    pub fn add_scope(&mut self, outer: ScopeId) -> ScopeId {
        self.outer_scopes.push(outer);
        ScopeId(self.outer_scopes.len())
    }

    pub fn has_scopes(&self) -> bool {
        !self.outer_scopes.is_empty()
    }

    pub fn get_mut(&mut self, index: usize) -> &mut State<L, C> {
        self.clear_index_if_stale();
        let state = &mut self.states[index];
        self.last_borrowed = (index < self.indexed_count).then(|| (index, get_key(state)));
        state
    }

    /// All states, for any change. This discards the index.
    pub fn as_mut_vec(&mut self) -> &mut Vec<State<L, C>> {
        (self.indices, self.indexed_count, self.last_borrowed) = Default::default();
        &mut self.states
    }

    /// Call this before any lookup.
    pub fn update_index(&mut self) {
        self.clear_index_if_stale();
        for index in self.indexed_count..self.states.len() {
            self.indices.entry(get_key(&self.states[index])).or_insert(index);
        }
        self.indexed_count = self.states.len();
    }

    /// The index of the state that `name`, which may be a path such as `Chase.Walk`, means in `scope`.
    pub fn resolve(&self, scope: ScopeId, name: &Name) -> Result<usize, LookupError> {
        debug_assert_eq!(self.indexed_count, self.states.len());
        self.resolve_short_name(scope, name).or_else(|error| {
            let (first, rest) = name.split_once('.').ok_or(error)?;
            let first = self.resolve_short_name(scope, &Name::copied(first))?;
            let find_part = |outer: usize, part| {
                self.indices.get(&(Name::copied(part), self.states[outer].inner_scope?)).copied()
            };
            rest.split('.').try_fold(first, find_part).ok_or(error)
        })
    }

    /// `None` for a state at the top level.
    pub fn resolve_parent(&self, state: &State<L, C>) -> Option<Result<usize, LookupError>> {
        // A sub-chart may have a state with the name of the one at which it is nested.
        let scope = match self.get_outer_scope(state.scope) {
            Some(outer) if state.is_scope_child => outer,
            _ => state.scope,
        };
        Some(self.resolve(scope, state.parent.as_ref()?))
    }

    /// The state that `name` means as a target of `edge`, or as the state that it awaits.
    pub fn resolve_link(
        &self,
        source: &State<L, C>,
        edge: &Declared<L, C>,
        name: &Name,
    ) -> Result<usize, LookupError> {
        let Some(inner) = source.inner_scope else { return self.resolve(source.scope, name) };
        let is_awaited = edge.awaits.as_ref().is_some_and(|awaited| core::ptr::eq(awaited, name));
        if edge.is_inner || edge.trigger == Trigger::Default || is_awaited {
            return self.resolve(inner, name);
        }
        self.resolve(source.scope, name).or_else(|_| self.resolve(inner, name))
    }

    /// The indices of the states called `name`, one for each scope that has one.
    pub fn find_namesakes(&self, name: &Name) -> impl Iterator<Item = usize> {
        let keys = (name.clone(), ScopeId(0))..=(name.clone(), ScopeId(usize::MAX));
        self.indices.range(keys).map(|(_, &index)| index)
    }

    /// Searches `scope` and those around it, and then all others.
    fn resolve_short_name(&self, scope: ScopeId, name: &Name) -> Result<usize, LookupError> {
        let mut scopes = core::iter::successors(Some(scope), |&scope| self.get_outer_scope(scope));
        if let Some(&index) = scopes.find_map(|scope| self.indices.get(&(name.clone(), scope))) {
            return Ok(index);
        }
        let mut namesakes = self.find_namesakes(name);
        let index = namesakes.next().ok_or(LookupError::Unknown)?;
        if namesakes.next().is_some() { Err(LookupError::Ambiguous(index)) } else { Ok(index) }
    }

    fn get_outer_scope(&self, scope: ScopeId) -> Option<ScopeId> {
        self.outer_scopes.get(scope.0.checked_sub(1)?).copied()
    }

    fn clear_index_if_stale(&mut self) {
        if let Some((index, key)) = self.last_borrowed.take()
            && get_key(&self.states[index]) != key
        {
            self.as_mut_vec();
        }
    }
}

fn get_key<L: Lifecycle, C: Context>(state: &State<L, C>) -> (Name, ScopeId) {
    (state.name().clone(), state.scope)
}

impl<L: Lifecycle, C: Context> Clone for StateList<L, C> {
    fn clone(&self) -> Self {
        Self { states: self.states.clone(), outer_scopes: self.outer_scopes.clone(), ..Self::new() }
    }
}

impl<L: Lifecycle, C: Context> Deref for StateList<L, C> {
    type Target = [State<L, C>];

    fn deref(&self) -> &[State<L, C>] {
        &self.states
    }
}
