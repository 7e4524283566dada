//! The parameters of a sub-chart, which are replaced in its attributes before those are parsed.

use std::collections::HashMap;

use proc_macro2::{Spacing, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Error, Expr, Ident, Result};

use super::ast::Nest;
use crate::input::{text, unknown_keyword};

/// By the name of the parameter.
pub type Arguments = HashMap<String, TokenStream>;

/// The arguments of `nest`, and the defaults of the `parameters` that it omits.
pub fn bind_arguments(
    sub_chart: &Ident,
    parameters: &[(Ident, Option<Expr>)],
    nest: &Nest,
) -> Result<Arguments> {
    let names = Vec::from_iter(parameters.iter().map(|(name, _)| text(name)));
    let mut arguments = HashMap::new();
    for (name, value) in &nest.arguments {
        if names.is_empty() {
            let message = format!(
                "`{sub_chart}` has no parameters; declare them in its `#[chart(parameters(..))]`"
            );
            return Err(Error::new_spanned(name, message));
        }
        if !names.contains(&text(name)) {
            let names = Vec::from_iter(names.iter().map(String::as_str));
            return Err(unknown_keyword(name, &format!("a parameter of `{sub_chart}`"), &names));
        }
        if arguments.insert(text(name), to_operand(value)).is_some() {
            return Err(Error::new_spanned(name, format!("`{name}` is given twice; keep one")));
        }
    }
    for (name, default) in parameters {
        if arguments.contains_key(&text(name)) {
            continue;
        }
        let Some(default) = default else {
            let message = format!(
                "`{sub_chart}` needs the parameter `{name}`; write `{sub_chart} {{ {name}: .. }}`"
            );
            return Err(Error::new_spanned(&nest.path, message));
        };
        arguments.insert(text(name), to_operand(default));
    }
    Ok(arguments)
}

/// `value` in a form that no neighbouring operator can split.
fn to_operand(value: &Expr) -> TokenStream {
    match value {
        Expr::Path(_) | Expr::Lit(_) | Expr::Call(_) | Expr::Struct(_) => value.to_token_stream(),
        _ => quote!((#value)),
    }
}

/// Replaces each identifier that is a key of `arguments`, unless it names a field or ends a path.
pub fn substitute(tokens: TokenStream, arguments: &Arguments) -> TokenStream {
    let tokens = Vec::from_iter(tokens);
    let is_punct = |index: usize, character: char, spacing: Spacing| {
        matches!(tokens.get(index), Some(TokenTree::Punct(punct))
            if punct.as_char() == character && punct.spacing() == spacing)
    };
    let is_reference = |index: usize| {
        let follows_dot = is_punct(index.wrapping_sub(1), '.', Spacing::Alone)
            && !is_punct(index.wrapping_sub(2), '.', Spacing::Joint);
        !follows_dot
            && !is_punct(index.wrapping_sub(2), ':', Spacing::Joint)
            && !is_punct(index + 1, ':', Spacing::Alone)
    };
    let replace = |(index, token): (usize, &TokenTree)| match token {
        TokenTree::Ident(ident) if is_reference(index) => {
            arguments.get(&text(ident)).map_or_else(|| token.to_token_stream(), Clone::clone)
        }
        TokenTree::Group(group) => {
            let mut replaced =
                proc_macro2::Group::new(group.delimiter(), substitute(group.stream(), arguments));
            replaced.set_span(group.span());
            replaced.into_token_stream()
        }
        _ => token.to_token_stream(),
    };
    tokens.iter().enumerate().map(replace).collect()
}
