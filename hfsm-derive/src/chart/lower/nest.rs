//! Copies the states of a sub-chart into the chart, once for each state that nests it.

use quote::ToTokens;
use syn::{DeriveInput, Error, Ident, Path};

use crate::chart::ast::{Chart, Link, Nest, State, Trigger};
use crate::chart::parameter::{Arguments, bind_arguments};
use crate::chart::parse;
use crate::input::{Errors, Variants};
use crate::sub_chart::{FIELDS_HINT, Sources};

/// Fails with the path of a sub-chart that `sources` lack.
pub fn nest_sub_charts(
    chart: &mut Chart,
    sources: &Sources,
    errors: &mut Errors,
) -> Result<(), Path> {
    let mut index = 0;
    while index < chart.states.len() {
        if let Some(nest) = chart.states[index].nest.take() {
            let input = sources.find_sub_chart(&nest.path).ok_or_else(|| nest.path.clone())?;
            let key = nest.path.to_token_stream().to_string();
            if is_inside(chart, index, &key) {
                let message = format!("`{}` nests itself; remove this `nest`", input.ident);
                errors.push(Error::new_spanned(&nest.path, message));
            } else if let Some(states) = instantiate(input, &nest, errors) {
                mount(chart, index, &input.ident, states, errors);
                chart.states[index].nested_path = Some(key);
            }
            if chart.states.len() > usize::from(u16::MAX) {
                let message = "with its sub-charts, this chart has more than 65,535 states; split it into several machines";
                errors.push(Error::new_spanned(&nest.path, message));
                return Ok(());
            }
        }
        index += 1;
    }
    Ok(())
}

/// Returns `true` if a scope around the state at `index` nests the sub-chart at `path`.
fn is_inside(chart: &Chart, index: usize, path: &String) -> bool {
    let get_scope = |&index: &usize| Some(chart.states[index].scope).filter(|&scope| scope > 0);
    std::iter::successors(Some(index), get_scope)
        .any(|scope| chart.states[scope].nested_path.as_ref() == Some(path))
}

/// The states of the sub-chart `input`, its root first, with the arguments of `nest` filled in.
fn instantiate(input: &DeriveInput, nest: &Nest, errors: &mut Errors) -> Option<Vec<State>> {
    // Its own derive has reported what is wrong with it whatever the arguments.
    let ignored = &mut Errors::default();
    let variants = Variants::of(input, "SubChart", FIELDS_HINT, ignored)?.units;
    let parameters =
        parse::parse_sub_chart(input, &variants, &Arguments::new(), ignored).parameters;
    let arguments = errors.keep(bind_arguments(&input.ident, &parameters, nest))?;
    Some(parse::parse_sub_chart(input, &variants, &arguments, errors).states)
}

/// Adds `states` below the state at `index`, to which the first, their root, gives its hooks.
fn mount(chart: &mut Chart, index: usize, owner: &Ident, states: Vec<State>, errors: &mut Errors) {
    for (position, mut state) in states.into_iter().enumerate() {
        for link in state.links() {
            link.scope = index;
            link.owner.take_if(|written| written == owner);
        }
        if position == 0 {
            merge_root(&mut chart.states[index], state, errors);
            continue;
        }
        state.parent.get_or_insert_with(|| Link::to_index(&state.name, index));
        (state.scope, state.is_variant) = (index, false);
        chart.states.push(state);
    }
}

fn merge_root(state: &mut State, mut root: State, errors: &mut Errors) {
    let name = state.name.clone();
    let mut report_conflict = |key: &str, is_conflict: bool| {
        if is_conflict {
            let message = format!("both `{name}` and its sub-chart give `{key}`; keep one");
            errors.push(Error::new_spanned(&name, message));
        }
    };
    macro_rules! merge {
        ($($field:ident),*) => {$(
            report_conflict(stringify!($field), state.$field.is_some() && root.$field.is_some());
            state.$field = state.$field.take().or(root.$field);
        )*};
    }
    merge!(behavior, data, check, can_exit, choose, random, weight);
    state.cooldown = state.cooldown.take().or(root.cooldown);
    (state.kind, state.init) = (state.kind.take().or(root.kind), state.init.take().or(root.init));
    state.save = state.save.take().or(root.save);

    let is_default = |trigger: &Trigger| matches!(trigger, Trigger::Default);
    if state.edges.iter().any(|edge| is_default(&edge.trigger)) {
        root.edges.retain(|edge| !is_default(&edge.trigger));
    }
    state.edges.splice(..0, root.edges);
    state.phases.splice(..0, root.phases);
    state.steps.splice(..0, root.steps);
}
