//! Hands each parent the weights of its children, from which `hooks` makes a `choose` hook.

use quote::quote;
use syn::spanned::Spanned;

use crate::chart::ast::{Chart, Weight};

/// The links of `chart` are resolved.
pub fn lower_choices(chart: &mut Chart) {
    let mut weights = vec![Vec::new(); chart.states.len()];
    for (index, state) in chart.states.iter_mut().enumerate() {
        if index > 0 {
            weights[usize::from(state.parent_id())].push(state.weight.clone());
        }
        match state.weight.clone() {
            Some(_) if index == 0 || state.is_history() => {
                state.add_flaw(state.name.span(), quote!(true), "MisplacedWeight");
            }
            Some(Weight::Fixed(weight)) => {
                let is_invalid = quote!({ let weight: ::core::primitive::f32 = #weight; !(weight.is_finite() && weight >= 0.0) });
                state.add_flaw(weight.span(), is_invalid, "InvalidWeight");
            }
            _ => {}
        }
    }
    for (state, weights) in chart.states.iter_mut().zip(weights) {
        if weights.iter().all(Option::is_none) {
            if let Some(span) = state.random.as_ref().map(Spanned::span) {
                state.add_flaw(span, quote!(true), "NoWeights");
            }
        } else if state.kind.as_ref().is_some_and(|kind| kind == "Parallel") {
            state.add_flaw(state.name.span(), quote!(true), "WeightedRegions");
        } else {
            state.child_weights = weights;
        }
    }
}
