//! What each state of a schema is in another chart. Names are resolved here, once for all snapshots.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::schema::{Schema, StateIndex};
use super::timers::TimerMapping;
use crate::chart::{Outline, StateId};
use crate::name::Name;

#[derive(Default)]
pub(crate) struct Mapping {
    /// By [`StateIndex`].
    states: Vec<StateMapping>,
    /// The same by old name, if the chart has sub-charts, in which that name can be ambiguous.
    scoped_ids: BTreeMap<Name, StateId>,
}

pub(super) struct StateMapping {
    /// `None` if the chart lacks the state.
    pub id: Option<StateId>,
    pub has_same_parent: bool,
    pub timers: TimerMapping,
}

impl Mapping {
    /// Resolves in `outline` the states that `schema` has gained since the last call.
    pub fn update(&mut self, schema: &Schema, outline: &Outline) {
        for entry in &schema.states[self.states.len()..] {
            let parent = entry.parent.as_ref().map_or(Some(StateId::ROOT), |name| {
                self.scoped_ids.get(name).copied().or_else(|| outline.find_current_or_former(name))
            });
            let id = if self.states.is_empty() {
                Some(StateId::ROOT)
            } else {
                find_state(outline, &entry.name, parent)
            };
            if outline.has_scopes {
                self.scoped_ids.extend(id.map(|id| (entry.name.clone(), id)));
            }
            self.states.push(StateMapping {
                id,
                has_same_parent: id.is_some_and(|id| Some(outline.node(id).parent) == parent),
                timers: id.map_or_default(|id| TimerMapping::new(&entry.timers, outline, id)),
            });
        }
    }

    #[inline]
    pub(super) fn get(&self, state: StateIndex) -> &StateMapping {
        &self.states[state.0 as usize]
    }
}

/// The state that was called `name`. Nesting a sub-chart once more qualifies the names of its states,
/// so `parent` decides between namesakes.
fn find_state(outline: &Outline, name: &Name, parent: Option<StateId>) -> Option<StateId> {
    let state = outline.find_current_or_former(name);
    let is_child = |&state: &StateId| Some(outline.node(state).parent) == parent;
    let find_child = || outline.find_renamed(parent?, name).filter(is_child);
    state.filter(is_child).or_else(find_child).or(state)
}
