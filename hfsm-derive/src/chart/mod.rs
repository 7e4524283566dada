//! `#[derive(Chart)]`: parse the attributes, resolve the names, lower, and emit tables and hook dispatch.
//!
//! The structural rules are not checked here but by `const fn`s of the core, which the builder shares.

mod ast;
mod data;
mod expand;
mod hooks;
mod label;
mod lookup;
mod lower;
mod overlap;
mod parameter;
mod parse;
mod pattern;
mod resolve;
mod scope;
mod tables;
mod validate;

use proc_macro2::TokenStream;
use syn::{DeriveInput, Error, Expr, ExprPath, Path, Type, Variant};

use crate::input::{Errors, Variants, get_core_path};
use crate::sub_chart::{FIELDS_HINT, Sources};

pub fn derive(sources: &Sources) -> TokenStream {
    let mut errors = Errors::default();
    match expand_impls(sources, &mut errors) {
        Ok(impls) => errors.beside(impls),
        Err(path) => sources.request_sub_chart(&path),
    }
}

/// Reports what is wrong with a sub-chart wherever it is nested, and returns the path of `hfsm-core`.
pub fn check_sub_chart(
    input: &DeriveInput,
    variants: &[&Variant],
    errors: &mut Errors,
) -> TokenStream {
    let sub_chart = parse::parse_sub_chart(input, variants, &Default::default(), errors);
    get_core_path(sub_chart.core_path.as_ref())
}

/// Fails with the path of a sub-chart that `sources` lack.
fn expand_impls(sources: &Sources, errors: &mut Errors) -> Result<Option<TokenStream>, Path> {
    let input = &sources.chart;
    let Some(variants) = Variants::of(input, "Chart", FIELDS_HINT, errors) else { return Ok(None) };
    if !check_state_count(input, variants.units.len(), errors) {
        return Ok(None);
    }
    let mut chart = parse::chart(input, &variants.units, errors);
    let error_count = errors.count();
    lower::nest_sub_charts(&mut chart, sources, errors)?;
    // After those errors states are missing, and every mention of one would be one more error.
    if variants.refused_arms.is_empty() && errors.count() == error_count {
        lookup::resolve_links(&mut chart, errors);
        let core = get_core_path(chart.core_path.as_ref());
        lower::lower_choices(&mut chart);
        lower::lower_sequences(&mut chart, &core);
        if check_state_count(input, chart.states.len() - 1, errors) {
            resolve::arrange(&mut chart, errors);
        }
    }
    validate::chart(&mut chart, errors);
    chart.life = chart.life.take().or_else(|| infer_lifecycle(&chart));
    if errors.count() > 0 {
        // A chart of bare states stands in, so that code which uses the enum adds no errors of its own.
        chart.strip();
    }
    Ok(Some(expand::chart(&mut chart, &variants.refused_arms)))
}

/// The enum in front of the first phase that is written like `Phase::Update`.
fn infer_lifecycle(chart: &ast::Chart) -> Option<Type> {
    let mut phases =
        chart.states.iter().flat_map(|state| &state.phases).flat_map(|(phases, _)| phases);
    phases.find_map(|phase| {
        let Expr::Path(ExprPath { qself: None, path, .. }) = phase else { return None };
        let (mut segments, colons) = (Vec::from_iter(&path.segments), path.leading_colon);
        let (variant, owner) =
            (segments.pop()?.ident.to_string(), segments.last()?.ident.to_string());
        (variant.contains(char::is_lowercase) && owner.starts_with(char::is_uppercase))
            .then(|| syn::parse_quote!(#colons #(#segments)::*))
    })
}

/// Returns `true` if a chart can have `state_count` states.
fn check_state_count(input: &DeriveInput, state_count: usize, errors: &mut Errors) -> bool {
    let is_valid = state_count <= usize::from(u16::MAX);
    if !is_valid {
        let message = "a chart can have at most 65,535 states; split it into several machines";
        errors.push(Error::new_spanned(&input.ident, message));
    }
    is_valid
}
