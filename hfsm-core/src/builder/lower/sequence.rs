//! Turns the steps of a sequence into its children.
//!
//! Each step that waits becomes a child with an edge to the next, and the last leads to a final
//! child. A `run` becomes a hook for the first phase of the child that follows it.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
use alloc::vec::Vec;
use core::mem::take;

use super::scope::qualify;
use super::{Lowered, describe_flaw};
use crate::builder::sequence::StepKind;
use crate::builder::{State, To};
use crate::{Context, Flaw, Kind, Lifecycle, Name};

impl<L: Lifecycle, C: Context> Lowered<'_, L, C> {
    pub(super) fn lower_sequences(&mut self, first_phase: L) {
        let states = self.states.to_mut();
        if !states.root.steps.is_empty() {
            self.mistakes.push(describe_flaw(&states.root, Flaw::MisplacedSteps));
        }
        let list = states.list.as_mut_vec();
        let parents = BTreeSet::from_iter(list.iter().filter_map(|state| state.parent.clone()));
        for index in 0..list.len() {
            let sequence = &mut list[index];
            if sequence.steps.is_empty() {
                continue;
            }
            if sequence.kind != Kind::Plain || parents.contains(sequence.name()) {
                self.mistakes.push(describe_flaw(sequence, Flaw::MisplacedSteps));
                continue;
            }
            let flaw = sequence.steps.iter().find_map(|(kind, _)| match kind {
                StepKind::Repeat { count: 0, .. } => Some(Flaw::ZeroRepeats),
                StepKind::Repeat { interval, .. } if interval.is_zero() => Some(Flaw::ZeroPeriod),
                _ => None,
            });
            self.mistakes.extend(flaw.map(|flaw| describe_flaw(sequence, flaw)));
            for child in create_children(sequence, first_phase) {
                self.qualified_states.push((index, list.len()));
                list.push(child);
            }
        }
    }
}

fn create_children<L: Lifecycle, C: Context>(
    sequence: &mut State<L, C>,
    first_phase: L,
) -> Vec<State<L, C>> {
    let mut end = State::new("end");
    end.kind(Kind::Final);
    let (mut children, mut actions) = (Vec::<State<L, C>>::new(), Vec::new());
    let mut counts = BTreeMap::<&str, usize>::new();

    for (kind, mut child) in take(&mut sequence.steps).into_iter().chain([(StepKind::End, end)]) {
        actions.extend(take(&mut child.phases).into_iter().flatten());
        if kind == StepKind::Run {
            continue;
        }
        child
            .phases
            .resize_with(if actions.is_empty() { 0 } else { L::ALL.len() }, Default::default);
        if let Some(hooks) = child.phases.get_mut(first_phase.index()) {
            hooks.extend(actions.drain(..));
        }

        let keyword: &str = kind.into();
        let count = counts.entry(keyword).or_default();
        if kind == StepKind::WaitFor {
            move_event_edge(&mut child, sequence, *count);
        }
        *count += 1;
        let name = if kind == StepKind::End {
            Name::from(keyword)
        } else {
            format!("{keyword}{count}").into()
        };
        child.name = sequence.name().with_text(&qualify(Some(sequence.name()), &name));
        child.parent(sequence.name());
        if let Some(edge) = children.last_mut().and_then(|previous| previous.edges.last_mut()) {
            (edge.to, edge.is_step) = (To::from(child.name()), true);
        }
        children.push(child);
    }
    children
}

/// The sequence itself takes the event of a `wait_for`, so that it may come before the step.
fn move_event_edge<L: Lifecycle, C: Context>(
    step: &mut State<L, C>,
    sequence: &mut State<L, C>,
    index: usize,
) {
    let mut edge = step.edges.remove(0);
    (edge.is_latch, edge.guarded) = (true, true);
    step.always(To::STAY).guard(move |_, step| step.has_received(index)).label(edge.label.clone());
    sequence.edges.push(edge);
}
