//! Reads transitions, and gives them XState's domains.
//!
//! Without `reenter`, a transition to its source or to descendants exits only the source's descendants.
//! Any other exits all below the nearest common ancestor, which can be parallel, unlike in SCXML.

use alloc::vec;
use alloc::vec::Vec;
use core::mem::take;

use super::Importer;
use crate::file::import::model::{ROOT, Transition, Trigger};
use crate::file::value::{Data, Value};

const TRANSITION_KEYS: &[&str] = &["target", "guard", "actions", "reenter", "description", "meta"];

impl Importer<'_> {
    /// Adds the transition or the list of alternatives `value` to `source`.
    pub(super) fn add_transitions(&mut self, source: usize, trigger: &Trigger, value: &Value) {
        let trigger_size = match trigger {
            Trigger::Events(patterns) => patterns[0].len(),
            Trigger::Timeout(_, delay) => delay.as_text().map_or(0, str::len),
            _ => 0,
        };
        for config in value.items() {
            if !self.model.try_charge(size_of::<Transition>() + trigger_size) {
                return;
            }
            let target = config.as_text().map(|_| config).or_else(|| {
                self.check_keys(config, "a target, or an object with `target`", TRANSITION_KEYS);
                config.get("target")
            });
            let transition = Transition {
                at: config.at,
                trigger: trigger.clone(),
                guards: Vec::from_iter(self.read_guard(config.get("guard"))),
                targets: target.map_or_default(|target| {
                    self.resolve_targets(target, |this, target| this.resolve_target(source, target))
                }),
                is_external: self.diagnostics.errors.field(config, "reenter") == Some(true),
                actions: self.read_actions(config.get("actions")),
                label: None,
            };
            self.model.states[source].transitions.push(transition);
        }
    }

    /// Until here, `is_external` holds the value of `reenter`.
    pub(super) fn lower_domains(&mut self) {
        let root = self.nodes[ROOT].config;
        let root_has_effects = ["entry", "exit", "invoke", "after"]
            .into_iter()
            .filter_map(|key| root.get(key))
            .any(|value| {
                value.data != Data::List(Vec::new()) && value.data != Data::Table(Vec::new())
            });
        for source in 0..self.nodes.len() {
            let mut transitions = take(&mut self.model.states[source].transitions);
            for transition in
                transitions.iter_mut().filter(|transition| !transition.targets.is_empty())
            {
                let reenters_root = match source {
                    ROOT => transition.is_external,
                    _ => transition.targets.contains(&ROOT),
                };
                if reenters_root && root_has_effects {
                    let cause = "this transition re-enters the machine, which has actions or timers of its own";
                    self.report(
                        transition.at,
                        format_args!("{cause}; move those into a top-level state"),
                    );
                }
                self.lower_domain(source, transition);
            }
            self.model.states[source].transitions = transitions;
        }
    }

    fn lower_domain(&mut self, source: usize, transition: &mut Transition) {
        let (model, targets) = (&mut self.model, &mut transition.targets);
        transition.is_external = source != ROOT
            && (transition.is_external
                || !targets
                    .iter()
                    .all(|&target| target == source || model.is_descendant(target, source)));
        let domain = if transition.is_external {
            model.find_common_ancestor(source, targets)
        } else {
            source
        };
        model.states[domain].is_split |= model.is_parallel(domain);

        // A transition to its own domain restarts what is inside.
        if !targets.contains(&domain) {
            return;
        }
        if targets.len() > 1 {
            self.report(transition.at, "one of these targets contains the others; remove it");
        } else if model.is_parallel(domain) && transition.is_external {
            *targets = Vec::from_iter(model.substates(domain).take(1));
        } else if !model.is_parallel(domain) {
            *targets =
                model.states[domain].start.as_ref().map_or(vec![], |start| start.targets.clone());
        }
    }
}
