//! Finds the event patterns of a state that match only what its earlier patterns match, for the lint.
//!
//! It compares syntax alone, so it misses what needs types, such as `true` and `false` covering a `bool`.

use std::ops::RangeInclusive;

use quote::ToTokens;
use syn::{Expr, ExprLit, Lit, Pat, PatStruct, Path, RangeLimits, UnOp};

use super::ast::{Edge, Trigger};
use super::pattern::is_capitalised;

/// For each of `edges` whose alternatives are all covered by earlier unguarded edges: its index, the
/// index of an alternative, and the index of an edge that covers that alternative.
pub fn find_overlaps(edges: &[Edge]) -> Vec<[usize; 3]> {
    let patterns = Vec::from_iter(edges.iter().enumerate().filter_map(|(index, edge)| {
        let Trigger::Event(pattern) = &edge.trigger else { return None };
        Some((index, pattern))
    }));
    let mut overlaps = Vec::new();
    for (position, &(index, pattern)) in patterns.iter().enumerate() {
        let earlier =
            patterns[..position].iter().filter(|&&(other, _)| edges[other].guards.is_empty());
        let rows =
            split_alternatives(pattern).into_iter().enumerate().map(|(alternative, inner)| {
                let covering = earlier.clone().filter(|(_, outer)| covers(outer, inner));
                let rows = Vec::from_iter(covering.map(|&(other, _)| [index, alternative, other]));
                (!rows.is_empty()).then_some(rows)
            });
        overlaps.extend(rows.collect::<Option<Vec<_>>>().into_iter().flatten().flatten());
    }
    overlaps
}

fn split_alternatives(pattern: &Pat) -> Vec<&Pat> {
    match strip_wrappers(pattern) {
        Pat::Or(alternatives) => alternatives.cases.iter().flat_map(split_alternatives).collect(),
        pattern => vec![pattern],
    }
}

/// Removes what does not change which values match: parentheses, `&` and `name @`.
fn strip_wrappers(pattern: &Pat) -> &Pat {
    match pattern {
        Pat::Paren(inner) => strip_wrappers(&inner.pat),
        Pat::Reference(inner) => strip_wrappers(&inner.pat),
        Pat::Ident(syn::PatIdent { subpat: Some((_, inner)), .. }) => strip_wrappers(inner),
        _ => pattern,
    }
}

/// Returns `true` if `outer` is sure to match every value that `inner` matches.
fn covers(outer: &Pat, inner: &Pat) -> bool {
    let (outer, inner) = (strip_wrappers(outer), strip_wrappers(inner));
    match (outer, inner) {
        _ if is_irrefutable(outer) => true,
        (_, Pat::Or(inner)) => inner.cases.iter().all(|inner| covers(outer, inner)),
        (Pat::Or(outer), _) => outer.cases.iter().any(|outer| covers(outer, inner)),
        (Pat::Tuple(outer), Pat::Tuple(inner)) => covers_elements(&outer.elems, &inner.elems),
        _ if let Some(name) = get_variant_name(outer) => {
            get_variant_name(inner) == Some(name) && covers_fields(outer, inner)
        }
        _ if let (Some(outer), Some(inner)) = (get_range(outer), get_range(inner)) => {
            outer.contains(inner.start()) && outer.contains(inner.end())
        }
        (Pat::Guard(_) | Pat::Macro(_) | Pat::Verbatim(_), _) => false,
        _ => outer.to_token_stream().to_string() == inner.to_token_stream().to_string(),
    }
}

/// [`covers`] for two patterns of the same variant.
fn covers_fields(outer: &Pat, inner: &Pat) -> bool {
    match (outer, inner) {
        (Pat::TupleStruct(outer), Pat::TupleStruct(inner)) => covers_elements(&outer.elems, &inner.elems),
        (Pat::TupleStruct(outer), _) => outer.elems.iter().all(is_irrefutable),
        (Pat::Struct(outer), _) => outer.fields.iter().all(|field| {
            is_irrefutable(&field.pat)
                || matches!(inner, Pat::Struct(PatStruct { fields, .. }) if fields.iter().any(|other| {
                    other.member == field.member && covers(&field.pat, &other.pat)
                }))
        }),
        _ => true,
    }
}

/// [`covers`] for the elements of two tuples, either of which may have a `..`.
fn covers_elements<'a>(
    outer: impl IntoIterator<Item = &'a Pat>,
    inner: impl IntoIterator<Item = &'a Pat>,
) -> bool {
    let (outer, inner) = (Vec::from_iter(outer), Vec::from_iter(inner));
    let is_element = |pattern: &&&Pat| !matches!(pattern, Pat::Rest(_));
    let covers_prefix = |outer: &[&Pat], inner: &[&Pat]| {
        let mut inner = inner.iter().take_while(is_element).fuse();
        (outer.iter().take_while(is_element))
            .all(|outer| inner.next().map_or(is_irrefutable(outer), |inner| covers(outer, inner)))
    };
    let reverse = |elements: &[&'a Pat]| Vec::from_iter(elements.iter().rev().copied());
    covers_prefix(&outer, &inner)
        && (outer.iter().all(|element| is_element(&element))
            || covers_prefix(&reverse(&outer), &reverse(&inner)))
}

fn is_irrefutable(pattern: &Pat) -> bool {
    match strip_wrappers(pattern) {
        Pat::Wild(_) | Pat::Rest(_) => true,
        Pat::Ident(binding) => !is_capitalised(binding),
        Pat::Tuple(tuple) => tuple.elems.iter().all(is_irrefutable),
        _ => false,
    }
}

/// The last segment of a struct's or a variant's path, which identifies it among patterns of one type.
/// A constant, known by its capitals, needs its whole path.
fn get_variant_name(pattern: &Pat) -> Option<String> {
    let get_last = |path: &Path| Some(path.segments.last()?.ident.to_string());
    let is_variant = |name: &String| name.len() == 1 || name.contains(char::is_lowercase);
    match pattern {
        Pat::Struct(variant) => get_last(&variant.path),
        Pat::TupleStruct(variant) => get_last(&variant.path),
        Pat::Path(variant) => get_last(&variant.path).filter(is_variant),
        Pat::Ident(variant) if is_capitalised(variant) => {
            Some(variant.ident.to_string()).filter(is_variant)
        }
        _ => None,
    }
}

/// The values of a pattern that is an integer or a character, or a range of them.
fn get_range(pattern: &Pat) -> Option<RangeInclusive<i128>> {
    match pattern {
        Pat::Lit(literal) => evaluate_literal(&literal.lit).map(|value| value..=value),
        Pat::Range(range) => {
            let start = range.start.as_deref().map_or(Some(i128::MIN), evaluate_bound)?;
            let excess = i128::from(matches!(range.limits, RangeLimits::HalfOpen(_)));
            let end = range
                .end
                .as_deref()
                .map_or(Some(i128::MAX), |end| evaluate_bound(end)?.checked_sub(excess))?;
            Some(start..=end)
        }
        _ => None,
    }
}

fn evaluate_bound(bound: &Expr) -> Option<i128> {
    match bound {
        Expr::Lit(ExprLit { lit, .. }) => evaluate_literal(lit),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => {
            evaluate_bound(&unary.expr)?.checked_neg()
        }
        _ => None,
    }
}

fn evaluate_literal(literal: &Lit) -> Option<i128> {
    match literal {
        Lit::Int(integer) => integer.base10_parse().ok(),
        Lit::Byte(byte) => Some(byte.value().into()),
        Lit::Char(character) => Some(u32::from(character.value()).into()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use syn::parse::Parser;

    use super::*;

    #[test]
    fn a_pattern_covers_another_only_if_it_matches_all_its_values() {
        let parse = |text| Pat::parse_multi.parse_str(text).unwrap();
        for (outer, inner, expected) in [
            ("Lost(_)", "Event::Lost(true)", true),
            ("Lost(true)", "Lost(_)", false),
            ("Lost(true)", "Lost(flag)", false),
            ("Lost(flag)", "Won(true)", false),
            ("Lost { .. }", "Lost(true)", true),
            ("A | B", "Event::B", true),
            ("B", "A | B", false),
            ("whole @ (A | B)", "B | A", true),
            ("anything", "Hit { damage: 1 }", true),
            ("Hit { damage, .. }", "Hit { damage: 1, is_critical: true }", true),
            ("Hit { damage: 1, .. }", "Hit { is_critical: true, .. }", false),
            ("Hit { damage: 1..=5, .. }", "Hit { is_critical, damage: 5 }", true),
            ("Key('a'..='z')", "Key('q' | 'z')", true),
            ("Move(-3..3)", "Move(-3..=2)", true),
            ("Move(-3..3)", "Move(3)", false),
            ("Move(0..)", "Move(-1)", false),
            ("Aim(1, ..)", "Aim(1, 2, 3)", true),
            ("Aim(.., 3)", "Aim(3, ..)", false),
            ("Aim(.., 3)", "Aim(1, .., 3)", true),
            ("Aim(1, 2)", "Aim(1, ..)", false),
            ("Pick(Some(_))", "Pick(None)", false),
            ("Pick(None)", "Pick(Some(1))", false),
            ("\"go\"", "\"go\"", true),
            ("left::CODE", "right::CODE", false),
        ] {
            assert_eq!(covers(&parse(outer), &parse(inner)), expected, "`{outer}` and `{inner}`");
        }
    }
}
