//! Mistakes that parse, and that the compiler would report in terms of the generated code.

use syn::visit_mut::{self, VisitMut};
use syn::{Error, Expr, Pat, PathArguments, Type};

use super::ast::{Chart, State, Trigger, Weight};
use crate::input::Errors;

pub fn chart(chart: &mut Chart, errors: &mut Errors) {
    for state in &chart.states {
        let delays = list_durations(state)
            .filter_map(|(duration, is_timeout)| check_duration(duration, is_timeout));
        let mistakes = lone_settings(state).chain(hooks(state).filter_map(arity)).chain(delays);
        mistakes.for_each(|error| errors.push(error));
    }
    if let Some(error) = chart.context.as_ref().and_then(find_borrow) {
        // The compiler would report the lifetime again.
        chart.context = None;
        errors.push(error);
    }
    missing_event_type(chart).into_iter().for_each(|error| errors.push(error));
}

/// Settings that mean nothing without a behavior, or cannot go with one.
fn lone_settings(state: &State) -> impl Iterator<Item = Error> {
    let init = state.init.iter().map(|init| {
        Error::new_spanned(init, "`init` is the value of a behavior; add `behavior = Type`")
    });
    let save = (state.save.iter())
        .map(|save| Error::new_spanned(save, "`save` saves a behavior; add `behavior = Type`"));
    let both = (state.data.iter().filter(|_| state.behavior.is_some())).map(|(data, _)| {
        Error::new_spanned(
            data,
            "a state has `data` or a `behavior`, not both; move one to a parent or a child",
        )
    });
    init.chain(save.filter(|_| state.data.is_none()))
        .filter(|_| state.behavior.is_none())
        .chain(both)
}

fn hooks(state: &State) -> impl Iterator<Item = &Expr> {
    let of_edges = state.edges.iter().flat_map(|edge| {
        let delay =
            if let Trigger::AfterComputed(hook) = &edge.trigger { Some(hook) } else { None };
        edge.guards.iter().chain(&edge.actions).chain(delay)
    });
    let questions =
        [&state.check, &state.can_exit, &state.choose, &state.random].into_iter().flatten();
    let weight = if let Some(Weight::Computed(hook)) = &state.weight { Some(hook) } else { None };
    state
        .phases
        .iter()
        .map(|(_, hook)| hook)
        .chain(state.data.iter().map(|(_, hook)| hook))
        .chain(questions)
        .chain(weight)
        .chain(of_edges)
}

fn arity(hook: &Expr) -> Option<Error> {
    let message = "a hook takes the context and the step; write `|cx, step|`, or `|cx, _|`";
    matches!(hook, Expr::Closure(closure) if closure.inputs.len() != 2)
        .then(|| Error::new_spanned(hook, message))
}

/// Each duration of `state`, with whether it is that of an `after`.
fn list_durations(state: &State) -> impl Iterator<Item = (&Expr, bool)> {
    let of_edges = state.edges.iter().flat_map(|edge| {
        let delay = match &edge.trigger {
            Trigger::After(delay) => Some((delay, !edge.is_step)),
            Trigger::Every(period) => Some((period, false)),
            _ => None,
        };
        edge.held_for.iter().chain(&edge.cooldown).map(|duration| (duration, false)).chain(delay)
    });
    of_edges.chain(state.cooldown.iter().map(|duration| (duration, false)))
}

/// Refuses the forms of expression that can never be a constant `Duration`.
fn check_duration(duration: &Expr, is_timeout: bool) -> Option<Error> {
    let is_float_function =
        |name: &syn::Ident| ["_f32", "_f64"].iter().any(|end| name.to_string().ends_with(end));
    let float_message = "this must be a constant, which a `Duration` from a float is not; write `Duration::from_millis(500)`";
    let message = match duration {
        Expr::Binary(_) => {
            "this must be a constant, which operators on a `Duration` are not; \
             write `Duration::from_secs(3)` or `SECOND.saturating_mul(3)`"
        }
        Expr::Lit(_) => "this must be a `Duration`, such as `Duration::from_millis(1500)`",
        Expr::Closure(_) if is_timeout => {
            "`after` takes a constant; for a delay that a hook computes, write `after_with`"
        }
        Expr::Call(call)
            if let Expr::Path(function) = &*call.func
                && let [.., owner, name] = &Vec::from_iter(&function.path.segments)[..]
                && owner.ident == "Duration"
                && is_float_function(&name.ident) =>
        {
            let help =
                if is_timeout { ", or `after_with` for a delay that a hook computes" } else { "" };
            return Some(Error::new_spanned(duration, format!("{float_message}{help}")));
        }
        _ => return None,
    };
    Some(Error::new_spanned(duration, message))
}

/// A reference or a `'_` in the context, which has no lifetime to give it.
fn find_borrow(context: &Type) -> Option<Error> {
    struct Search(Option<Error>);

    const MESSAGE: &str = "a chart's context and events cannot borrow; use owned or `'static` types here, \
                           or implement `Context` with `type Of<'a>` for hooks that borrow";

    impl VisitMut for Search {
        fn visit_type_mut(&mut self, kind: &mut Type) {
            match kind {
                Type::Reference(reference) if reference.lifetime.is_none() => {
                    self.0.get_or_insert_with(|| Error::new_spanned(reference, MESSAGE));
                }
                Type::Path(_) | Type::Reference(_) | Type::Tuple(_) => {
                    visit_mut::visit_type_mut(self, kind)
                }
                _ => {}
            }
        }

        fn visit_lifetime_mut(&mut self, lifetime: &mut syn::Lifetime) {
            if lifetime.ident == "_" {
                self.0.get_or_insert_with(|| Error::new_spanned(lifetime, MESSAGE));
            }
        }
    }

    let mut search = Search(None);
    search.visit_type_mut(&mut context.clone());
    search.0
}

/// An edge names an event, but the context is a shipped marker that was not given their type.
fn missing_event_type(chart: &Chart) -> Option<Error> {
    let Type::Path(context) = chart.context.as_ref()? else { return None };
    let marker = context.path.segments.last()?;
    let PathArguments::AngleBracketed(generics) = &marker.arguments else { return None };
    let cure = match (marker.ident.to_string().as_str(), generics.args.len()) {
        ("Own", 1) => "Own<MyData, MyEvent>",
        ("InWorld", 2) => "InWorld<MyAgent, MyWorld, MyEvent>",
        _ => return None,
    };
    let names_an_event = |trigger: &Trigger| match trigger {
        // These can match `()`, which is the default type of events.
        Trigger::Event(Pat::Wild(_) | Pat::Tuple(_)) => false,
        Trigger::Event(Pat::Ident(name)) => super::pattern::is_capitalised(name),
        trigger => matches!(trigger, Trigger::Event(_)),
    };
    let mut edges = chart.states.iter().flat_map(|state| &state.edges);
    let message = format!("`on_event` needs the type of the events; write `{cure}`");
    edges.any(|edge| names_an_event(&edge.trigger)).then(|| Error::new_spanned(context, message))
}
