//! Gives the states of sub-charts their full names.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::vec::Vec;

use super::Lowered;
use crate::builder::list::{LookupError, StateList};
use crate::builder::{Mistake, State};
use crate::{Context, Lifecycle, Name};

impl<L: Lifecycle, C: Context> Lowered<'_, L, C> {
    /// A state keeps its short name unless another scope has it too. An unknown name is left for
    /// validation to report.
    pub(super) fn qualify_names(&mut self) {
        let states = self.states.to_mut();
        let mut list = core::mem::replace(&mut states.list, StateList::new());
        list.update_index();

        let (mut names, mut scope_owners) = (Vec::<Name>::new(), BTreeMap::new());
        for (index, state) in list.iter().enumerate() {
            let is_shared = list.find_namesakes(state.name()).nth(1).is_some();
            let owner = scope_owners.get(&state.scope).copied().filter(|_| is_shared);
            self.qualified_states.extend(owner.map(|owner| (owner, index)));
            names.push(qualify(owner.map(|owner| &names[owner]), state.name()));
            scope_owners.extend(state.inner_scope.map(|scope| (scope, index)));
        }

        let mut renamer = Renamer { list: &list, names: &names, mistakes: &mut self.mistakes };
        states.root = renamer.rename(&states.root, states.root.name());
        for (state, name) in list.iter().zip(&names) {
            states.list.push(renamer.rename(state, name));
        }
        for &(owner, index) in &self.qualified_states {
            for name in &mut states.list.get_mut(index).former_names {
                *name = qualify(Some(&names[owner]), name);
            }
        }
    }
}

pub(super) fn qualify(scope: Option<&Name>, name: &Name) -> Name {
    scope.map_or_else(|| name.clone(), |scope| name.with_text(&format!("{scope}.{name}")))
}

struct Renamer<'a, L: Lifecycle, C: Context> {
    list: &'a StateList<L, C>,
    /// The full names of `list`.
    names: &'a [Name],
    mistakes: &'a mut Vec<Mistake>,
}

impl<L: Lifecycle, C: Context> Renamer<'_, L, C> {
    /// A copy of `state` that is called `name`, is in no scope and uses full names.
    fn rename(&mut self, state: &State<L, C>, name: &Name) -> State<L, C> {
        let mut renamed = state.clone();
        (renamed.name, renamed.scope, renamed.inner_scope) =
            (name.clone(), Default::default(), None);
        if let (Some(parent), Some(result)) = (&mut renamed.parent, self.list.resolve_parent(state))
        {
            self.replace_name(parent, result, name, None);
        }
        for (position, (edge, copy)) in state.edges.iter().zip(&mut renamed.edges).enumerate() {
            let copies = copy.to.targets.iter_mut().chain(&mut copy.awaits);
            for (link, copy) in edge.to.targets.iter().chain(&edge.awaits).zip(copies) {
                self.replace_name(
                    copy,
                    self.list.resolve_link(state, edge, link),
                    name,
                    Some(position),
                );
            }
        }
        renamed
    }

    fn replace_name(
        &mut self,
        link: &mut Name,
        result: Result<usize, LookupError>,
        state: &Name,
        edge: Option<usize>,
    ) {
        match result {
            Ok(index) => *link = self.names[index].clone(),
            Err(LookupError::Unknown) => {}
            Err(LookupError::Ambiguous(index)) => {
                let example = self.names[index].clone();
                let name = core::mem::replace(link, example.clone());
                self.mistakes.push(Mistake::AmbiguousName {
                    state: state.clone(),
                    edge,
                    name,
                    example,
                });
            }
        }
    }
}
