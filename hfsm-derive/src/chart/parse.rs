//! From attributes to the syntax tree.

mod attributes;
mod edge;

use proc_macro2::TokenTree;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{
    BinOp, DeriveInput, Error, Expr, ExprBinary, Ident, LitStr, Pat, Path, Result, Token, Variant,
    parenthesized, token,
};

use self::attributes::items;
use self::edge::{destination, options};
use super::ast::{
    Chart, Edge, GenericChart, Link, Nest, SequenceStep, State, SubChart, Trigger, Weight,
};
use super::parameter::Arguments;
use crate::input::{CORE_PATH_FORM, Errors, unknown_keyword};

const CHART_KEYS: [&str; 8] =
    ["life", "context", "rule", "limits", "generic", "capacity", "save_events", "crate"];
const CAPACITIES: [&str; 5] = ["requests", "events", "stack", "deferred", "delayed"];
const KINDS: [&str; 5] = ["Plain", "Parallel", "Final", "ShallowHistory", "DeepHistory"];
const OPTIONS: [&str; 9] =
    ["guard", "action", "force", "reenter", "label", "take", "timeout", "held_for", "cooldown"];

/// Each key of `#[state(..)]`, as it is written.
const FORMS: [(&str, &str); 32] = [
    ("parent", "parent = State"),
    ("kind", "kind = Parallel"),
    ("start", "start(State)"),
    ("former_names", "former_names(\"Name\", ..)"),
    ("behavior", "behavior = Type"),
    ("init", "init = value"),
    ("data", "data(Type, hook)"),
    ("save", "save"),
    ("on", "on(Life::Update, hook)"),
    ("check", "check = hook"),
    ("may_switch_to", "may_switch_to(State, ..)"),
    ("can_exit", "can_exit = hook"),
    ("choose", "choose = hook"),
    ("when", "when(condition, State)"),
    ("after", "after(duration, State)"),
    ("after_ticks", "after_ticks(count, State)"),
    ("after_with", "after_with(hook, State)"),
    ("every", "every(duration, hook)"),
    ("on_event", "on_event(pattern, State)"),
    ("defer", "defer(pattern)"),
    ("on_done", "on_done(State)"),
    ("on_done_of", "on_done_of(Awaited, State)"),
    ("always", "always(State)"),
    ("nest", "nest = SubChart"),
    ("run", "run(hook)"),
    ("wait", "wait(duration)"),
    ("repeat", "repeat(count, interval, hook)"),
    ("wait_until", "wait_until(condition)"),
    ("wait_for", "wait_for(pattern)"),
    ("weight", "weight(number)"),
    ("weight_with", "weight_with(hook)"),
    ("random", "random = hook"),
];

pub fn chart(input: &DeriveInput, variants: &[&Variant], errors: &mut Errors) -> Chart {
    let name = &input.ident;
    let mut chart = Chart {
        name: name.clone(),
        visibility: input.vis.clone(),
        life: None,
        context: None,
        rule: None,
        limits: None,
        core_path: None,
        generic: None,
        save_events: None,
        capacities: Default::default(),
        states: Vec::new(),
    };
    let (mut root, mut is_generic) = (State::new(name.clone()), false);
    let understood = items(&input.attrs, "chart", name, &Arguments::new(), errors, |key, input| {
        match key.to_string().as_str() {
            "life" => assign(&mut chart.life, key, input),
            "context" => assign(&mut chart.context, key, input),
            "rule" => assign(&mut chart.rule, key, input),
            "limits" => assign(&mut chart.limits, key, input),
            "crate" if input.peek2(syn::LitStr) => Err(Error::new_spanned(key, CORE_PATH_FORM)),
            "crate" => assign(&mut chart.core_path, key, input),
            "generic" => {
                is_generic = true;
                assign(&mut chart.generic, key, input)
            }
            "save_events" => {
                chart.save_events = Some(key.clone());
                Ok(())
            }
            "capacity" => parse_capacities(&mut chart.capacities, key, input),

            _ => parse_root_item(&mut root, key, input, &CHART_KEYS),
        }
    });
    for (missing, example) in [
        (chart.context.is_none(), "context = Own<MyData>"),
        (chart.rule.is_none(), "rule = Statechart"),
    ] {
        if missing && understood {
            errors.push(Error::new_spanned(
                name,
                format!("the chart lacks a setting; add `#[chart({example})]`"),
            ));
        }
    }
    if let Some(generic) = chart.generic.take_if(|generic| generic.name == *name) {
        let message =
            format!("`generic` declares a second type; name it differently, such as `{name}Chart`");
        errors.push(Error::new_spanned(generic.name, message));
    }
    if is_generic && chart.generic.is_none() {
        // Each parameter that the context mentions would be one more error.
        chart.context = None;
    }
    chart.states.push(root);
    chart.states.extend(parse_variants(name, variants, &Arguments::new(), errors));
    chart
}

/// Replaces the parameters of the sub-chart `input` that are in `arguments`.
pub fn parse_sub_chart(
    input: &DeriveInput,
    variants: &[&Variant],
    arguments: &Arguments,
    errors: &mut Errors,
) -> SubChart {
    let (name, mut root) = (&input.ident, State::new(input.ident.clone()));
    let (mut core_path, mut parameters) = (None, Vec::new());
    items(&input.attrs, "chart", name, arguments, errors, |key, input| {
        match key.to_string().as_str() {
            "crate" => assign(&mut core_path, key, input),
            // Substitution has replaced the names in the list too.
            "parameters" if !arguments.is_empty() => input.parse::<TokenTree>().map(drop),
            "parameters" => parse_parameters(&mut parameters, key, input),
            word if CHART_KEYS.contains(&word) => Err(Error::new_spanned(
                key,
                format!("a sub-chart takes `{key}` from the chart that nests it; remove it"),
            )),
            _ => parse_root_item(&mut root, key, input, &["parameters", "crate"]),
        }
    });
    let states = [root].into_iter().chain(parse_variants(name, variants, arguments, errors));
    SubChart { core_path, parameters, states: states.collect() }
}

fn parse_parameters(
    parameters: &mut Vec<(Ident, Option<Expr>)>,
    key: &Ident,
    input: ParseStream,
) -> Result<()> {
    let message = "write this as `parameters(RANGE, SPEED = 2.0)`, with names in upper case";
    if !input.peek(token::Paren) {
        return Err(Error::new_spanned(key, message));
    }
    let list;
    parenthesized!(list in input);
    while !list.is_empty() {
        let name: Ident = list.parse().map_err(|error| Error::new(error.span(), message))?;
        // Any other name could be a keyword of an attribute, or a variable of a closure.
        if name.to_string().contains(char::is_lowercase) || list.peek(Token![:]) {
            return Err(Error::new_spanned(name, message));
        }
        let default = if is_at_end(&list) { None } else { Some(value(&name, &list)?) };
        parameters.push((name, default));
        comma(&list)?;
    }
    Ok(())
}

fn parse_root_item(
    root: &mut State,
    key: &Ident,
    input: ParseStream,
    other_keys: &[&str],
) -> Result<()> {
    let message = match key.to_string().as_str() {
        "parent" => "the global state has no parent; put `parent` on a variant",
        "former_names" => "the global state cannot be renamed; put `former_names` on a variant",
        "nest" => "the global state cannot nest a sub-chart; put `nest` on a variant",
        _ => return state_item(root, key, input, other_keys),
    };
    Err(Error::new_spanned(key, message))
}

fn parse_variants(
    name: &Ident,
    variants: &[&Variant],
    arguments: &Arguments,
    errors: &mut Errors,
) -> Vec<State> {
    let mut states = Vec::new();
    for variant in variants {
        let mut state = State::new(variant.ident.clone());
        items(&variant.attrs, "state", name, arguments, errors, |key, input| {
            if CHART_KEYS.iter().any(|known| key == known) {
                return Err(Error::new_spanned(
                    key,
                    format!("`{key}` belongs in `#[chart(..)]` on the enum"),
                ));
            }
            state_item(&mut state, key, input, &[])
        });
        states.push(state);
    }
    states
}

fn parse_capacities(
    capacities: &mut [Option<Expr>; 5],
    key: &Ident,
    input: ParseStream,
) -> Result<()> {
    let message = "write this as `capacity(events = 8, stack = 2)`";
    if !input.peek(token::Paren) {
        return Err(Error::new_spanned(key, message));
    }
    let list;
    parenthesized!(list in input);
    while !list.is_empty() {
        let key = Ident::parse_any(&list).map_err(|error| Error::new(error.span(), message))?;
        let index = CAPACITIES.iter().position(|known| key == known);
        assign(
            &mut capacities
                [index.ok_or_else(|| unknown_keyword(&key, "a capacity", &CAPACITIES))?],
            &key,
            &list,
        )?;
        comma(&list)?;
    }
    Ok(())
}

fn state_item(
    state: &mut State,
    key: &Ident,
    input: ParseStream,
    other_keys: &[&str],
) -> Result<()> {
    if key == "cooldown" || key == "held_for" {
        let example = if key == "cooldown" {
            "weight(1.0, cooldown = ..)"
        } else {
            "when(condition, State, held_for = ..)"
        };
        return Err(Error::new_spanned(
            key,
            format!("`{key}` is an option; put it in the parentheses, as in `{example}`"),
        ));
    }
    let Some(&(word, form)) = FORMS.iter().find(|(word, _)| key == word) else {
        let known: Vec<_> = other_keys.iter().copied().chain(FORMS.map(|(word, _)| word)).collect();
        return Err(unknown_keyword(key, "a setting", &known));
    };
    let misused = || Error::new_spanned(key, format!("write this as `{form}`"));
    if word == "save" {
        state.save = Some(key.clone());
        return if is_at_end(input) { Ok(()) } else { Err(misused()) };
    }
    let fits = if form.contains('=') { input.peek(Token![=]) } else { input.peek(token::Paren) };
    if !fits {
        return Err(misused());
    }
    match word {
        "parent" => assign(&mut state.parent, key, input),
        "behavior" => {
            assign(&mut state.behavior, key, input)?;
            let message = "`behavior` takes a type; give its value with `init = ..`";
            if is_at_end(input) { Ok(()) } else { Err(input.error(message)) }
        }
        "init" => assign(&mut state.init, key, input),
        "check" => assign(&mut state.check, key, input),
        "can_exit" => assign(&mut state.can_exit, key, input),
        "choose" => assign(&mut state.choose, key, input),
        "nest" => assign(&mut state.nest, key, input),
        "random" => assign(&mut state.random, key, input),
        "kind" => {
            assign(&mut state.kind, key, input)?;
            let unknown = state.kind.take_if(|kind| !KINDS.iter().any(|known| kind == known));
            unknown.map_or(Ok(()), |kind| Err(unknown_keyword(&kind, "a kind of state", &KINDS)))
        }
        _ => {
            let arguments;
            parenthesized!(arguments in input);
            call(state, key, word, &arguments).map_err(|error| {
                let too_few = error.to_string().starts_with("unexpected end of input");
                if too_few && arguments.is_empty() { misused() } else { error }
            })
        }
    }
}

/// The keys that take arguments in parentheses.
fn call(state: &mut State, key: &Ident, word: &str, input: ParseStream) -> Result<()> {
    let mut edge = Edge::new(key, Trigger::Always);
    match word {
        "on" => {
            state.phases.push((alternatives(argument(input)?), argument(input)?));
            let message = "`on` takes one phase and one hook; write several phases as `A | B`";
            return if input.is_empty() { Ok(()) } else { Err(input.error(message)) };
        }
        "data" => {
            let data = (argument(input)?, argument(input)?);
            return match state.data.replace(data) {
                Some(_) => Err(Error::new_spanned(
                    key,
                    "`data` is given twice; put both values in one type",
                )),
                None => Ok(()),
            };
        }
        "run" | "wait" | "repeat" | "wait_until" | "wait_for" => {
            state.steps.push((key.clone(), parse_step(word, input)?));
            return Ok(());
        }
        "weight" | "weight_with" => return parse_weight(state, key, input),
        "former_names" => {
            state.former_names.extend(input.parse_terminated(<LitStr as Parse>::parse, Token![,])?);
            return Ok(());
        }
        "may_switch_to" => {
            let targets = input.parse_terminated(Link::parse, Token![,])?;
            let edge = |target| Edge { targets: vec![target], ..Edge::new(key, Trigger::Hook) };
            state.edges.extend(targets.into_iter().map(edge));
            return Ok(());
        }
        "when" => {
            edge.trigger = Trigger::When;
            edge.guards.push(argument(input)?);
        }
        "every" => {
            edge.trigger = Trigger::Every(argument(input)?);
            edge.actions.push(argument(input)?);
        }
        "on_event" | "defer" => {
            edge.defers = word == "defer";
            edge.trigger = Trigger::Event(Pat::parse_multi(input)?);
            if input.peek(Token![if]) {
                return Err(input.error("put a guard after the target, as `guard = |cx, step| ..`"));
            }
            comma(input)?;
        }
        "after" => edge.trigger = Trigger::After(argument(input)?),
        "after_ticks" => edge.trigger = Trigger::AfterTicks(argument(input)?),
        "after_with" => edge.trigger = Trigger::AfterComputed(argument(input)?),
        "on_done" => edge.trigger = Trigger::Done(None),
        "on_done_of" => edge.trigger = Trigger::Done(Some(argument(input)?)),
        "start" => edge.trigger = Trigger::Default,
        _ => {}
    }
    if word != "every" && !edge.defers {
        destination(&mut edge, input)?;
    }
    options(&mut edge, input)?;
    state.edges.push(edge);
    Ok(())
}

fn parse_step(word: &str, input: ParseStream) -> Result<SequenceStep> {
    Ok(match word {
        "run" => SequenceStep::Run(argument(input)?),
        "wait" => SequenceStep::Wait(argument(input)?),
        "wait_until" => SequenceStep::WaitUntil(argument(input)?),
        "wait_for" => SequenceStep::WaitFor(Pat::parse_multi(input)?),
        _ => SequenceStep::Repeat {
            count: argument(input)?,
            interval: argument(input)?,
            action: argument(input)?,
        },
    })
}

fn parse_weight(state: &mut State, key: &Ident, input: ParseStream) -> Result<()> {
    let weight = match argument(input)? {
        hook if key == "weight_with" => Weight::Computed(hook),
        Expr::Closure(closure) => {
            return Err(Error::new_spanned(
                closure,
                "`weight` takes a constant; for a hook, write `weight_with`",
            ));
        }
        // As in a file, a weight may be written as an integer.
        Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(number), .. }) => {
            Weight::Fixed(syn::parse_quote!(#number as ::core::primitive::f32))
        }
        number => Weight::Fixed(number),
    };
    if state.weight.replace(weight).is_some() {
        return Err(Error::new_spanned(key, "the state has two weights; keep one"));
    }
    while !input.is_empty() {
        let option = Ident::parse_any(input)?;
        if option != "cooldown" {
            return Err(unknown_keyword(&option, "an option of a weight", &["cooldown"]));
        }
        assign(&mut state.cooldown, &option, input)?;
        comma(input)?;
    }
    Ok(())
}

/// The parts of `A | B | C`.
fn alternatives(phases: Expr) -> Vec<Expr> {
    match phases {
        Expr::Binary(ExprBinary { left, op: BinOp::BitOr(_), right, .. }) => {
            alternatives(*left).into_iter().chain([*right]).collect()
        }
        phase => vec![phase],
    }
}

impl Parse for GenericChart {
    /// `Name<B: Bound>`. A chart is `'static`, so its parameters are.
    fn parse(input: ParseStream) -> Result<Self> {
        let message = "write this as `generic = MyChart<T: Bound>`";
        let name: Ident = input.parse().map_err(|error| Error::new(error.span(), message))?;
        let mut generics: syn::Generics = input.parse()?;
        if generics.params.is_empty() {
            return Err(Error::new_spanned(name, message));
        }
        if input.peek(Token![where]) {
            return Err(input.error("put the bounds on the parameters, as in `MyChart<T: Bound>`"));
        }
        if let Some(lifetime) = generics.lifetimes().next() {
            let message = "a chart cannot have a lifetime; for hooks that borrow, implement `Context` with `type Of<'a>`";
            return Err(Error::new_spanned(lifetime, message));
        }
        generics
            .type_params_mut()
            .for_each(|parameter| parameter.bounds.push(syn::parse_quote!('static)));
        Ok(Self { name, generics })
    }
}

impl Parse for Link {
    /// `Idle`, the same with the enum in front, or `Chase.Walk`.
    fn parse(input: ParseStream) -> Result<Self> {
        if input.peek(syn::LitStr) {
            return Err(input.error("name the variant without quotes"));
        }
        let mut path = Path::parse_mod_style(input)?.segments.into_iter().map(|part| part.ident);
        let name = path.next_back().expect("a path has a segment");
        let mut inner_names = Vec::new();
        while input.parse::<Option<Token![.]>>()?.is_some() {
            inner_names.push(input.parse()?);
        }
        Ok(Self::new(path.next_back(), name, inner_names))
    }
}

impl Parse for Nest {
    /// `Approach`, or `Approach { RANGE: 2.0 }`.
    fn parse(input: ParseStream) -> Result<Self> {
        let (path, mut arguments) = (Path::parse_mod_style(input)?, Vec::new());
        if input.peek(token::Brace) {
            let list;
            syn::braced!(list in input);
            while !list.is_empty() {
                let (name, _): (Ident, Token![:]) = (list.parse()?, list.parse()?);
                arguments.push((name, argument(&list)?));
            }
        } else if !is_at_end(input) {
            return Err(
                input.error("write the arguments as `nest = SubChart { PARAMETER: value }`")
            );
        }
        Ok(Self { path, arguments })
    }
}

fn assign<T: Parse>(slot: &mut Option<T>, key: &Ident, input: ParseStream) -> Result<()> {
    match slot.replace(value(key, input)?) {
        Some(_) => Err(Error::new_spanned(key, format!("`{key}` is given twice; keep one"))),
        None => Ok(()),
    }
}

fn value<T: Parse>(key: &Ident, input: ParseStream) -> Result<T> {
    if input.parse::<Option<Token![=]>>()?.is_none() || input.is_empty() {
        return Err(Error::new_spanned(key, format!("write this as `{key} = ..`")));
    }
    input.parse()
}

fn argument<T: Parse>(input: ParseStream) -> Result<T> {
    let argument = input.parse()?;
    comma(input).map(|()| argument)
}

/// Whether the current setting has no more tokens.
fn is_at_end(input: ParseStream) -> bool {
    input.is_empty() || input.peek(Token![,])
}

fn comma(input: ParseStream) -> Result<()> {
    if input.is_empty() { Ok(()) } else { input.parse::<Token![,]>().map(drop) }
}
