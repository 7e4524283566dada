//! Finding a state by its name.
//!
//! A state of a sub-chart has a *short name*, which is unique in its *scope*: the state at which the
//! sub-chart is nested. If another state has the same short name, its full name is `Scope.Short`.

use super::{Outline, StateId};
use crate::error::Error;
use crate::name::{Hint, Name, Named, closest};

impl Outline {
    /// The state with this name. In a chart with sub-charts, that can be a path such as `Chase.Walk`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn find(&self, state: impl Named) -> Option<StateId> {
        self.find_from(StateId::ROOT, state)
    }

    /// The state that has this name, or declares it as a former name. Saves and live edits match
    /// states this way.
    pub fn find_current_or_former(&self, state: impl Named) -> Option<StateId> {
        self.find(&state).or_else(|| self.find_renamed(StateId::ROOT, state.name()))
    }

    /// The state that `name`, which comes from another version of this chart, means to `source`.
    pub(crate) fn find_renamed(&self, source: StateId, name: &str) -> Option<StateId> {
        let find_former = |name: &str| {
            let index = self.former_names.binary_search_by(|(former, _)| former.as_str().cmp(name));
            index.ok().map(|index| self.former_names[index].1)
        };
        let find_part =
            |source, name: &str| self.find_short_name(source, name).or_else(|| find_former(name));
        find_part(source, name).or_else(|| self.follow_path(source, name, find_part))
    }

    /// The state that `state` means to a hook of `source`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn find_from(&self, source: StateId, state: impl Named) -> Option<StateId> {
        let hint = state.hint();
        if self.is_foreign(hint) {
            return None;
        }
        self.find_by_key(hint).or_else(|| self.find_by_name(source, state.name(), hint))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn resolve(&self, state: impl Named) -> Result<StateId, Error> {
        self.resolve_from(StateId::ROOT, state)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn resolve_from(
        &self,
        source: StateId,
        state: impl Named,
    ) -> Result<StateId, Error> {
        self.find_from(source, &state).ok_or_else(|| {
            if self.is_foreign(state.hint()) {
                Error::ForeignState { name: Name::copied(state.name()) }
            } else {
                self.describe_unknown_state(state.name())
            }
        })
    }

    /// The state of a name that comes from this derived chart's own enum.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn find_by_key(&self, hint: Hint) -> Option<StateId> {
        if hint.chart_key != 0 && hint.chart_key == self.key {
            Some(StateId(hint.index))
        } else {
            None
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn find_by_name(&self, source: StateId, name: &str, hint: Hint) -> Option<StateId> {
        if self.has_scopes {
            self.find_in_scopes(source, name, hint)
        } else {
            self.find_full_name(name, hint.index)
        }
    }

    #[cold]
    pub(crate) fn describe_unknown_state(&self, name: &str) -> Error {
        let namesake = (self.qualified_states.iter())
            .find(|&&(scope, state)| self.get_short_name(scope, state) == name)
            .map(|&(_, state)| self.name(state).clone());
        let suggestion =
            namesake.or_else(|| closest(name, self.names[1..].iter().map(Name::as_str)));
        Error::UnknownState { name: Name::copied(name), suggestion }
    }

    fn find_in_scopes(&self, source: StateId, name: &str, hint: Hint) -> Option<StateId> {
        if hint.is_full_name || self.qualified_states.is_empty() {
            let state = self.find_full_name(name, hint.index);
            if state.is_some() {
                return state;
            }
        }
        let find_part = |source, name: &str| self.find_short_name(source, name);
        find_part(source, name).or_else(|| self.follow_path(source, name, find_part))
    }

    /// Searches the scopes around `source`, the innermost first, and then the whole chart.
    fn find_short_name(&self, source: StateId, name: &str) -> Option<StateId> {
        let find_in_scope = |&scope: &StateId| {
            let index = self.qualified_states.binary_search_by(|&(known, state)| {
                known.cmp(&scope).then_with(|| self.get_short_name(known, state).cmp(name))
            });
            index.ok().map(|index| self.qualified_states[index].1)
        };
        let mut scopes = self.path(source)[1..].iter().rev();
        scopes.find_map(find_in_scope).or_else(|| self.find_full_name(name, 0))
    }

    /// Each part of `path` names a descendant of the part before it.
    fn follow_path(
        &self,
        source: StateId,
        path: &str,
        find_part: impl Fn(StateId, &str) -> Option<StateId>,
    ) -> Option<StateId> {
        let (first, rest) = path.split_once('.')?;
        rest.split('.').try_fold(find_part(source, first)?, |outer, part| {
            find_part(outer, part).filter(|&state| self.is_descendant(state, outer))
        })
    }

    /// Tries the state at `guess` before it searches.
    pub(crate) fn find_full_name(&self, name: &str, guess: u16) -> Option<StateId> {
        if guess != 0 && self.names.get(guess as usize).is_some_and(|known| known.as_str() == name)
        {
            return Some(StateId(guess));
        }
        let found = self.by_name.binary_search_by(|&state| {
            let known = self.name(state).as_str();
            known.len().cmp(&name.len()).then_with(|| known.cmp(name))
        });
        found.ok().map(|index| self.by_name[index])
    }

    fn get_short_name(&self, scope: StateId, state: StateId) -> &str {
        self.name(state).get(self.name(scope).len() + 1..).unwrap_or_default()
    }

    /// Returns `true` if this chart is derived, and `hint` comes from the enum of another.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn is_foreign(&self, hint: Hint) -> bool {
        hint.is_variant && hint.chart_key != 0 && self.key != 0 && hint.chart_key != self.key
    }
}
