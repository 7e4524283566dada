//! Emits the constant tables of a resolved chart, and the checks that report its flaws.

use std::collections::BTreeMap;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Ident;
use syn::spanned::Spanned;

use super::ast::{Chart, Edge, Effect, State, Trigger};
use super::label;
use super::overlap::find_overlaps;
use super::scope::Scope;

pub fn expand_tables(chart: &Chart, scope: &Scope) -> TokenStream {
    let Scope { core, key, .. } = scope;
    let nodes = chart.states.iter().map(|state| {
        let (parent, hooks) = (state.parent_id(), expand_hook_set(scope, state));
        let kind = state.kind.clone().unwrap_or_else(|| Ident::new("Plain", Span::call_site()));
        quote!(#core::private::Node::new(#core::StateId::new(#parent), #core::Kind::#kind, #hooks))
    });
    let edges: Vec<_> = (0..=u16::MAX)
        .zip(&chart.states)
        .flat_map(|(id, state)| state.edges.iter().map(move |edge| (id, edge)))
        .collect();
    let targets = edges.iter().flat_map(|(_, edge)| &edge.targets).map(|target| target.id);
    let rows = edges.iter().scan(0, |start, &(source, edge)| {
        let range = (*start, *start + edge.targets.len() as u32);
        *start = range.1;
        Some(row(core, source, edge, range))
    });
    let labels = edges.iter().map(|(_, edge)| label::of(edge));
    let overlaps = (0..=u16::MAX).zip(&chart.states).flat_map(|(id, state)| {
        (find_overlaps(&state.edges).into_iter())
            .map(move |row| quote!((#core::StateId::new(#id), [#(#row),*])))
    });
    let (node_count, edge_count) = (chart.states.len(), edges.len());

    let names: Vec<_> = ["Root".to_owned()]
        .into_iter()
        .chain(chart.states[1..].iter().map(|state| state.full_name.clone()))
        .collect();
    let ids = (0..=u16::MAX).take(node_count);
    let mut by_name: Vec<_> = ids.clone().skip(1).collect();
    by_name.sort_by_key(|&id| (names[usize::from(id)].len(), &names[usize::from(id)]));
    let former_names: BTreeMap<_, _> = (0..=u16::MAX)
        .zip(&chart.states)
        .flat_map(|(id, state)| state.former_names.iter().map(move |name| (name.value(), id)))
        .collect();
    let former_names = (former_names.iter())
        .map(|(name, id)| quote!((#core::Name::literal(#name, 0, 0), #core::StateId::new(#id))));
    let limits = chart
        .limits
        .as_ref()
        .map_or_else(|| quote!(#core::Limits::DEFAULT), ToTokens::to_token_stream);
    let capacities = chart.capacities.iter().map(|capacity| match capacity {
        Some(capacity) => quote!({ let capacity: ::core::primitive::usize = #capacity; ::core::option::Option::Some(capacity) }),
        None => quote!(::core::option::Option::None),
    });

    let state_checks = chart
        .states
        .iter()
        .enumerate()
        .map(|(id, state)| refuse(state.name.span(), quote!(__HFSM_FLAWS[#id])));
    let edge_checks = (edges.iter().enumerate()).map(|(index, (_, edge))| {
        refuse(edge.keyword.span(), quote!(__HFSM_TABLES.edge_flaw(#index)))
    });
    let lowering_checks = chart.states.iter().flat_map(|state| &state.flaws).map(|(span, condition, flaw)| {
        let option = quote!(::core::option::Option);
        refuse(*span, quote!((if #condition { #option::Some(#core::Flaw::#flaw.message()) } else { #option::None })))
    });
    let (countdown_rows, choice_checks) = expand_countdowns(chart, core);
    let (countdown_count, qualified_states) =
        (countdown_rows.len(), expand_qualified_states(chart, core));

    quote! {
        const __HFSM_NODES: [#core::private::Node; #node_count] = [#(#nodes),*];
        const __HFSM_EDGES: &[#core::Edge; #edge_count] = &[#(#rows),*];
        const __HFSM_PATHS: ::core::primitive::usize = #core::private::compute_depths(&mut { __HFSM_NODES });
        const __HFSM_TARGETS: &[#core::StateId] = &[#(#core::StateId::new(#targets)),*];
        #[allow(long_running_const_eval)]
        const __HFSM_TABLES: &#core::private::Tables<#node_count, #edge_count, __HFSM_PATHS, #countdown_count> =
            &#core::private::Tables::new(__HFSM_NODES, *__HFSM_EDGES, __HFSM_TARGETS, [#(#countdown_rows),*], __HFSM_RULE, [#(#capacities),*]);
        const __HFSM_NAMES: &[#core::Name] = &[#(#core::Name::full(#names, #ids)),*];
        const __HFSM_BY_NAME: &[#core::StateId] = &[#(#core::StateId::new(#by_name)),*];
        const __HFSM_FORMER_NAMES: &[(#core::Name, #core::StateId)] = &[#(#former_names),*];
        const __HFSM_LABELS: &[#core::Name] = &[#(#core::Name::literal(#labels, 0, 0)),*];
        const __HFSM_OUTLINE: &#core::Outline = &__HFSM_TABLES.outline(__HFSM_NAMES, __HFSM_BY_NAME, #qualified_states, __HFSM_FORMER_NAMES, __HFSM_LABELS, &[#(#overlaps),*], #limits, #key);
        const __HFSM_FLAWS: &[::core::option::Option<&::core::primitive::str>] = &__HFSM_TABLES.state_flaws();
        #(#state_checks)*
        #(#edge_checks)*
        #(#lowering_checks)*
        #choice_checks
    }
}

/// The rows of the countdowns, and the checks of the choices' cooldowns.
fn expand_countdowns(chart: &Chart, core: &TokenStream) -> (Vec<TokenStream>, TokenStream) {
    let (mut rows, mut checks, mut edge_ids) = (Vec::new(), TokenStream::new(), 0_u32..);
    for (id, state) in (0..=u16::MAX).zip(&chart.states) {
        let create_row = |kind: TokenStream, duration: &dyn ToTokens, edge: TokenStream| quote!(#core::private::Countdown::new(#core::private::CountdownKind::#kind, #duration, #core::StateId::new(#id), ::core::option::Option::#edge));
        if let Some(duration) = &state.cooldown {
            let index = rows.len();
            checks.extend(refuse(duration.span(), quote!(__HFSM_TABLES.countdown_flaw(#index))));
            rows.push(create_row(quote!(Cooldown), duration, quote!(None)));
        }
        for (edge, edge_id) in state.edges.iter().zip(&mut edge_ids) {
            let create_row = |kind, duration| create_row(kind, duration, quote!(Some(#edge_id)));
            rows.extend(edge.held_for.as_ref().map(|duration| create_row(quote!(Hold), duration)));
            rows.extend(
                edge.cooldown.as_ref().map(|duration| create_row(quote!(Cooldown), duration)),
            );
            let zero = quote!(#core::private::Duration::ZERO);
            rows.extend(edge.is_latch.then(|| create_row(quote!(Latch), &zero)));
        }
    }
    (rows, checks)
}

fn expand_qualified_states(chart: &Chart, core: &TokenStream) -> TokenStream {
    if chart.states.iter().all(|state| state.is_variant) {
        return quote!(::core::option::Option::None);
    }
    let mut states = Vec::from_iter(
        chart.states.iter().zip(0..=u16::MAX).filter(|(state, _)| state.is_qualified),
    );
    states.sort_by_key(|(state, _)| (state.scope, &state.full_name));
    let rows = states.iter().map(|(state, id)| {
        let scope = state.scope as u16;
        quote!((#core::StateId::new(#scope), #core::StateId::new(#id)))
    });
    quote!(::core::option::Option::Some(&[#(#rows),*]))
}

fn row(core: &TokenStream, source: u16, edge: &Edge, (start, end): (u32, u32)) -> TokenStream {
    let trigger = match &edge.trigger {
        Trigger::When => quote!(When),
        Trigger::After(delay) => quote!(After(#delay)),
        Trigger::AfterTicks(ticks) => quote!(AfterTicks(#ticks)),
        Trigger::AfterComputed(_) => quote!(AfterComputed),
        Trigger::Every(period) => quote!(Every(#period)),
        Trigger::Event(_) => quote!(Event),
        Trigger::Done(state) => {
            let state = state.as_ref().map_or(source, |state| state.id);
            quote!(Done(#core::StateId::new(#state)))
        }
        Trigger::Always => quote!(Always),
        Trigger::Default => quote!(Default),
        Trigger::Hook => quote!(Hook),
    };
    let effect = match edge.effect {
        Effect::Switch => quote!(Switch),
        Effect::Push => quote!(Push),
        Effect::Pop => quote!(Pop),
        Effect::Revert => quote!(Revert),
    };
    let flags =
        [edge.forced, edge.reenters, edge.is_guarded(), edge.defers || !edge.actions.is_empty()];
    let deferral = edge.defers.then(|| quote!(.with_deferral(true)));
    let step = edge.is_step.then(|| quote!(.with_step(true)));
    quote! {
        #core::Edge::new(#core::StateId::new(#source), #core::Trigger::#trigger, #core::Effect::#effect, (#start, #end), [#(#flags),*]) #deferral #step
    }
}

/// Fails the compilation, under `span`, if the constant `flaw` holds a message.
fn refuse(span: Span, flaw: TokenStream) -> TokenStream {
    quote_spanned! {span=>
        const _: () = if let ::core::option::Option::Some(flaw) = #flaw { ::core::panic!("{}", flaw) };
    }
}

fn expand_hook_set(scope: &Scope, state: &State) -> TokenStream {
    let core = &scope.core;
    let behaves = state.behavior.is_some();
    let executes = behaves || !state.phases.is_empty();
    let [checks, vetoes, chooses] =
        [&state.check, &state.can_exit, &state.choose].map(|hook| behaves || hook.is_some());
    let chooses = chooses || !state.child_weights.is_empty();
    let phases = state.phases.iter().flat_map(|(phases, _)| phases).map(
        |phase| quote_spanned!(phase.span()=> { const __HFSM_PHASE: __HfsmLife = #phase; __HFSM_PHASE }),
    );
    let has_data = match &state.behavior {
        // A constant cannot use the chart's parameters.
        Some(behavior) if scope.mentions_parameter(behavior.to_token_stream()) => quote!(true),
        Some(behavior) => quote!(::core::mem::size_of::<#behavior>() > 0),
        None => state.data.is_some().to_token_stream(),
    };
    quote!(#core::private::HookSet {
        executes: #executes,
        updates: #behaves #(|| #phases as ::core::primitive::isize
            == <__HfsmLife as #core::Lifecycle>::UPDATE as ::core::primitive::isize)*,
        checks: #checks,
        vetoes: #vetoes,
        chooses: #chooses,
        data: #has_data,
    })
}
