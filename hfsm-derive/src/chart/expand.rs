//! Emits the trait impls of a resolved chart.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::ast::Chart;
use super::data::{DataTree, join_balanced};
use super::hooks::{expand_hooks, get_state_type};
use super::scope::Scope;
use super::tables::expand_tables;
use crate::named;

pub fn chart(chart: &mut Chart, refused_arms: &TokenStream) -> TokenStream {
    let scope = &Scope::new(chart);
    let data_aliases = check_data_types(chart, &scope.core);
    let chart = &*chart;
    let (Scope { core, chart: chart_type, context, key, .. }, generics) =
        (scope, scope.impl_generics());
    let Chart { name, visibility, .. } = chart;
    let states = chart.states.iter().zip(0..=u16::MAX).skip(1);
    let variants = Vec::from_iter(
        states.filter(|(state, _)| state.is_variant).map(|(state, id)| (&state.name, id)),
    );
    let (name_methods, capacity_indices) = (expand_name_methods(chart, core), 0..8_usize);

    let data = DataTree::new(chart, scope);
    let ((data_type, data_cell), data_declaration, data_value) =
        (data.get_types(), data.expand_type(), data.expand_value());
    let names = named::expand(core, name, &variants, *key, refused_arms);
    let (generic_chart, settings) =
        (expand_generic_chart(chart, scope), expand_settings(chart, core));
    let (tables, hooks) = (expand_tables(chart, scope), expand_hooks(chart, scope, &data));
    let event_codec = chart.save_events.as_ref().map(|key| { let codec = quote_spanned!(key.span()=> #core::private::EventCodec::NEW); quote! {
        #core::__if_saving! {
            fn get_event_codec() -> ::core::option::Option<#core::private::EventCodec<#core::EventOf<Self>>> {
                ::core::option::Option::Some(#codec)
            }
        }
    }});
    let leaf_arms = expand_leaf_arms(chart, core);
    let phase_hook_arms = expand_phase_hook_arms(chart, core);

    quote! {
        #names
        #generic_chart

        impl #name {
            /// The chart that this enum declares.
            #[must_use]
            #[allow(dead_code)]
            #visibility const fn chart #generics () -> #core::Derived<#chart_type> {
                #core::Derived::NEW
            }
        }

        const _: () = {
            #[allow(unused_imports)]
            use #core::private::NotClone as _;

            #settings
            #data_aliases
            #tables
            #data_declaration
            #hooks

            #[automatically_derived]
            impl #generics #core::Chart for #chart_type {
                type Life = __HfsmLife;
                type Context = #context;
                type Name = #name;
                type Definition = #core::Derived<Self>;
                type Program = #core::Derived<Self>;

                #name_methods
            }

            type __HfsmWords = [#core::private::Word; __HFSM_TABLES.word_count()];
            type __HfsmCapacity = #core::private::CapacityFor<#({ __HFSM_TABLES.capacities[#capacity_indices] }),*>;

            #[automatically_derived]
            impl #generics #core::private::Declaration for #chart_type {
                type Words = __HfsmWords;
                type Data = #data_type;
                type DataCell = #data_cell;
                type Capacity = __HfsmCapacity;
                type AnyState = __HfsmAnyState;
                const OUTLINE: &'static #core::Outline = __HFSM_OUTLINE;
                const RULE: &'static #core::private::RuleFacts<__HfsmLife> = __HFSM_RULE;

                #[inline(always)]
                fn get_clone_event() -> #core::private::CloneEvent<#core::EventOf<Self>> {
                    <#core::private::CloneProbe<#core::EventOf<Self>>>::NEW.get_clone()
                }

                #event_codec

                fn create_data() -> #data_type {
                    #data_value
                }

                #[inline]
                fn advance(phase: __HfsmLife, tick_count: ::core::primitive::u32) -> __HfsmLife {
                    #core::LifeRule::advance(__hfsm_rule(), phase, tick_count)
                }

                #[inline]
                fn has_phase_hook(state: #core::StateId, phase: __HfsmLife) -> ::core::primitive::bool {
                    let phases: &[__HfsmLife] = match state.index() {
                        #phase_hook_arms
                        _ => &[],
                    };
                    phases.contains(&phase)
                }

                #[inline(always)]
                fn dispatch_leaf<__HfsmVisitor: #core::private::LeafVisitor<#core::Derived<Self>>>(
                    leaf: #core::StateId,
                    visitor: __HfsmVisitor,
                ) -> __HfsmVisitor::Output {
                    match leaf.index() {
                        #leaf_arms
                        _ => ::core::unreachable!("a path ends in a leaf"),
                    }
                }
            }
        };
    }
}

/// A state that is not a variant has the name of the variant around it.
fn expand_name_methods(chart: &Chart, core: &TokenStream) -> TokenStream {
    let (name, states) = (&chart.name, &chart.states);
    let arms = (1..states.len()).map(|id| {
        let mut variant = &states[id];
        while !variant.is_variant {
            variant = &states[variant.scope];
        }
        let variant = &variant.name;
        quote!(#id => #name::#variant,)
    });
    let unnamed_ids = (1..states.len()).filter(|&id| !states[id].is_variant);
    quote! {
        #[inline]
        fn name_at(_: &#core::Outline, state: #core::StateId) -> #name {
            match state.index() {
                #(#arms)*
                _ => ::core::unreachable!("the root has no name"),
            }
        }

        #[inline]
        fn has_name(state: #core::StateId) -> ::core::primitive::bool {
            match state.index() {
                #(#unnamed_ids => false,)*
                _ => true,
            }
        }
    }
}

fn expand_generic_chart(chart: &Chart, scope: &Scope) -> Option<TokenStream> {
    let (name, visibility) = (&chart.generic.as_ref()?.name, &chart.visibility);
    let (generics, marker) = (&scope.generics, scope.marker_type());
    let documentation = format!("The chart whose states are [`{}`].", chart.name);
    Some(quote! {
        #[doc = #documentation]
        #[allow(missing_debug_implementations, missing_copy_implementations)]
        #visibility struct #name #generics (#marker);
    })
}

/// Gives the lifecycle, the context and the rule the names by which all other output knows them. Each
/// is checked here alone, so that a wrong one is one error and not one for each use.
fn expand_settings(chart: &Chart, core: &TokenStream) -> TokenStream {
    let check = |helper: TokenStream, setting: TokenStream| {
        expand_checked_type(&setting, &quote!(#core::private::#helper::<#setting>()))
    };
    let life = check(quote!(is_lifecycle), get_setting(&chart.life, quote!(#core::Life)));
    let context = check(quote!(is_context), get_setting(&chart.context, quote!(#core::Own<()>)));
    // An array length cannot depend on parameters, so a generic chart uses its context as written.
    let context_alias = chart.generic.is_none().then(|| quote!(type __HfsmContext = #context;));
    let rule = get_setting(&chart.rule, quote!(#core::Statechart));
    let checked_rule = quote_spanned!(rule.span()=> is_rule::<__HfsmLife, _>(const { &#rule }));
    quote! {
        type __HfsmLife = #life;
        #context_alias

        #[inline(always)]
        const fn __hfsm_rule() -> &'static impl #core::LifeRule<__HfsmLife> {
            #core::private::#checked_rule
        }
        const __HFSM_RULE: &#core::private::RuleFacts<__HfsmLife> = &#core::private::RuleFacts::of(__hfsm_rule());
    }
}

/// `checked` itself, if the constant `check` compiles. Otherwise the array has no length and its item no
/// type, and the compiler keeps quiet about all that depends on it.
fn expand_checked_type(checked: &dyn ToTokens, check: &TokenStream) -> TokenStream {
    quote!(<[#checked; #check] as ::core::iter::IntoIterator>::Item)
}

/// Replaces the type of each state's data with an alias that checks its bounds once, and returns the aliases.
fn check_data_types(chart: &mut Chart, core: &TokenStream) -> TokenStream {
    let mut aliases = TokenStream::new();
    // An array length cannot depend on parameters.
    let is_generic = chart.generic.is_some();
    for (id, state) in chart.states.iter_mut().enumerate().filter(|_| !is_generic) {
        let (data_type, mut check) = match (&mut state.behavior, &mut state.data) {
            (Some(behavior), _) => {
                let check =
                    quote!(#core::private::is_behavior::<__HfsmLife, __HfsmContext, #behavior>());
                (behavior, check)
            }
            (None, Some((data, _))) => {
                let check = quote!(#core::private::is_data::<#data>());
                (data, check)
            }
            (None, None) => continue,
        };
        if state.save.is_some() {
            check.extend(quote!(+ #core::private::is_saved::<#data_type>()));
        }
        let (alias, checked) = (
            format_ident!("__HfsmData{id}", span = data_type.span()),
            expand_checked_type(data_type, &check),
        );
        aliases.extend(quote!(type #alias = #checked;));
        *data_type = syn::parse_quote!(#alias);
    }
    aliases
}

fn get_setting(setting: &Option<impl ToTokens>, default: TokenStream) -> TokenStream {
    setting.as_ref().map_or(default, ToTokens::to_token_stream)
}

/// For each state with phase hooks, a `match` arm that lists their phases.
fn expand_phase_hook_arms(chart: &Chart, core: &TokenStream) -> TokenStream {
    TokenStream::from_iter(chart.states.iter().enumerate().filter_map(|(index, state)| {
        let phases = state.phases.iter().flat_map(|(phases, _)| phases).map(|phase| {
            quote_spanned!(phase.span()=> { const __HFSM_PHASE: __HfsmLife = #phase; __HFSM_PHASE })
        });
        match state.behavior {
            Some(_) => Some(quote!(#index => <__HfsmLife as #core::Lifecycle>::ALL,)),
            None => {
                (!state.phases.is_empty()).then(|| quote!(#index => const { &[#(#phases),*] },))
            }
        }
    }))
}

/// How many states one piece of a path's type nests, which is well within the compiler's recursion limit.
const MAX_NESTING: usize = 24;

/// For each leaf, a `match` arm that passes `visitor` the path from the root as a type.
fn expand_leaf_arms(chart: &Chart, core: &TokenStream) -> TokenStream {
    let is_leaf = |&id: &u16| {
        !chart.states[usize::from(id)].is_history()
            && chart.states.get(usize::from(id) + 1).is_none_or(|next| next.parent_id() != id)
    };
    let leaves = (1..=u16::MAX).take(chart.states.len() - 1).filter(is_leaf);
    TokenStream::from_iter(leaves.map(|leaf| {
        let get_parent = |&id: &u16| (id > 0).then(|| chart.states[usize::from(id)].parent_id());
        let mut states =
            Vec::from_iter(std::iter::successors(Some(leaf), get_parent).map(get_state_type));
        states.reverse();
        let pieces = Vec::from_iter(states.chunks(MAX_NESTING).map(|piece| {
            piece
                .iter()
                .fold(quote!(()), |parent, state| quote!(#core::private::Child<#parent, #state>))
        }));
        let (index, path) = (
            usize::from(leaf),
            join_balanced(&pieces, &|outer, inner| quote!(#core::private::Join<#outer, #inner>)),
        );
        quote!(#index => #core::private::LeafVisitor::visit(visitor, <#path>::VALUE),)
    }))
}
