//! Emits the chart for hfsm twice: as the derived enum `Id`, and as the function `build_chart`.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use crate::chart::{Chart, Edge, Target};
use crate::emit_hooks::{
    Phase, format_condition, format_event, format_hook, format_hooks, format_state,
};
use crate::scenario::Style;
use crate::tree::StateId;

/// The syntax to emit. A setting of the derive has the name of the builder's method.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Derived,
    Built,
}

pub fn emit_charts(chart: &Chart) -> TokenStream {
    let variants = list_states(chart, Form::Derived)
        .into_iter()
        .map(|(name, settings)| quote! { #[state(#(#settings),*)] #name });
    let additions = list_states(chart, Form::Built).into_iter().map(|(name, settings)| {
        let name = name.to_string();
        quote! { states.add(#name) #(.#settings)*; }
    });
    let behaviors = (chart.style == Style::Behavior).then(|| {
        TokenStream::from_iter(chart.tree.get_states().map(|state| emit_behavior(chart, state)))
    });
    quote! {
        use hfsm_core::{Behavior, Chart, Kind, Life, Name, Statechart, States, Step, To};

        #behaviors

        #[derive(Chart, Clone, Copy, PartialEq, Eq, Debug)]
        #[chart(context = AgentContext, rule = Statechart)]
        enum Id { #(#variants),* }

        fn build_chart() -> BuiltChart {
            let mut states = States::<Life, AgentContext>::new();
            #(#additions)*
            states.chart(Statechart).expect("the generated chart is valid")
        }
    }
}

/// Returns the name and the settings of every state, including the parallel and history states.
fn list_states(chart: &Chart, form: Form) -> Vec<(Ident, Vec<TokenStream>)> {
    let mut states = Vec::new();
    let parallel_state = chart.tree.is_parallel().then(|| format_ident!("Regions"));
    if let Some(name) = &parallel_state {
        states.push((name.clone(), vec![form.emit_kind(quote!(Parallel))]));
    }
    for state in chart.tree.get_states() {
        let parent = chart.tree.get_parent(state).map(format_state).or(parallel_state.clone());
        let mut settings = Vec::from_iter(parent.map(|parent| form.emit_parent(&parent)));
        settings.extend(list_hooks_and_edges(chart, state, form));
        states.push((format_state(state), settings));
    }
    for parent in chart.get_history_parents() {
        let kind = if chart.has_deep_history(parent) {
            quote!(DeepHistory)
        } else {
            quote!(ShallowHistory)
        };
        let settings = vec![form.emit_parent(&format_state(parent)), form.emit_kind(kind)];
        states.push((format_history(parent), settings));
    }
    states
}

fn format_history(parent: StateId) -> Ident {
    format_ident!("H{parent}")
}

fn format_behavior(state: StateId) -> Ident {
    format_ident!("Behavior{state}")
}

fn list_hooks_and_edges(chart: &Chart, state: StateId, form: Form) -> Vec<TokenStream> {
    if chart.style == Style::Behavior {
        let behavior = format_behavior(state);
        return vec![
            form.select(quote!(behavior = #behavior), quote!(behavior(#behavior::default()))),
        ];
    }
    let [enter, update, exit] = format_hooks(state);
    let mut settings = vec![
        quote!(on(Life::Enter, |agent, _| #enter(agent))),
        quote!(on(Life::Exit, |agent, _| #exit(agent))),
    ];
    let has_edges = chart.get_edges(state).next().is_some();

    match chart.style {
        Style::Events => {}
        Style::Switch if has_edges => {
            let conditions = chart.get_edges(state).map(format_condition);
            let targets = chart
                .get_edges(state)
                .map(|edge| form.emit_value(&format_state(get_plain_target(edge))));
            settings.push(quote!(on(Life::Update, |agent, step| {
                #update(agent);
                #(if #conditions(agent) { step.switch(#targets) })else*
            })));
        }
        _ => settings.push(quote!(on(Life::Update, |agent, _| #update(agent)))),
    }
    match chart.style {
        Style::Check if has_edges => {
            let body =
                emit_next_state(chart, state, |target| form.emit_value(&format_state(target)));
            settings.push(
                form.select(quote!(check = |agent, _| #body), quote!(check(|agent, _| #body))),
            );
        }
        Style::Check | Style::Switch => {}
        _ => settings.extend(chart.get_edges(state).map(|edge| emit_edge(chart.style, edge, form))),
    }
    settings
}

/// Returns the target of an edge that a hook implements, which is always a plain state.
fn get_plain_target(edge: &Edge) -> StateId {
    let Target::State(target) = edge.target else {
        unreachable!("a hook of state {} has a target other than `Target::State`", edge.source)
    };
    target
}

/// Emits the body of a `check` hook: an `Option` of the first enabled edge's target.
fn emit_next_state(
    chart: &Chart,
    state: StateId,
    emit_target: impl Fn(StateId) -> TokenStream,
) -> TokenStream {
    let conditions = chart.get_edges(state).map(format_condition);
    let targets = chart.get_edges(state).map(get_plain_target).map(emit_target);
    quote! { #(if #conditions(agent) { Some(#targets) } else)* { None } }
}

fn emit_edge(style: Style, edge: &Edge, form: Form) -> TokenStream {
    let target = form.emit_target(edge.target);
    let condition = format_condition(edge).map(|name| quote!(|agent, _| #name(agent)));
    match style {
        Style::Events => {
            let event = format_event(edge);
            let guard = condition.into_iter();
            let update = format_hook(Phase::Update, edge.source);
            let action = (edge.target == Target::Stay)
                .then(|| quote!(|agent, _| #update(agent)))
                .into_iter();
            match form {
                Form::Derived => {
                    quote!(on_event(Event::#event, #target #(, guard = #guard)* #(, action = #action)*))
                }
                Form::Built => {
                    quote!(on_event(Event::#event, #target) #(.guard(#guard))* #(.action(#action))*)
                }
            }
        }
        Style::Timer => {
            let index = edge.countdown.map(|countdown| countdown.index);
            quote!(after_with(|agent, _| agent.get_delay::<#index>(), #target))
        }
        _ => quote!(when(#condition, #target)),
    }
}

/// Emits the behavior of `state`, which serves both forms.
fn emit_behavior(chart: &Chart, state: StateId) -> TokenStream {
    let behavior = format_behavior(state);
    let [enter, update, exit] = format_hooks(state);
    let check = chart.get_edges(state).next().map(|_| {
        let body = emit_next_state(chart, state, |target| {
            let variant = format_state(target);
            quote!(Id::#variant.into())
        });
        quote! {
            #[inline]
            fn check(&self, agent: &Agent, _: &Step<Event>) -> Option<Name> { #body }
        }
    });
    quote! {
        #[derive(Clone, Default)]
        struct #behavior(Visit);

        impl Behavior<Life, AgentContext> for #behavior {
            #[inline]
            fn execute(&mut self, phase: Life, agent: &mut Agent, _: &mut Step<Event>) {
                match phase {
                    Life::Enter => #enter(agent),
                    Life::Update => { self.0.count_update(); #update(agent) }
                    Life::Exit => { agent.record_visit(self.0); #exit(agent) }
                }
            }

            #check
        }
    }
}

impl Form {
    fn select(self, derived: TokenStream, built: TokenStream) -> TokenStream {
        if self == Self::Derived { derived } else { built }
    }

    /// Emits a state's name as an argument of a setting.
    fn emit_name(self, name: &Ident) -> TokenStream {
        let text = name.to_string();
        self.select(quote!(#name), quote!(#text))
    }

    /// Emits a state's name as an expression inside a hook.
    fn emit_value(self, name: &Ident) -> TokenStream {
        self.select(quote!(Id::#name), self.emit_name(name))
    }

    fn emit_parent(self, parent: &Ident) -> TokenStream {
        let name = self.emit_name(parent);
        self.select(quote!(parent = #name), quote!(parent(#name)))
    }

    fn emit_kind(self, kind: TokenStream) -> TokenStream {
        self.select(quote!(kind = #kind), quote!(kind(Kind::#kind)))
    }

    fn emit_target(self, target: Target) -> TokenStream {
        match target {
            Target::State(state) => self.emit_name(&format_state(state)),
            Target::History(parent) => self.emit_name(&format_history(parent)),
            Target::Push(state) => {
                let name = self.emit_name(&format_state(state));
                self.select(quote!(push(#name)), quote!(To::push(#name)))
            }
            Target::Pop => self.select(quote!(pop), quote!(To::POP)),
            Target::Stay => self.select(quote!(stay), quote!(To::STAY)),
        }
    }
}
