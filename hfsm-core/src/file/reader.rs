//! Declares a file's states through the builder, and finds the lines of the builder's mistakes.

use alloc::collections::BTreeSet;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use strum::VariantNames;

use super::call::describe;
use super::expand::Instance;
use super::keys::{FILE, LIMITS, LISTED_STATE, ROOT, STATE};
use super::names::StateNames;
use super::report::Report;
use super::value::{Data, NOTHING, Null, Value};
use super::{HookKind, Registry};
use crate::{
    Behavior, Built, Context, Flaw, Kind, LifeRule, Lifecycle, Limits, Mistake, Name, Named, State,
    States,
};

/// A mistake is noted and then mended in some way, so that reading and validation find the others.
pub(super) struct Reader<'a, L: Lifecycle, C: Context> {
    /// Without one, any name of a hook or a phase passes.
    pub registry: Option<&'a Registry<L, C>>,
    pub report: Report,
    pub state_names: StateNames,
    /// The hooks that the file names. They are collected only without a registry.
    pub required_hooks: BTreeSet<(HookKind, String)>,
    instance: &'a Instance<'a>,
    /// By the index in the hint of each state's name, since the builder's mistakes have only that name.
    /// The global state comes first.
    origins: Vec<Origin<'a>>,
}

/// Where a state is written.
struct Origin<'a> {
    table: &'a Value,
    /// In the order in which the builder counts them, each with whether it is the default.
    edges: Vec<(&'a Value, bool)>,
}

#[derive(Clone)]
struct StandIn;

impl<L: Lifecycle, C: Context> Behavior<L, C> for StandIn {}

impl<'a, L: Lifecycle, C: Context> Reader<'a, L, C> {
    pub fn new(instance: &'a Instance<'a>, registry: Option<&'a Registry<L, C>>) -> Self {
        Self {
            registry,
            report: Report::default(),
            state_names: StateNames::default(),
            required_hooks: BTreeSet::new(),
            instance,
            origins: Vec::new(),
        }
    }

    pub fn states(mut self) -> Result<States<L, C>, Report> {
        self.read_all().filter(|_| self.report.count() == 0).ok_or(self.report)
    }

    pub fn collect_hooks(mut self) -> BTreeSet<(HookKind, String)> {
        self.read_all();
        self.required_hooks
    }

    pub fn chart(mut self, rule: impl LifeRule<L>) -> Result<Built<L, C>, Report> {
        match self.read_all().map(|states| states.chart(rule)) {
            Some(Ok(chart)) if self.report.count() == 0 => return Ok(chart),
            Some(Err(error)) => self.locate_mistakes(&error.mistakes),
            _ => {}
        }
        Err(self.report)
    }

    /// `None` if a file is of a version whose keys may mean something else.
    fn read_all(&mut self) -> Option<States<L, C>> {
        let (file, mut states) = (&*self.instance.tree, States::new());
        self.registry
            .iter()
            .flat_map(|registry| &registry.event_options)
            .for_each(|apply| apply(&mut states));
        self.state_names.insert_all(self.instance);
        self.origins
            .push(Origin { table: file.get("root").unwrap_or(&NOTHING), edges: Vec::new() });
        self.read_file(&mut states, self.instance, 0)?;
        if let Some(limits) = file.get("limits") {
            states.limits(self.read_limits(limits));
        }
        Some(states)
    }

    /// `root_index` is the index of the origin of the state that is the root of `instance`.
    fn read_file(
        &mut self,
        states: &mut States<L, C>,
        instance: &'a Instance<'a>,
        root_index: usize,
    ) -> Option<()> {
        let file = &*instance.tree;
        self.version(file)?;
        self.report.check_keys(file, &FILE);
        if let Some(limits) = file.get("limits").filter(|_| root_index > 0) {
            self.report.add(
                limits.at,
                "an included file cannot set `limits`; move them to the outermost file",
            );
        }
        let declarations =
            self.named_states(file.get("states").unwrap_or(&NOTHING), instance.is_toml);
        self.check_none_keywords(file);
        for (name, table) in declarations {
            self.report.check_state_name(&name, table.get("name").unwrap_or(table).at);
            let (index, mut is_readable) = (self.origins.len(), true);
            self.origins.push(Origin { table, edges: Vec::new() });
            let indexed_name = name.with_index(index.try_into().unwrap_or(u16::MAX));
            let state = match instance.included.get(name.as_str()) {
                Some(inner) => states.nest_with(indexed_name, |states| {
                    is_readable = self.read_file(states, inner, index).is_some();
                }),
                None => states.add(indexed_name),
            };
            if let Some(parent) = table.get("parent").and_then(|name| self.resolve_state(name)) {
                state.parent(parent);
            }
            let former_names = table.get("former_names").map_or(&[][..], Value::items);
            state.former_names(former_names.iter().filter_map(|name| self.report.state_name(name)));
            self.state(state, table, table.get("start"), index);
            is_readable.then_some(())?;
        }

        let root = file.get("root").unwrap_or(&NOTHING);
        self.report.check_keys(root, &ROOT);
        self.state(states.root(), root, file.get("start"), root_index);
        Some(())
    }

    fn read_limits(&mut self, table: &Value) -> Limits {
        self.report.check_keys(table, &LIMITS);
        let cascade = self.report.field(table, "cascade").unwrap_or(Limits::DEFAULT.cascade);
        if let (0, Some(value)) = (cascade, table.get("cascade")) {
            let cause =
                "`cascade` is 0, so no `always` edge, `every` action or raised event can run";
            self.report.add(value.at, format_args!("{cause}; use 1 or more"));
        }
        let stack = self.report.field(table, "stack").unwrap_or(Limits::DEFAULT.stack);
        Limits { cascade, stack }
    }

    /// Outside TOML, keys do not keep their order: `serde_json::Value` and many tools sort them.
    fn named_states(&mut self, states: &'a Value, is_toml: bool) -> Vec<(Name, &'a Value)> {
        if let Data::List(tables) = &states.data {
            let named = |table: &'a Value| {
                self.report.check_keys(table, &LISTED_STATE);
                if matches!(table.data, Data::Table(_) | Data::Nothing(_))
                    && table.get("name").is_none()
                {
                    let is_keyword = matches!(&table.data, Data::Table(entries) if entries.iter().any(
                        |(key, value)| key == "name" && value.data == Data::Nothing(Null::Keyword)
                    ));
                    let help = if is_keyword { "put `None` in quotes" } else { "add one" };
                    self.report.add(table.at, format_args!("this state has no `name`; {help}"));
                }
                Some((self.report.state_name(table.get("name")?)?, table))
            };
            return tables.iter().filter_map(named).collect();
        }
        let entries = self.report.entries(states, "headings such as `[states.Idle]`, or a list");
        if !is_toml && !entries.is_empty() {
            let cure = "write a list, and give each state a `name`";
            let cause = "the order of states matters, and outside TOML a table can lose it";
            self.report.add(states.at, format_args!("{cause}; {cure}"));
        }
        entries.iter().for_each(|(_, table)| self.report.check_keys(table, &STATE));
        entries.iter().map(|(name, table)| (name.into(), table)).collect()
    }

    fn version(&mut self, file: &Value) -> Option<()> {
        /// All earlier versions are read too.
        const NEWEST: i128 = 1;
        let Some(version) = file.get("version") else {
            let message =
                format_args!("the format's version is missing; begin with `version = {NEWEST}`");
            self.report.add(file.at, message);
            return Some(());
        };
        match version.data.to_integer() {
            Some(1..=NEWEST) => {}
            Some(newer @ 1..) => {
                let message = format_args!(
                    "this file has version {newer} of the format, and this program reads up to \
                     version {NEWEST}; update the program"
                );
                self.report.add(version.at, message);
                return None;
            }
            _ => self.report.expected(format_args!("`version = {NEWEST}`"), version),
        }
        Some(())
    }

    fn state(
        &mut self,
        state: &mut State<L, C>,
        table: &'a Value,
        start: Option<&'a Value>,
        index: usize,
    ) {
        if let Some((name, value)) = self.report.field(table, "kind").zip(table.get("kind")) {
            let kinds = Kind::VARIANTS.iter().filter_map(|&name| Some((name, name.parse().ok()?)));
            let kind = self.report.choice((name, value.at), "a kind of state", kinds);
            state.kind(kind.unwrap_or_default());
        }
        self.check_none_keywords(table);
        self.state_hooks(state, table);

        self.read_choice(state, table);
        for step in table.get("steps").map_or(&[][..], Value::items) {
            self.read_step(state, step);
        }

        // The root of an included file has given the state its first edges.
        let mut edges = core::mem::take(&mut self.origins[index].edges);
        if let Some(start) = start {
            self.start(state, start);
            edges.retain(|&(_, is_default)| !is_default);
            edges.push((start, true));
        }
        for edge in table.get("edges").map_or(&[][..], Value::items) {
            self.edge(state, edge);
            edges.push((edge, false));
        }
        for target in table.get("may_switch_to").map_or(&[][..], Value::items) {
            if let Some(name) = self.resolve_state(target) {
                state.may_switch_to(name);
                edges.push((target, false));
            }
        }
        self.origins[index].edges = edges;
    }

    fn state_hooks(&mut self, state: &mut State<L, C>, table: &Value) {
        if let Some(on) = table.get("on") {
            let wanted = "phases and their actions, as in `on.Enter = \"name\"`";
            for (name, actions) in self.report.entries(on, wanted) {
                let phases = L::ALL.iter().map(|&phase| (phase.name(), phase));
                let phase = (self.registry)
                    .and_then(|_| self.report.choice((name, actions.at), "a phase", phases))
                    .unwrap_or(L::UPDATE);
                for action in self.read_actions(actions) {
                    state.on(phase, action);
                }
            }
        }
        if let Some(condition) = table.get("can_exit") {
            state.can_exit(self.condition(condition));
        }
        if let Some(checks) = table.get("check") {
            for check in self.hooks(checks, HookKind::Check, |registry| &registry.checks) {
                match check {
                    Some(attach) => attach(state),
                    None => _ = state.check(|_, _| None::<Name>),
                }
            }
        }
        if let Some(choosers) = table.get("choose") {
            for chooser in self.hooks(choosers, HookKind::Choose, |registry| &registry.choosers) {
                match chooser {
                    Some(attach) => attach(state),
                    None => _ = state.choose(|_, _| None::<Name>),
                }
            }
        }
        if let Some(behavior) = table.get("behavior") {
            match self.hook(behavior, HookKind::Behavior, |registry| &registry.behaviors) {
                Some(attach) => attach(state),
                None => _ = state.behavior(StandIn),
            }
            state.set_behavior_call(describe(behavior, "and").to_string().into());
        }
    }

    fn locate_mistakes(&mut self, mistakes: &[Mistake]) {
        let file = &*self.instance.tree;
        for mistake in mistakes {
            let (state, edge, key) = subject(mistake);
            let origin = state.and_then(|state| self.origins.get(usize::from(state.hint().index)));
            let value = origin.map(|origin| {
                let edge = edge.and_then(|edge| origin.edges.get(edge)).map(|&(edge, _)| edge);
                edge.or_else(|| origin.table.get(key?)).unwrap_or(origin.table)
            });
            let at = value.or(file.get("states")).unwrap_or(file).at;
            match mistake {
                Mistake::DuplicateName { state } => {
                    self.report.add(at, format_args!("`{state}` is written twice; rename one"));
                }
                _ => self.report.add(at, mistake),
            }
        }
    }
}

/// The state that `mistake` is about, and which of its edges or else which of its keys.
fn subject(mistake: &Mistake) -> (Option<&Name>, Option<usize>, Option<&'static str>) {
    match mistake {
        Mistake::Empty | Mistake::TooManyStates { .. } | Mistake::FormerNameOfRoot { .. } => {
            (None, None, None)
        }
        Mistake::DuplicateName { state } => (Some(state), None, None),
        Mistake::SeveralBehaviors { state } => (Some(state), None, Some("behavior")),
        Mistake::FormerNameInUse { state, .. } => (Some(state), None, Some("former_names")),
        Mistake::UnknownParent { state, .. } => (Some(state), None, Some("parent")),
        Mistake::ParentCycle { cycle } => (cycle.first(), None, Some("parent")),
        Mistake::EndlessAlways { cycle } => (cycle.first(), None, Some("edges")),
        Mistake::UnknownTarget { state, edge, .. } => (Some(state), Some(*edge), None),
        Mistake::AmbiguousName { state, edge, .. } => (Some(state), *edge, Some("parent")),
        Mistake::Flawed { state, edge, flaw } => {
            let key = match flaw {
                Flaw::MisplacedSteps | Flaw::ZeroRepeats | Flaw::ZeroPeriod => Some("steps"),
                Flaw::MisplacedWeight | Flaw::InvalidWeight => Some("weight"),
                Flaw::DefaultWithCooldown => Some("cooldown"),
                Flaw::NoWeights => Some("random"),
                _ => None,
            };
            (Some(state), *edge, key)
        }
    }
}
