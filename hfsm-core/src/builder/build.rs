//! From a list of named states to validated tables.

use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;
use core::time::Duration;

use super::lower::{Lowered, lower};
use super::{BuildError, Built, Mistake, State, States};
use crate::chart::{
    Countdown, CountdownKind, Edge, Features, Node, Table, compute_depths, compute_layout,
    countdown_flaw, edge_flaw, endless_leaf, next_certain_leaf, state_flaw,
};
use crate::name::closest;
use crate::rule::RuleFacts;
use crate::{
    Context, Effect, Flaw, LifeRule, Lifecycle, MAX_DEPTH, MAX_STATES, Name, Outline, StateId,
    Trigger,
};

/// A suggestion compares each letter of a name with each letter of all others. Suggesting stops after
/// this many comparisons.
const SUGGESTION_BUDGET: usize = 100_000_000;

/// A mistake is noted and then mended in some way, so that the later checks can find the others.
struct Draft<'a, L: Lifecycle, C: Context> {
    /// The root, then the states as they were added.
    states: Vec<&'a State<L, C>>,
    /// Indices into `states`, in the order of `Outline::by_name`.
    by_name: Vec<usize>,
    mistakes: Vec<Mistake>,
    /// The length of all names together, and the comparisons spent on suggestions.
    letters: usize,
    spent: usize,
}

pub(super) fn build<L: Lifecycle, C: Context>(
    declared: &States<L, C>,
    rule: impl LifeRule<L>,
) -> Result<Built<L, C>, BuildError> {
    let Lowered { states: list, qualified_states, mistakes } =
        lower(declared, RuleFacts::of(&rule).first);
    let has_scopes = declared.list.has_scopes() || !qualified_states.is_empty();
    match list.list.len() {
        0 => return Err(BuildError { mistakes: vec![Mistake::Empty] }),
        count if count > MAX_STATES => {
            return Err(BuildError { mistakes: vec![Mistake::TooManyStates { count }] });
        }
        _ => {}
    }
    let mut draft = Draft::new(&list);
    draft.mistakes.extend(mistakes);
    let overloaded = draft.states.iter().filter(|state| state.has_several_behaviors);
    draft
        .mistakes
        .extend(overloaded.map(|state| Mistake::SeveralBehaviors { state: state.name().clone() }));
    let mut parents = draft.resolve_parents();
    draft.break_cycles(&mut parents);
    let order = draft.document_order(&mut parents);
    let mut ids = vec![StateId::ROOT; order.len()];
    order.iter().enumerate().for_each(|(id, &index)| ids[index] = StateId(id as u16));

    let states: Vec<_> = order.iter().map(|&index| draft.states[index]).collect();
    let node = |(state, &index): (&&State<L, C>, &usize)| {
        Node::new(ids[parents[index]], state.kind, state.hook_set())
    };
    let mut nodes: Vec<_> = states.iter().zip(&order).map(node).collect();
    let (declared, targets) = draft.resolve_edges(&states, &ids);
    let (mut edges, mut paths) =
        (declared.clone(), vec![StateId::ROOT; compute_depths(&mut nodes)]);
    let mut countdowns = list_countdowns(&states);
    let shape = compute_layout(
        &mut nodes,
        &declared,
        &mut edges,
        &targets,
        &mut paths,
        &mut countdowns,
        Features::from_rule(&RuleFacts::of(&rule)).or(Features::STACK),
    );

    let mut qualified_states = Vec::from_iter(
        qualified_states.into_iter().map(|(scope, state)| (ids[scope + 1], ids[state + 1])),
    );
    qualified_states.sort_by_key(|&(scope, state)| (scope, states[state.index()].name()));

    let outline = Outline {
        countdowns: Table::Owned(countdowns),
        qualified_states: Table::Owned(qualified_states),
        has_scopes,
        nodes: Table::Owned(nodes),
        edges: Table::Owned(edges),
        targets: Table::Owned(targets),
        paths: Table::Owned(paths),
        names: states
            .iter()
            .enumerate()
            .map(|(id, state)| state.name().with_index(id as u16))
            .collect(),
        by_name: draft.by_name.iter().map(|&index| ids[index]).collect(),
        former_names: (draft.resolve_former_names().into_iter())
            .map(|(name, index)| (name.clone(), ids[index]))
            .collect(),
        labels: states
            .iter()
            .flat_map(|state| &state.edges)
            .map(|edge| edge.label.clone())
            .collect(),
        locations: states.iter().flat_map(|state| &state.edges).map(|edge| edge.location).collect(),
        shape,
        limits: list.limits,
        event_limits: list.events.limits,
        key: 0,
        #[cfg(feature = "testing")]
        overlaps: &[],
    };
    draft.validate(&outline, &states);
    if !draft.mistakes.is_empty() {
        return Err(BuildError { mistakes: draft.mistakes });
    }
    Ok(Built::new(outline, &states, list.events, rule))
}

impl<'a, L: Lifecycle, C: Context> Draft<'a, L, C> {
    fn new(list: &'a States<L, C>) -> Self {
        let states: Vec<_> = [&list.root].into_iter().chain(list.iter()).collect();
        let mut by_name: Vec<_> = (1..states.len()).collect();
        by_name.sort_by_key(|&index| sort_key(states[index].name()));
        let mistakes = (by_name.chunk_by(|&a, &b| states[a].name() == states[b].name()))
            .filter(|namesakes| namesakes.len() > 1)
            .map(|namesakes| Mistake::DuplicateName { state: states[namesakes[1]].name().clone() })
            .collect();
        let letters = states.iter().map(|state| state.name().as_str().len()).sum();
        Self { states, by_name, mistakes, letters, spent: 0 }
    }

    /// The index of the state called `name`, or else the closest name.
    fn find(&mut self, name: &Name) -> Result<usize, Option<Name>> {
        self.find_index(name).ok_or_else(|| {
            self.spent =
                self.spent.saturating_add(self.letters.saturating_mul(name.as_str().len() + 8));
            let known = self.states[1..].iter().map(|state| state.name().as_str());
            (self.spent <= SUGGESTION_BUDGET).then(|| closest(name.as_str(), known)).flatten()
        })
    }

    fn find_index(&self, name: &Name) -> Option<usize> {
        let position = self
            .by_name
            .partition_point(|&index| sort_key(self.states[index].name()) < sort_key(name));
        self.by_name.get(position).copied().filter(|&index| self.states[index].name() == name)
    }

    /// Each former name with the index of its state.
    fn resolve_former_names(&mut self) -> BTreeMap<&'a Name, usize> {
        let of_root = self.states[0].former_names.iter().cloned();
        self.mistakes.extend(of_root.map(|name| Mistake::FormerNameOfRoot { name }));
        let mut owners = BTreeMap::new();
        for (index, &state) in self.states.iter().enumerate().skip(1) {
            for name in &state.former_names {
                match self.find_index(name).or_else(|| owners.get(name).copied()) {
                    Some(owner) => self.mistakes.push(Mistake::FormerNameInUse {
                        state: state.name().clone(),
                        name: name.clone(),
                        owner: self.states[owner].name().clone(),
                    }),
                    None => _ = owners.insert(name, index),
                }
            }
        }
        owners
    }

    fn resolve_parents(&mut self) -> Vec<usize> {
        let mut parents = vec![0; self.states.len()];
        for (index, slot) in parents.iter_mut().enumerate().skip(1) {
            let state = self.states[index];
            let Some(parent) = &state.parent else { continue };
            match self.find(parent) {
                Ok(parent) => *slot = parent,
                Err(suggestion) => {
                    let (state, parent) = (state.name().clone(), parent.clone());
                    self.mistakes.push(Mistake::UnknownParent { state, parent, suggestion });
                }
            }
        }
        parents
    }

    fn break_cycles(&mut self, parents: &mut [usize]) {
        let mut reached_from = vec![0; parents.len()];
        for start in 1..parents.len() {
            let mut state = start;
            while state != 0 && reached_from[state] == 0 {
                reached_from[state] = start;
                state = parents[state];
            }
            if reached_from[state] == start {
                let members = core::iter::successors(Some(state), |&member| {
                    Some(parents[member]).filter(|&next| next != state)
                });
                let cycle = members.map(|member| self.states[member].name().clone()).collect();
                self.mistakes.push(Mistake::ParentCycle { cycle });
                parents[state] = 0;
            }
        }
    }

    /// Parents before their children, and siblings as they were added.
    fn document_order(&mut self, parents: &mut [usize]) -> Vec<usize> {
        let mut children = vec![Vec::new(); parents.len()];
        (1..parents.len()).for_each(|index| children[parents[index]].push(index));
        let (mut order, mut open, mut too_deep) = (Vec::new(), vec![(0, 0)], Vec::new());
        let mut mending = false;
        // The table of paths grows with depth, so what is too deep is moved to the top before it is made.
        while let Some((index, depth)) = open.pop().or_else(|| {
            mending = true;
            too_deep.pop().map(|index| (index, 1))
        }) {
            if depth > MAX_DEPTH {
                let state = self.states[index].name().clone();
                let mistake = Mistake::Flawed { state, edge: None, flaw: Flaw::TooDeep };
                self.mistakes.extend((!mending).then_some(mistake));
                parents[index] = 0;
                too_deep.push(index);
                continue;
            }
            order.push(index);
            open.extend(children[index].iter().rev().map(|&child| (child, depth + 1)));
        }
        order
    }

    fn resolve_edges(
        &mut self,
        states: &[&State<L, C>],
        ids: &[StateId],
    ) -> (Vec<Edge>, Vec<StateId>) {
        let (mut edges, mut targets) = (Vec::new(), Vec::new());
        for (source, state) in
            states.iter().enumerate().map(|(id, state)| (StateId(id as u16), state))
        {
            for (position, edge) in state.edges.iter().enumerate() {
                let mut resolve = |target: &Name| match self.find(target) {
                    Ok(index) => Some(ids[index]),
                    Err(suggestion) => {
                        let (state, target) = (state.name().clone(), target.clone());
                        self.mistakes.push(Mistake::UnknownTarget {
                            state,
                            edge: position,
                            target,
                            suggestion,
                        });
                        None
                    }
                };
                let start = targets.len();
                targets.extend(edge.to.targets.iter().filter_map(&mut resolve));
                targets[start..].sort_unstable();
                let trigger = match (edge.trigger, &edge.awaits) {
                    (Trigger::Done(_), Some(awaited)) => {
                        resolve(awaited).map_or(Trigger::Hook, Trigger::Done)
                    }
                    (Trigger::Done(_), None) => Trigger::Done(source),
                    (trigger, _) => trigger,
                };
                let lost_target = edge.to.effect == Effect::Push && targets.len() == start;
                let effect = if lost_target { Effect::Switch } else { edge.to.effect };
                let flags = [edge.forced, edge.reenters, edge.guarded, !edge.actions.is_empty()];
                edges.push(
                    Edge::new(source, trigger, effect, (start as u32, targets.len() as u32), flags)
                        .with_deferral(edge.defers)
                        .with_step(edge.is_step),
                );
            }
        }
        (edges, targets)
    }

    /// `states` are in document order.
    fn validate(&mut self, outline: &Outline, states: &[&State<L, C>]) {
        let get_name = |id: StateId| states[id.index()].name().clone();
        let Outline { nodes, edges, targets, shape, .. } = outline;
        let mut seen = vec![StateId::ROOT; nodes.len()];
        for id in outline.states() {
            let flawed = |edge, flaw| Mistake::Flawed { state: get_name(id), edge, flaw };
            self.mistakes.extend(state_flaw(nodes, id).map(|flaw| flawed(None, flaw)));
            let find_flaw = |countdown| countdown_flaw(nodes, edges, countdown);
            self.mistakes.extend(
                outline.get_countdowns(id, None).find_map(find_flaw).map(|flaw| flawed(None, flaw)),
            );
            for edge in outline.edges_from(id) {
                let flaw = (outline.get_countdowns(id, Some(edge)).find_map(find_flaw))
                    .or_else(|| edge_flaw(nodes, outline.edge(edge), targets));
                let position = outline.edge(edge).slot as usize;
                self.mistakes.extend(flaw.map(|flaw| flawed(Some(position), flaw)));
            }
            if let Some(first) =
                id.unless_root().and_then(|id| endless_leaf(nodes, edges, shape, id, &mut seen))
            {
                let next = |&leaf: &StateId| {
                    next_certain_leaf(nodes, edges, shape, leaf).filter(|&next| next != first)
                };
                let cycle = core::iter::successors(Some(first), next).map(get_name).collect();
                self.mistakes.push(Mistake::EndlessAlways { cycle });
            }
        }
    }
}

/// The countdowns of `states`, which are in document order.
fn list_countdowns<L: Lifecycle, C: Context>(states: &[&State<L, C>]) -> Vec<Countdown> {
    let (mut countdowns, mut edge_ids) = (Vec::new(), 0..);
    for (index, state) in states.iter().enumerate() {
        let mut add = |kind, duration: Option<Duration>, edge| {
            let state = StateId(index as u16);
            countdowns.extend(duration.map(|duration| Countdown::new(kind, duration, state, edge)));
        };
        add(CountdownKind::Cooldown, state.choice_cooldown, None);
        let mut edges = Vec::from_iter(&state.edges);
        edges.sort_by_key(|edge| edge.trigger.class() as usize);
        for edge in edges {
            let id = edge_ids.next();
            add(CountdownKind::Hold, edge.held_for, id);
            add(CountdownKind::Cooldown, edge.cooldown, id);
            add(CountdownKind::Latch, edge.is_latch.then_some(Duration::ZERO), id);
        }
    }
    countdowns
}

fn sort_key(name: &Name) -> (usize, &str) {
    (name.as_str().len(), name.as_str())
}
