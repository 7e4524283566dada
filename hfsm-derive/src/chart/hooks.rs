//! Emits each state's hooks as a type, and one more type that forwards to them by id.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Ident};

use super::ast::{Chart, Edge, State, Trigger, Weight};
use super::data::{DataTree, expand_initial_value};
use super::pattern;
use super::scope::Scope;

/// As in the core: in a chart of up to this many states, each transition is compiled with its edge as a constant.
const MAX_STATES_FOR_INLINING: usize = 32;

pub fn get_state_type(id: u16) -> Ident {
    format_ident!("__HfsmState{id}")
}

/// The methods of the core's trait `Hooks`.
#[derive(Clone, Copy)]
enum Method {
    Execute,
    BuildData,
    RunAction,
    FindPassingEdge,
    MatchesEvent,
    Check,
    CanExit,
    Choose,
    ComputeDelay,
    ResetData,
    SaveData,
    LoadData,
}

const METHODS: [Method; 12] = {
    use Method::*;
    [
        Execute,
        BuildData,
        RunAction,
        FindPassingEdge,
        MatchesEvent,
        Check,
        CanExit,
        Choose,
        ComputeDelay,
        ResetData,
        SaveData,
        LoadData,
    ]
};

struct Signature {
    name: Ident,
    /// After `state`, each with its type.
    parameters: Vec<(Ident, TokenStream)>,
    output: TokenStream,
    /// The result for a state that lacks the hook.
    default: TokenStream,
}

/// A variable that a user's closure or pattern cannot see or shadow.
fn create_variable(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

pub fn expand_hooks(chart: &Chart, scope: &Scope, data: &DataTree<'_>) -> TokenStream {
    let (Scope { core, chart: chart_type, .. }, generics) = (scope, scope.impl_generics());
    let (emitter, state_variable) = (Emitter { scope, data }, create_variable("state"));
    let signatures = METHODS.map(|method| emitter.get_signature(method));
    let mut arms = METHODS.map(|_| TokenStream::new());
    let (mut output, mut first_edge) = (TokenStream::new(), 0);

    for (id, state) in (0..=u16::MAX).zip(&chart.states) {
        let (state_type, index, mut methods) =
            (get_state_type(id), usize::from(id), TokenStream::new());
        for ((method, signature), arms) in METHODS.into_iter().zip(&signatures).zip(&mut arms) {
            let Some(body) = emitter.expand_body(method, id, state, first_edge) else { continue };
            methods.extend(emitter.expand_method(method, signature, body, true));
            let (name, arguments) =
                (&signature.name, signature.parameters.iter().map(|(name, _)| name));
            arms.extend(quote!(#index => <#state_type as #core::private::Hooks<#chart_type>>::#name(#state_variable, #(#arguments),*),));
        }
        first_edge += state.edges.len() as u32;
        output.extend(quote! {
            struct #state_type;

            #[automatically_derived]
            #[allow(unused_variables, irrefutable_let_patterns, unused_comparisons, clippy::absurd_extreme_comparisons)]
            // A misspelt constant in an event's pattern would otherwise be a binding that takes any event.
            #[deny(non_snake_case)]
            impl #generics #core::private::Hooks<#chart_type> for #state_type {
                const ID: ::core::option::Option<#core::StateId> = ::core::option::Option::Some(#core::StateId::new(#id));
                #methods
            }
        });
    }

    let forwarders =
        METHODS.into_iter().zip(&signatures).zip(arms).filter(|(_, arms)| !arms.is_empty());
    let forwarders = forwarders.map(|((method, signature), arms)| {
        let default = &signature.default;
        emitter.expand_method(
            method,
            signature,
            quote!(match #state_variable.index() { #arms _ => #default }),
            matches!(method, Method::RunAction) && chart.states.len() <= MAX_STATES_FOR_INLINING,
        )
    });
    quote! {
        #output

        #[allow(unreachable_pub, unnameable_types, missing_debug_implementations, missing_copy_implementations)]
        pub struct __HfsmAnyState;

        #[automatically_derived]
        impl #generics #core::private::Hooks<#chart_type> for __HfsmAnyState {
            const ID: ::core::option::Option<#core::StateId> = ::core::option::Option::None;
            #(#forwarders)*
        }
    }
}

struct Emitter<'a> {
    scope: &'a Scope,
    data: &'a DataTree<'a>,
}

impl Emitter<'_> {
    fn get_signature(&self, method: Method) -> Signature {
        let Scope { core, chart, .. } = self.scope;
        let (data, context) = (self.data.get_types().0, quote!(#core::ContextOf<'_, #chart>));
        let step = quote!(#core::Step<'_, #core::EventOf<#chart>>);
        let (index, option) = (quote!(::core::primitive::u32), quote!(::core::option::Option));
        let (data_ref, data_mut) = (("data", quote!(&#data)), ("data", quote!(&mut #data)));
        let (cx_ref, cx_mut) = (("cx", quote!(&#context)), ("cx", quote!(&mut #context)));
        let (step_ref, step_mut) = (("step", quote!(&#step)), ("step", quote!(&mut #step)));
        let (unit, duration) = ((quote!(()), quote!({})), quote!(#core::private::Duration));
        let optional = |value: TokenStream| (quote!(#option<#value>), quote!(#option::None));

        let (name, parameters, (output, default)) = match method {
            Method::Execute => {
                ("execute", vec![("phase", quote!(__HfsmLife)), data_mut, cx_mut, step_mut], unit)
            }
            Method::BuildData => ("build_data", vec![data_mut, cx_mut, step_mut], unit),
            Method::RunAction => {
                ("run_action", vec![("edge", index), data_mut, cx_mut, step_mut], unit)
            }
            Method::FindPassingEdge => (
                "find_passing_edge",
                vec![("first", index.clone()), ("end", index.clone()), cx_ref, step_ref],
                optional(index),
            ),
            Method::MatchesEvent => (
                "matches_event",
                vec![("edge", index), step_ref],
                (quote!(::core::primitive::bool), quote!(false)),
            ),
            Method::Check => {
                ("check", vec![data_ref, cx_ref, step_ref], optional(quote!(#core::Name)))
            }
            Method::CanExit => (
                "can_exit",
                vec![data_ref, cx_ref, step_ref],
                (quote!(::core::primitive::bool), quote!(true)),
            ),
            Method::Choose => {
                ("choose", vec![data_ref, cx_mut, step_ref], optional(quote!(#core::Name)))
            }
            Method::ComputeDelay => (
                "compute_delay",
                vec![("edge", index), cx_mut, step_ref],
                (duration.clone(), quote!(#duration::ZERO)),
            ),
            Method::ResetData => ("reset_data", vec![data_mut], unit),
            Method::SaveData => {
                ("save_data", vec![data_ref], optional(quote!(#core::private::Encoded)))
            }
            Method::LoadData => (
                "load_data",
                vec![data_mut, ("bytes", quote!(&[::core::primitive::u8]))],
                optional(quote!(#core::private::Decoded)),
            ),
        };
        let parameters =
            parameters.into_iter().map(|(name, kind)| (create_variable(name), kind)).collect();
        Signature { name: format_ident!("{name}"), parameters, output, default }
    }

    fn expand_method(
        &self,
        method: Method,
        signature: &Signature,
        body: TokenStream,
        has_constant_state: bool,
    ) -> TokenStream {
        let (Signature { name, parameters, output, .. }, core) = (signature, &self.scope.core);
        let (state, parameters) =
            (create_variable("state"), parameters.iter().map(|(name, kind)| quote!(#name: #kind)));
        // These select one hook by a phase or an edge, which is a constant at most calls. A call that is not
        // inlined needs the whole `Step` in memory. Whether to inline the hook itself is left to the compiler.
        let inline = match method {
            Method::Execute | Method::RunAction | Method::FindPassingEdge if has_constant_state => {
                quote!(#[cfg_attr(not(debug_assertions), inline(always))])
            }
            _ => quote!(#[inline]),
        };
        let item =
            quote!(#inline fn #name(#state: #core::StateId, #(#parameters),*) -> #output { #body });
        if matches!(method, Method::SaveData | Method::LoadData) {
            quote!(#core::__if_saving! { #item })
        } else {
            item
        }
    }

    /// `None` if `state` has no code for `method`. The ids of its edges begin at `first_edge`.
    fn expand_body(
        &self,
        method: Method,
        id: u16,
        state: &State,
        first_edge: u32,
    ) -> Option<TokenStream> {
        let (core, context) = (&self.scope.core, &self.scope.context);
        let [phase, data, cx, step, bytes] =
            ["phase", "data", "cx", "step", "bytes"].map(create_variable);
        let (own, others) = self.data.split(&data, id);
        let behavior = state.behavior.as_ref().map(|behavior| quote_spanned!(behavior.span()=> <#behavior as #core::Behavior<__HfsmLife, #context>>));
        let saved = state.get_data_type().filter(|_| state.save.is_some());
        let ask = |hook: &Option<Expr>, helper: &str, name: TokenStream| {
            let calls = [
                hook.as_ref().map(|hook| self.expand_call(helper, hook, quote!(#step))),
                self.expand_weights(state).filter(|_| helper == "choose"),
                behavior.as_ref().map(|behavior| quote!(#behavior::#name(&#own, #cx, #step))),
            ];
            calls.into_iter().flatten().reduce(|first, next| match helper {
                "test" => quote!(#first && #next),
                _ => quote!(#first.or_else(|| #next)),
            })
        };
        match method {
            Method::Execute => (behavior.is_some() || !state.phases.is_empty()).then(|| {
                let closures = state.phases.iter().map(|(phases, hook)| {
                    let call = self.expand_call("act", hook, quote!(&mut #step.with_data(#data)));
                    quote!(if (#(#phase == #phases)||*) && !#call && #core::private::stops_on_error(#phase) { return; })
                });
                let behavior = behavior.iter();
                quote!(#(#closures)* #(#behavior::execute(&mut #own, #phase, #cx, &mut #step.with_data(&mut #others));)*)
            }),
            Method::Check => ask(&state.check, "check", quote!(check)),
            Method::CanExit => ask(&state.can_exit, "test", quote!(can_exit)),
            Method::Choose => ask(&state.choose, "choose", quote!(choose)),
            Method::BuildData => state.data.as_ref().map(|(data_type, hook)| {
                let value = create_variable("value");
                quote! {
                    let #value = #core::private::build::<#context, #data_type>(#hook, #cx, &mut #step.with_data(#data));
                    #own.value = #value;
                }
            }),
            Method::SaveData if state.data.is_some() => saved.map(|_| quote!(::core::option::Option::Some(#own.encode()))),
            Method::LoadData if state.data.is_some() => saved.map(|_| quote!(::core::option::Option::Some(#own.decode(#bytes)))),
            Method::ResetData => state.get_data_type().map(|behavior| {
                let value = expand_initial_value(core, behavior, state);
                quote!(#own = #value;)
            }),
            Method::SaveData => saved.map(|behavior| quote!(::core::option::Option::Some(#core::private::encode::<#behavior>(&#own)))),
            Method::LoadData => saved.map(|behavior| quote!(::core::option::Option::Some(#core::private::load_behavior::<__HfsmLife, #context, #behavior>(&mut #own, #bytes)))),
            Method::FindPassingEdge => self.expand_guards((first_edge..).zip(&state.edges)),
            Method::MatchesEvent => expand_edge_match(first_edge, state, quote!(false), |edge| {
                let is_guarded_event = matches!(edge.trigger, Trigger::Event(_)) && edge.is_guarded();
                is_guarded_event.then(|| bind_event(edge, quote!(true), quote!(false)))
            }),
            Method::RunAction => expand_edge_match(first_edge, state, quote!({}), |edge| self.expand_actions(edge)),
            Method::ComputeDelay => expand_edge_match(first_edge, state, quote!(#core::private::Duration::ZERO), |edge| {
                let Trigger::AfterComputed(hook) = &edge.trigger else { return None };
                Some(self.expand_call("delay", hook, quote!(#step)))
            }),
        }
    }

    /// The choice among the children of `state`, if they have weights.
    fn expand_weights(&self, state: &State) -> Option<TokenStream> {
        let step = create_variable("step");
        let weights = state.child_weights.iter().map(|weight| match weight {
            None => quote!(0.0),
            Some(Weight::Fixed(weight)) => quote!(#weight),
            Some(Weight::Computed(hook)) => self.expand_call("number", hook, quote!(#step)),
        });
        let random = match &state.random {
            Some(hook) => {
                let call = self.expand_call("number", hook, quote!(#step));
                quote!(::core::option::Option::Some(#call))
            }
            None => quote!(::core::option::Option::None),
        };
        (!state.child_weights.is_empty())
            .then(|| quote!(#step.choose_by_weight(&mut [#(#weights),*], #random)))
    }

    /// One `if` for each edge, so that no loop and no table remain once the range is a constant.
    fn expand_guards<'e>(
        &self,
        edges: impl Iterator<Item = (u32, &'e Edge)>,
    ) -> Option<TokenStream> {
        let [first, end, step] = ["first", "end", "step"].map(create_variable);
        let edges =
            edges.filter(|(_, edge)| !matches!(edge.trigger, Trigger::Default | Trigger::Hook));
        let tests = Vec::from_iter(edges.map(|(id, edge)| {
            let guards = edge.guards.iter().map(|guard| self.expand_call("test", guard, quote!(#step)));
            let test = bind_event(edge, quote!(true #(&& #guards)*), quote!(false));
            quote!(if #first <= #id && #id < #end && (#test) { return ::core::option::Option::Some(#id); })
        }));
        (!tests.is_empty()).then(|| quote!(#(#tests)* ::core::option::Option::None))
    }

    fn expand_actions(&self, edge: &Edge) -> Option<TokenStream> {
        let [data, step] = ["data", "step"].map(create_variable);
        let calls = edge
            .actions
            .iter()
            .map(|action| self.expand_call("act", action, quote!(&mut #step.with_data(#data))));
        let (actions, missing) =
            (quote!(#(if !#calls { return; })*), quote!(#step.report_unavailable_event();));
        let actions = match &edge.trigger {
            Trigger::Event(pattern) if edge.takes => {
                let pattern = pattern::for_owned_event(pattern);
                quote!(if let ::core::option::Option::Some(#pattern) = #step.take_event() { #actions } else { #missing })
            }
            // Without bindings the event stays unborrowed, so that an action can take it.
            Trigger::Event(pattern)
                if pattern::has_bindings(pattern) && !edge.actions.is_empty() =>
            {
                bind_event(edge, actions, missing)
            }
            _ => actions,
        };
        let deferral = edge.defers.then(|| match &edge.timeout {
            Some(timeout) => quote!(#step.defer(::core::option::Option::Some(#timeout));),
            None => quote!(#step.defer(::core::option::Option::None);),
        });
        (edge.defers || !edge.actions.is_empty()).then(|| quote!(#actions #deferral))
    }

    /// Calls the user's `hook` through the function `helper` of the core, which knows its signature.
    fn expand_call(&self, helper: &str, hook: &Expr, step: TokenStream) -> TokenStream {
        let (Scope { core, context, .. }, cx) = (self.scope, create_variable("cx"));
        let inferred = matches!(helper, "act" | "check" | "choose").then(|| quote!(, _));
        let helper = Ident::new(helper, hook.span());
        // For a bare function with the wrong `Step`, the compiler would suggest a closure that cannot work.
        let hook = match hook {
            Expr::Path(_) => quote_spanned!(hook.span()=> ::core::convert::identity(#hook)),
            _ => quote!(#hook),
        };
        quote!(#core::private::#helper::<#context #inferred>(#hook, #cx, #step))
    }
}

/// `body`, inside the bindings of the edge's event pattern if it has one.
fn bind_event(edge: &Edge, body: TokenStream, otherwise: TokenStream) -> TokenStream {
    let Trigger::Event(pattern) = &edge.trigger else { return body };
    let (pattern, step) = (pattern::for_borrowed_event(pattern), create_variable("step"));
    quote!(if let ::core::option::Option::Some(#pattern) = #step.event() { #body } else { #otherwise })
}

fn expand_edge_match(
    first_edge: u32,
    state: &State,
    default: TokenStream,
    expand_arm: impl Fn(&Edge) -> Option<TokenStream>,
) -> Option<TokenStream> {
    let arms = (first_edge..)
        .zip(&state.edges)
        .filter_map(|(id, edge)| expand_arm(edge).map(|body| quote!(#id => { #body })));
    let (arms, edge) = (TokenStream::from_iter(arms), create_variable("edge"));
    (!arms.is_empty()).then(|| quote!(match #edge { #arms _ => #default }))
}
