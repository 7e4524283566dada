//! The target and the options of an edge.

use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Ident, Result, Token, bracketed, parenthesized, token};

use super::{OPTIONS, assign, comma, value};
use crate::chart::ast::{Edge, Effect, Link, Trigger};
use crate::input::unknown_keyword;

pub(super) fn destination(edge: &mut Edge, input: ParseStream) -> Result<()> {
    let inner;
    if input.peek(token::Bracket) {
        let brackets = bracketed!(inner in input);
        edge.targets.extend(inner.parse_terminated(Link::parse, Token![,])?);
        if edge.targets.is_empty() {
            return Err(Error::new(brackets.span.join(), "name a target, or write `stay`"));
        }
        return comma(input);
    }
    if input.peek(Token![|]) || input.peek(Token![move]) {
        return Err(input.error(
            "expected the target here; it comes after the condition, and before `guard = ..` or `action = ..`",
        ));
    }
    let link: Link = input.parse()?;
    match link.name.to_string().as_str() {
        "stay" => {}
        "pop" => edge.effect = Effect::Pop,
        "revert" => edge.effect = Effect::Revert,
        "push" => {
            parenthesized!(inner in input);
            edge.effect = Effect::Push;
            edge.targets.push(inner.parse()?);
        }
        _ => edge.targets.push(link),
    }
    comma(input)
}

pub(super) fn options(edge: &mut Edge, input: ParseStream) -> Result<()> {
    while !input.is_empty() {
        let key = Ident::parse_any(input)?;
        match key.to_string().as_str() {
            "force" => edge.forced = true,
            "reenter" => edge.reenters = true,
            "take" if matches!(edge.trigger, Trigger::Event(_)) && !edge.defers => {
                edge.takes = true
            }
            "take" => {
                return Err(Error::new_spanned(
                    key,
                    "`take` moves the event into the action; use it in `on_event`",
                ));
            }
            "timeout" if edge.defers => assign(&mut edge.timeout, &key, input)?,
            "timeout" => {
                return Err(Error::new_spanned(
                    key,
                    "`timeout` drops a deferred event; use it in `defer`",
                ));
            }
            "held_for" => assign(&mut edge.held_for, &key, input)?,
            "cooldown" => assign(&mut edge.cooldown, &key, input)?,
            "guard" => edge.guards.push(value(&key, input)?),
            "action" => edge.actions.push(value(&key, input)?),
            "label" => assign(&mut edge.label, &key, input)?,
            word if word.starts_with(char::is_uppercase) => {
                return Err(Error::new_spanned(
                    key,
                    "write several targets as `[A, B]`, one per region",
                ));
            }
            _ => return Err(unknown_keyword(&key, "an option of an edge", &OPTIONS)),
        }
        comma(input)?;
    }
    Ok(())
}
