//! Lowers `always` transitions that leave their source active.
//!
//! XState stops taking them once one changes neither the states nor the context, and takes them again after
//! each event. The engine would repeat them, so they are supported only where a repetition has no effect.

use alloc::vec::Vec;
use core::iter::once;
use core::mem::take;

use super::Importer;
use crate::Kind;
use crate::file::builtin::NEVER;
use crate::file::import::model::{Transition, Trigger};
use crate::file::value::Value;

fn is_eventless(transition: &Transition) -> bool {
    matches!(transition.trigger, Trigger::Always)
}

impl Importer<'_> {
    pub(super) fn lower_eventless_loops(&mut self) {
        let has_always = Vec::from_iter(
            self.model.states.iter().map(|state| state.transitions.iter().any(is_eventless)),
        );
        for source in (0..self.nodes.len()).filter(|&state| has_always[state]) {
            let hides_ancestor = self.model.ancestors(source).any(|ancestor| has_always[ancestor]);
            let (always, mut lowered): (Vec<_>, Vec<_>) =
                take(&mut self.model.states[source].transitions)
                    .into_iter()
                    .partition(is_eventless);
            // The negated guards of the loops so far, which hide later transitions even while they do nothing.
            let mut negations = Vec::new();
            for mut transition in always {
                let (at, guards) = (transition.at, transition.guards.clone());
                if self.model.try_charge_copy(&negations) {
                    transition.guards.extend(negations.iter().cloned());
                }
                if !self.keeps_source_active(source, &transition) {
                    lowered.push(transition);
                    continue;
                } else if hides_ancestor || !self.is_repeatable(source, &transition) {
                    let cause = "this `always` transition leaves its source active, so it would repeat for ever";
                    self.report(
                        at,
                        format_args!("{cause}; move it to the states that it should leave"),
                    );
                }
                // Without a target it changes nothing. It is kept so that its guard is still listed and drawn.
                transition.guards.push(match transition.targets.first() {
                    Some(&target) => {
                        Value::new_call("not", self.model.create_in_condition(at, target))
                    }
                    None => Value::new_text(at, NEVER),
                });
                lowered.push(transition);
                negations.push(match guards.is_empty() {
                    true => Value::new_text(at, NEVER),
                    false => Value::new_call("not", Value::new_list(at, guards)),
                });
            }
            self.model.states[source].transitions = lowered;
        }
    }

    /// Returns `true` if `transition` does not exit `source`, or enters it again other than through history.
    fn keeps_source_active(&self, source: usize, transition: &Transition) -> bool {
        let (model, targets) = (&self.model, &transition.targets);
        let has_target_below =
            |state| targets.iter().any(|&target| model.is_descendant(target, state));
        let is_entered = |(state, parent): (usize, usize)| {
            let is_default =
                model.states[parent].start.as_ref().is_some_and(|start| start.targets == [state]);
            model.is_parallel(parent)
                || targets.contains(&state)
                || has_target_below(state)
                || (is_default && !has_target_below(parent))
        };
        let path = once(source).chain(model.ancestors(source));
        targets.is_empty() || path.zip(model.ancestors(source)).all(is_entered)
    }

    /// Returns `true` if taking `transition` twice in a row has the effect of taking it once.
    fn is_repeatable(&self, source: usize, transition: &Transition) -> bool {
        let is_inert_child = |&target: &usize| {
            let state = &self.model.states[target];
            state.parent == Some(source)
                && state.kind == Kind::Plain
                && state.children.is_empty()
                && state.entry_actions.is_empty()
                && state.exit_actions.is_empty()
                && self.nodes[target].config.get("after").is_none()
                && !transition.is_external
                && !self.model.is_parallel(source)
        };
        transition.actions.is_empty() && transition.targets.iter().all(is_inert_child)
    }
}
