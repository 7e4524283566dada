//! Splitting attributes into their items.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Error, Ident, Result};

use super::{CHART_KEYS, FORMS, comma};
use crate::chart::parameter::{Arguments, substitute};
use crate::input::Errors;

/// Calls `item` after each key of each `#[own(..)]`, and tells whether all went well.
pub(super) fn items(
    attributes: &[Attribute],
    own: &str,
    chart: &Ident,
    arguments: &Arguments,
    errors: &mut Errors,
    mut item: impl FnMut(&Ident, ParseStream) -> Result<()>,
) -> bool {
    let mut understood = true;
    for attribute in attributes {
        let mut keep = |parsed| understood &= errors.keep(parsed).is_some();
        if attribute.path().is_ident(own) {
            let mut list = |input: ParseStream| {
                while !input.is_empty() {
                    item(&Ident::parse_any(input)?, input)?;
                    comma(input)?;
                }
                Ok(())
            };
            match attribute.meta.require_list() {
                Ok(meta) => {
                    (split_at_keys(substitute(replace_self(meta.tokens.clone(), chart), arguments))
                        .into_iter())
                    .for_each(|piece| keep((&mut list).parse2(piece)))
                }
                Err(error) => keep(Err(error)),
            }
        } else if attribute.path().is_ident("state") {
            keep(Err(Error::new_spanned(
                attribute,
                "`#[state(..)]` belongs on a variant; the global state's hooks go in `#[chart(..)]`",
            )));
        } else if attribute.path().is_ident("chart") {
            keep(Err(Error::new_spanned(
                attribute,
                "`#[chart(..)]` belongs on the enum; a variant takes `#[state(..)]`",
            )));
        }
    }
    understood
}

/// Cuts before each known key, so that a mistake does not cost the settings after it. A comma alone is
/// no boundary, as `Own<A, B>` and `|cx, step|` show.
fn split_at_keys(tokens: TokenStream) -> Vec<TokenStream> {
    let tokens = Vec::from_iter(tokens);
    let is_boundary = |window: &[TokenTree]| {
        let [TokenTree::Punct(comma), TokenTree::Ident(key), next] = window else { return false };
        let has_value = match next {
            TokenTree::Punct(sign) => sign.as_char() == '=',
            TokenTree::Group(group) => group.delimiter() == Delimiter::Parenthesis,
            _ => false,
        };
        let mut keys = CHART_KEYS.into_iter().chain(FORMS.map(|(word, _)| word));
        comma.as_char() == ',' && has_value && keys.any(|known| key == known)
    };
    let mut pieces = vec![TokenStream::new()];
    for (index, token) in tokens.iter().enumerate() {
        pieces.last_mut().expect("it starts with one").extend([token.clone()]);
        if tokens.get(index..index + 3).is_some_and(is_boundary) {
            pieces.push(TokenStream::new());
        }
    }
    pieces
}

/// Hooks are emitted inside other types, where `Self` would no longer be the enum.
fn replace_self(tokens: TokenStream, chart: &Ident) -> TokenStream {
    let replace = |token| match token {
        TokenTree::Ident(ident) if ident == "Self" => {
            let mut name = chart.clone();
            name.set_span(ident.span());
            name.into()
        }
        TokenTree::Group(group) => {
            let mut replaced = Group::new(group.delimiter(), replace_self(group.stream(), chart));
            replaced.set_span(group.span());
            replaced.into()
        }
        token => token,
    };
    tokens.into_iter().map(replace).collect()
}
