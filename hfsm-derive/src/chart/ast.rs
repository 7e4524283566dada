//! A chart as its attributes declare it.

use proc_macro2::{Span, TokenStream};
use syn::{Expr, Generics, Ident, LitStr, Pat, Path, Type, Visibility};

use crate::input::text;

pub struct Chart {
    pub name: Ident,
    pub visibility: Visibility,
    pub life: Option<Type>,
    pub context: Option<Type>,
    pub rule: Option<Expr>,
    pub limits: Option<Expr>,
    pub core_path: Option<Path>,
    pub generic: Option<GenericChart>,
    /// The word `save_events`, if deferred and delayed events are saved.
    pub save_events: Option<Ident>,
    /// Of requests, events, the stack, deferred events and delayed events.
    pub capacities: [Option<Expr>; 5],
    /// The root first. Once resolved, in document order, so that an index is a state's id.
    pub states: Vec<State>,
}

/// The type that is the chart in place of the enum, whose unit variants cannot use parameters.
pub struct GenericChart {
    pub name: Ident,
    pub generics: Generics,
}

/// A sub-chart, with the arguments of one use filled in.
pub struct SubChart {
    pub core_path: Option<Path>,
    /// Each with its default.
    pub parameters: Vec<(Ident, Option<Expr>)>,
    /// The root first.
    pub states: Vec<State>,
}

pub struct State {
    /// The variant; for the root, the enum; for a step, its keyword.
    pub name: Ident,
    pub full_name: String,
    /// The index of the state that nests its sub-chart, or of its sequence; otherwise zero.
    pub scope: usize,
    /// It is a variant of the chart's own enum, or the root.
    pub is_variant: bool,
    /// Its full name begins with that of its scope.
    pub is_qualified: bool,
    /// The sub-chart that is yet to be nested here.
    pub nest: Option<Nest>,
    /// The path of the one that has been.
    pub nested_path: Option<String>,
    /// Each with its keyword.
    pub steps: Vec<(Ident, SequenceStep)>,
    pub weight: Option<Weight>,
    /// Its cooldown as a choice.
    pub cooldown: Option<Expr>,
    pub random: Option<Expr>,
    /// One for each child, if any has a weight.
    pub child_weights: Vec<Option<Weight>>,
    /// Where, under which constant condition, and which variant of the core's `Flaw`.
    pub flaws: Vec<(Span, TokenStream, Ident)>,
    pub former_names: Vec<LitStr>,
    pub parent: Option<Link>,
    pub kind: Option<Ident>,
    pub behavior: Option<Type>,
    pub init: Option<Expr>,
    /// The type of the data that the state builds on entry, and the hook that does.
    pub data: Option<(Type, Expr)>,
    /// The word `save`, if the behavior or the data is saved.
    pub save: Option<Ident>,
    /// For each `on`, its phases and its hook.
    pub phases: Vec<(Vec<Expr>, Expr)>,
    pub check: Option<Expr>,
    pub can_exit: Option<Expr>,
    pub choose: Option<Expr>,
    pub edges: Vec<Edge>,
}

pub struct Nest {
    pub path: Path,
    pub arguments: Vec<(Ident, Expr)>,
}

#[allow(clippy::large_enum_variant, reason = "a state has only a few steps")]
pub enum SequenceStep {
    Run(Expr),
    Wait(Expr),
    Repeat { count: Expr, interval: Expr, action: Expr },
    WaitUntil(Expr),
    WaitFor(Pat),
}

#[derive(Clone)]
pub enum Weight {
    Fixed(Expr),
    Computed(Expr),
}

/// A mention of a state.
#[derive(Clone)]
pub struct Link {
    /// The enum, if it is written in front.
    pub owner: Option<Ident>,
    pub name: Ident,
    /// The rest of a path such as `Chase.Walk`.
    pub inner_names: Vec<Ident>,
    /// The index of the state that nests the sub-chart in which it is written; otherwise zero.
    pub scope: usize,
    /// Lowering has made it, with its `id`.
    pub is_resolved: bool,
    /// Filled in when names are resolved.
    pub id: u16,
}

pub struct Edge {
    /// The word that declares the edge, under which its errors go.
    pub keyword: Ident,
    pub trigger: Trigger,
    pub effect: Effect,
    pub targets: Vec<Link>,
    /// The condition of a `when`, then any guards.
    pub guards: Vec<Expr>,
    pub actions: Vec<Expr>,
    pub forced: bool,
    pub reenters: bool,
    /// The pattern binds by value in the actions.
    pub takes: bool,
    pub defers: bool,
    /// How long the event stays deferred.
    pub timeout: Option<Expr>,
    pub held_for: Option<Expr>,
    pub cooldown: Option<Expr>,
    /// It takes the event of a `wait_for`.
    pub is_latch: bool,
    /// It leads to the next step of a sequence.
    pub is_step: bool,
    pub label: Option<LitStr>,
}

pub enum Trigger {
    When,
    After(Expr),
    AfterTicks(Expr),
    AfterComputed(Expr),
    Every(Expr),
    Event(Pat),
    Done(Option<Link>),
    Always,
    Default,
    Hook,
}

impl Trigger {
    /// The position of this trigger's class among a state's edges, as `hfsm-core` lays them out.
    pub fn class_index(&self) -> usize {
        match self {
            Self::When => 0,
            Self::Every(_) => 1,
            Self::After(_) | Self::AfterTicks(_) | Self::AfterComputed(_) => 2,
            Self::Event(_) => 3,
            Self::Done(_) => 4,
            Self::Always => 5,
            Self::Default => 6,
            Self::Hook => 7,
        }
    }
}

#[derive(Clone, Copy)]
pub enum Effect {
    Switch,
    Push,
    Pop,
    Revert,
}

impl Chart {
    pub fn strip(&mut self) {
        self.states.retain(|state| state.is_variant);
        self.states.iter_mut().for_each(|state| *state = State::new(state.name.clone()));
    }
}

impl State {
    pub fn new(name: Ident) -> Self {
        Self {
            full_name: text(&name),
            name,
            scope: 0,
            is_variant: true,
            is_qualified: false,
            nest: None,
            nested_path: None,
            steps: Vec::new(),
            weight: None,
            cooldown: None,
            random: None,
            child_weights: Vec::new(),
            flaws: Vec::new(),
            former_names: Vec::new(),
            parent: None,
            kind: None,
            behavior: None,
            init: None,
            data: None,
            save: None,
            phases: Vec::new(),
            check: None,
            can_exit: None,
            choose: None,
            edges: Vec::new(),
        }
    }

    pub fn get_data_type(&self) -> Option<&Type> {
        self.behavior.as_ref().or(self.data.as_ref().map(|(data, _)| data))
    }

    pub fn is_history(&self) -> bool {
        self.kind.as_ref().is_some_and(|kind| kind.to_string().ends_with("History"))
    }

    pub fn add_flaw(&mut self, span: Span, condition: TokenStream, flaw: &str) {
        self.flaws.push((span, condition, Ident::new(flaw, Span::call_site())));
    }

    pub fn parent_id(&self) -> u16 {
        self.parent.as_ref().map_or(0, |parent| parent.id)
    }

    pub fn links(&mut self) -> impl Iterator<Item = &mut Link> {
        self.parent.iter_mut().chain(self.edges.iter_mut().flat_map(|edge| {
            let awaited =
                if let Trigger::Done(state) = &mut edge.trigger { state.as_mut() } else { None };
            edge.targets.iter_mut().chain(awaited)
        }))
    }
}

impl Link {
    pub fn new(owner: Option<Ident>, name: Ident, inner_names: Vec<Ident>) -> Self {
        Self { owner, name, inner_names, scope: 0, is_resolved: false, id: 0 }
    }

    /// A link to the state at `index`, whose errors go under `name`.
    pub fn to_index(name: &Ident, index: usize) -> Self {
        Self { is_resolved: true, id: index as u16, ..Self::new(None, name.clone(), Vec::new()) }
    }
}

impl Edge {
    pub fn new(keyword: &Ident, trigger: Trigger) -> Self {
        Self {
            keyword: keyword.clone(),
            trigger,
            effect: Effect::Switch,
            targets: Vec::new(),
            guards: Vec::new(),
            actions: Vec::new(),
            forced: false,
            reenters: false,
            takes: false,
            defers: false,
            timeout: None,
            held_for: None,
            cooldown: None,
            is_latch: false,
            is_step: false,
            label: None,
        }
    }

    /// Returns `true` if a guard or a countdown can disable it.
    pub fn is_guarded(&self) -> bool {
        !self.guards.is_empty()
            || self.held_for.is_some()
            || self.cooldown.is_some()
            || self.is_latch
    }
}
