//! Adds the guards that keep the engine from taking a transition that XState does not select.

use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;
use core::mem::take;

use super::Importer;
use crate::Kind;
use crate::file::builtin::{CANCEL, EVENT};
use crate::file::event::{is_wildcard, matches_name};
use crate::file::import::model::{Model, ROOT, Transition, Trigger};
use crate::file::value::Value;

/// A transition on an event, with its source.
#[derive(Clone, Copy)]
struct Handler<'m> {
    source: usize,
    pattern: &'m str,
    transition: &'m Transition,
}

impl Importer<'_> {
    /// In XState, a transition in any region hides those of the states around the regions. In SCXML, a region
    /// without a transition selects the outer one, which loses only if both have targets.
    pub(super) fn lower_priorities(&mut self) {
        let model = &self.model;
        let index = HandlerIndex::new(model);
        let mut replacements = Vec::new();
        for (source, state) in
            model.states.iter().enumerate().filter(|&(state, _)| index.has_regions[state])
        {
            let transitions =
                state.transitions.iter().map(|transition| index.add_guards(source, transition));
            replacements.push((source, transitions.collect()));
        }
        for (source, transitions) in replacements {
            self.model.states[source].transitions = transitions;
        }
    }

    /// A parallel machine ends when all its regions are done. A chart ends only in a final child of the root,
    /// so here the states that remain active stop taking transitions instead.
    pub(super) fn lower_root_completion(&mut self) {
        if !self.model.is_parallel(ROOT) || !self.model.compute_finishable()[ROOT] {
            return;
        }
        let mut stack = vec![ROOT];
        while let Some(state) = stack.pop() {
            let model = &self.model;
            let is_active_at_end = |&child: &usize| {
                model.is_parallel(state) || model.states[child].kind == Kind::Final
            };
            stack.extend(model.substates(state).filter(is_active_at_end));
            if let Some(at) = model.states[state]
                .exit_actions
                .iter()
                .find(|action| action.get(CANCEL).is_none())
                .map(|action| action.at)
            {
                let cause =
                    "this would have to run when all regions of the parallel machine are done";
                self.report(
                    at,
                    format_args!(
                        "{cause}; put the regions in a state whose `onDone` leads to a final one"
                    ),
                );
            }
            let mut transitions = take(&mut self.model.states[state].transitions);
            for transition in &mut transitions {
                freeze_label(transition);
                let is_done = Value::new_list(
                    transition.at,
                    self.model.create_done_conditions(transition.at, ROOT),
                );
                transition.guards.push(Value::new_call("not", is_done));
            }
            self.model.states[state].transitions = transitions;
        }
    }
}

/// Keeps the guards that are added later out of the label of `transition`.
fn freeze_label(transition: &mut Transition) {
    if let (Trigger::Events(patterns), None) = (&transition.trigger, &transition.label) {
        transition.set_label(&patterns[0].clone());
    }
}

/// The handlers that are inside a parallel state. Each list is in document order.
struct HandlerIndex<'m> {
    model: &'m Model,
    /// By the index of the state, whether it or a descendant is parallel.
    has_regions: Vec<bool>,
    /// By the index of the state, its nearest parallel ancestor.
    parallel_ancestors: Vec<Option<usize>>,
    all: Vec<Handler<'m>>,
    wildcards: Vec<Handler<'m>>,
    by_name: BTreeMap<&'m str, Vec<Handler<'m>>>,
}

impl<'m> HandlerIndex<'m> {
    fn new(model: &'m Model) -> Self {
        let mut has_regions =
            Vec::from_iter((0..model.states.len()).map(|state| model.is_parallel(state)));
        for (index, state) in model.states.iter().enumerate().rev() {
            has_regions[state.parent.unwrap_or(ROOT)] |= has_regions[index];
        }
        let (mut parallel_ancestors, mut all) = (Vec::new(), Vec::new());
        for (source, state) in model.states.iter().enumerate() {
            let ancestor = state.parent.and_then(|parent| match model.is_parallel(parent) {
                true => Some(parent),
                false => parallel_ancestors[parent],
            });
            parallel_ancestors.push(ancestor);
            for transition in state.transitions.iter().filter(|_| ancestor.is_some()) {
                if let Trigger::Events(patterns) = &transition.trigger {
                    all.push(Handler { source, pattern: &patterns[0], transition });
                }
            }
        }
        let (mut wildcards, mut by_name) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for &handler in &all {
            let list = if is_wildcard(handler.pattern) {
                &mut wildcards
            } else {
                by_name.entry(handler.pattern).or_default()
            };
            list.push(handler);
        }
        Self { model, has_regions, parallel_ancestors, all, wildcards, by_name }
    }

    /// The handlers in regions at or below `source` that share an event with `pattern`, and that the engine
    /// would take together with `outer`.
    fn find_rivals(&self, source: usize, pattern: &str, outer: &Transition) -> Vec<Handler<'m>> {
        let lists = match is_wildcard(pattern) {
            true => [&self.all[..], &[]],
            false => [&self.wildcards[..], self.by_name.get(pattern).map_or(&[], |list| list)],
        };
        let end = self.model.states[source].end;
        let inside = lists.into_iter().flat_map(|list| {
            list[list.partition_point(|handler| handler.source <= source)..]
                .iter()
                .take_while(|handler| handler.source < end)
        });
        // A transition that leaves `source` can lose against a third region, and then displaces nothing.
        let may_be_preempted = |inner: &Transition| {
            self.parallel_ancestors[source].is_some()
                && inner.targets.iter().any(|&target| !self.model.is_descendant(target, source))
        };
        let is_rival = |inner: &&Handler<'_>| {
            self.parallel_ancestors[inner.source] >= Some(source)
                && (outer.targets.is_empty()
                    || inner.transition.targets.is_empty()
                    || may_be_preempted(inner.transition))
                && (matches_name(pattern, inner.pattern) || matches_name(inner.pattern, pattern))
        };
        inside.take_while(|_| self.model.try_charge(0)).filter(is_rival).copied().collect()
    }

    /// Returns `transition` with a guard against each rival.
    fn add_guards(&self, source: usize, transition: &Transition) -> Transition {
        let mut guarded = transition.clone();
        let Trigger::Events(patterns) = &transition.trigger else { return guarded };
        let at = transition.at;
        for rival in self.find_rivals(source, &patterns[0], transition) {
            freeze_label(&mut guarded);
            let mut is_enabled = vec![self.model.create_in_condition(at, rival.source)];
            if !matches_name(rival.pattern, &patterns[0]) {
                is_enabled.push(Value::new_call(EVENT, self.model.copy_text(at, rival.pattern)));
            }
            if self.model.try_charge_copy(&rival.transition.guards) {
                is_enabled.extend(rival.transition.guards.iter().cloned());
            }
            guarded.guards.push(Value::new_call("not", Value::new_list(at, is_enabled)));
        }
        guarded
    }
}
