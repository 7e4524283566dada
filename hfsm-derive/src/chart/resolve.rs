//! Puts the states, whose links are resolved, in document order.

use std::collections::HashMap;

use syn::Error;

use super::ast::Chart;
use crate::input::Errors;

pub fn arrange(chart: &mut Chart, errors: &mut Errors) {
    check_former_names(chart, errors);

    let order = document_order(chart);
    let mut new_ids = vec![None; chart.states.len()];
    order.iter().zip(0..=u16::MAX).for_each(|(&index, id)| new_ids[index] = Some(id));
    if order.len() < chart.states.len() {
        return report_cycles(chart, errors);
    }
    for state in &mut chart.states {
        state.links().for_each(|link| link.id = new_ids[usize::from(link.id)].unwrap_or(0));
        state.scope = new_ids[state.scope].map_or(0, usize::from);
        state.edges.iter_mut().for_each(|edge| edge.targets.sort_by_key(|target| target.id));
        state.edges.sort_by_key(|edge| edge.trigger.class_index());
    }
    let mut states: Vec<_> = chart.states.drain(..).map(Some).collect();
    chart.states = order.into_iter().filter_map(|index| states[index].take()).collect();
}

/// Reports each former name that is also a variant's name, or is declared more than once.
fn check_former_names(chart: &Chart, errors: &mut Errors) {
    let states = &chart.states[1..];
    let mut owners: HashMap<_, _> =
        states.iter().map(|state| (state.full_name.clone(), state)).collect();
    for state in states {
        for literal in &state.former_names {
            let name = literal.value();
            if let Some(owner) = owners.get(&name) {
                let message = format!(
                    "`{}` has the former name `{name}`, which `{}` already uses; remove one of the two",
                    state.name, owner.name
                );
                errors.push(Error::new_spanned(literal, message));
            } else {
                owners.insert(name, state);
            }
        }
    }
}

/// The states that descend from the root: parents before their children, siblings as declared.
fn document_order(chart: &Chart) -> Vec<usize> {
    let mut children = vec![Vec::new(); chart.states.len()];
    for (index, state) in chart.states.iter().enumerate().skip(1) {
        children[usize::from(state.parent_id())].push(index);
    }
    let (mut order, mut open) = (Vec::new(), vec![0]);
    while let Some(index) = open.pop() {
        order.push(index);
        open.extend(children[index].iter().rev());
    }
    order
}

fn report_cycles(chart: &Chart, errors: &mut Errors) {
    // For each state, the one from which a climb towards the root first passed it.
    let mut climber = vec![0; chart.states.len()];
    for start in 1..chart.states.len() {
        let mut index = start;
        while index != 0 && climber[index] == 0 {
            climber[index] = start;
            index = chart.states[index].parent_id().into();
        }
        if climber[index] == start {
            errors.push(cycle_error(chart, index));
        }
    }
}

fn cycle_error(chart: &Chart, member: usize) -> Error {
    let parent = |index: usize| usize::from(chart.states[index].parent_id());
    let members = std::iter::successors(Some(member), |&index| {
        Some(parent(index)).filter(|&next| next != member)
    });
    let names: Vec<_> =
        members.chain([member]).map(|index| format!("`{}`", chart.states[index].name)).collect();
    let state = &chart.states[member];
    let message = format!(
        "the parents form a cycle: {}; leave one of them without a parent",
        names.join(" -> ")
    );
    Error::new_spanned(state.parent.as_ref().map_or(&state.name, |parent| &parent.name), message)
}
