//! Turns the steps of a sequence into its children.
//!
//! Each step that waits becomes a child with an edge to the next, and the last leads to a final
//! child. A `run` becomes a hook for the first phase of the child that follows it.

use std::collections::{HashMap, HashSet};
use std::mem::take;

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Ident, LitStr, parse_quote};

use crate::chart::ast::{Chart, Edge, Link, SequenceStep, State, Trigger};
use crate::chart::label;

/// The links of `chart` are resolved. `core` is the path of `hfsm-core`.
pub fn lower_sequences(chart: &mut Chart, core: &TokenStream) {
    let parents: HashSet<_> = chart.states.iter().map(State::parent_id).collect();
    for index in 0..chart.states.len() {
        let (first_index, sequence) = (chart.states.len(), &mut chart.states[index]);
        let Some((keyword, _)) = sequence.steps.first() else { continue };
        let is_plain = sequence.kind.as_ref().is_none_or(|kind| kind == "Plain");
        if is_plain && !parents.contains(&(index as u16)) {
            let children = create_children(sequence, index, first_index, core);
            chart.states.extend(children);
        } else {
            sequence.add_flaw(keyword.span(), quote!(true), "MisplacedSteps");
        }
    }
}

/// `sequence` is at `index`, and its first child will be at `first_index`.
fn create_children(
    sequence: &mut State,
    index: usize,
    first_index: usize,
    core: &TokenStream,
) -> Vec<State> {
    let (mut children, mut actions) = (Vec::new(), Vec::new());
    let mut counts = HashMap::<String, usize>::new();
    let create_child = |sequence: &State, keyword: &Ident, name: String, actions: Vec<_>| State {
        full_name: format!("{}.{name}", sequence.full_name),
        parent: Some(Link::to_index(keyword, index)),
        phases: Vec::from_iter(
            actions.into_iter().map(|action| (vec![parse_quote!(__HFSM_RULE.first)], action)),
        ),
        scope: index,
        is_variant: false,
        is_qualified: true,
        ..State::new(keyword.clone())
    };

    for (keyword, step) in take(&mut sequence.steps) {
        let count = counts.entry(keyword.to_string()).or_default();
        let (mut edges, mut exit) = (Vec::new(), Edge::new(&keyword, Trigger::Always));
        match step {
            SequenceStep::Run(action) => {
                actions.push(action);
                continue;
            }
            SequenceStep::Wait(duration) => exit.trigger = Trigger::After(duration),
            SequenceStep::Repeat { count, interval, action } => {
                sequence.add_flaw(
                    keyword.span(),
                    quote!({ let count: ::core::primitive::u32 = #count; count == 0 }),
                    "ZeroRepeats",
                );
                exit.trigger = Trigger::After(
                    parse_quote!(#core::private::compute_repeat_duration(#count, #interval)),
                );
                actions.push(action.clone());
                edges.push(Edge {
                    actions: vec![action],
                    ..Edge::new(&keyword, Trigger::Every(interval))
                });
            }
            SequenceStep::WaitUntil(condition) => exit.guards.push(condition),
            // The sequence itself takes the event, so that it may come before the step.
            SequenceStep::WaitFor(pattern) => {
                let latch = Edge { is_latch: true, ..Edge::new(&keyword, Trigger::Event(pattern)) };
                exit.guards.push(parse_quote!(|_, step| step.has_received(#count)));
                exit.label = Some(LitStr::new(&label::of(&latch), Span::call_site()));
                sequence.edges.push(latch);
            }
        }
        *count += 1;
        exit.targets.push(Link::to_index(&keyword, first_index + children.len() + 1));
        edges.push(Edge { is_step: true, ..exit });
        let name = format!("{keyword}{count}");
        children
            .push(State { edges, ..create_child(sequence, &keyword, name, take(&mut actions)) });
    }
    let kind = Some(Ident::new("Final", Span::call_site()));
    children.push(State { kind, ..create_child(sequence, &sequence.name, "end".into(), actions) });
    children
}
