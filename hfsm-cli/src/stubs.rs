//! Substitutes for the program's hooks.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use hfsm_core::{
    Behavior, Built, ChartFile, FileError, HookKind, Life, Lifecycle, Own, Registry, Statechart,
};
use serde_json::Value;

use crate::diagnostic::print_warning;

pub type StubContext = Own<Environment, String>;
pub type StubChart = Built<Life, StubContext>;

/// What the stubs read and write.
#[derive(Clone, Default, Debug)]
pub struct Environment {
    /// A name, which holds for any parameter, or a call such as `near(5.0)`.
    pub true_conditions: BTreeSet<String>,
    /// If present, collects each distinct call of a condition, in order.
    pub asked_conditions: Option<RefCell<Vec<String>>>,
    /// A delay that is not here never elapses.
    pub delays: BTreeMap<String, Duration>,
    /// The actions that have run, with their parameters.
    pub actions: Vec<String>,
}

impl Environment {
    fn ask_condition(&self, name: &str, parameter: &Value) -> bool {
        let call = format_call(name, parameter);
        let is_true = self.true_conditions.contains(name) || self.true_conditions.contains(&call);
        if let Some(asked) = &self.asked_conditions
            && !asked.borrow().contains(&call)
        {
            asked.borrow_mut().push(call);
        }
        is_true
    }
}

fn format_call(name: &str, parameter: &Value) -> String {
    if parameter.is_null() { name.into() } else { format!("{name}({parameter})") }
}

#[derive(Clone)]
struct StubBehavior;

impl Behavior<Life, StubContext> for StubBehavior {}

pub fn build_chart(file: &ChartFile) -> Result<StubChart, FileError> {
    let mut registry = Registry::<Life, StubContext>::new();
    registry
        .named_events()
        .clone_events()
        .logger(|environment, _, text| environment.actions.push(format!("log: {text}")));
    for (kind, name) in file.hooks() {
        register_stub(&mut registry, kind, &name);
    }
    // Validating first reports mistakes with their lines, which a copy without phases has lost.
    file.chart(&registry, Statechart).or_else(|_| {
        file.outline()?;
        remove_custom_phases(file).chart(&registry, Statechart)
    })
}

/// Returns `file` without the phases that only the program's own lifecycle has, and warns of each.
fn remove_custom_phases(file: &ChartFile) -> ChartFile {
    let mut tree = serde_json::to_value(file).expect("a chart's keys are strings");
    let sections = tree.as_object_mut().into_iter().flat_map(|sections| sections.values_mut());
    let states = sections.flat_map(|section| match section {
        Value::Array(states) => states.iter_mut(),
        root => std::slice::from_mut(root).iter_mut(),
    });
    let mut removed = BTreeSet::new();
    for phases in states.filter_map(|state| state.get_mut("on")?.as_object_mut()) {
        phases.retain(|name, _| {
            let is_known = Life::ALL.iter().any(|phase| phase.name() == name);
            removed.extend((!is_known).then(|| name.clone()));
            is_known
        });
    }
    for phase in removed {
        print_warning(&format!(
            "`{phase}` is not `Enter`, `Update` or `Exit`, so its actions do not run"
        ));
    }
    serde_json::from_value(tree).expect("any JSON value is a chart file until it is validated")
}

fn register_stub(registry: &mut Registry<Life, StubContext>, kind: HookKind, name: &str) {
    let own_name = name.to_owned();
    match kind {
        HookKind::Action => registry.action(name, move |environment, _, parameter: &Value| {
            environment.actions.push(format_call(&own_name, parameter));
        }),
        HookKind::Condition => {
            registry.condition(name, move |environment, _, parameter: &Value| {
                environment.ask_condition(&own_name, parameter)
            })
        }
        HookKind::Delay => registry.delay(name, move |environment, _, _: &Value| {
            environment.delays.get(&own_name).copied().unwrap_or(Duration::MAX)
        }),
        // `named_events` would refuse an event that has a parameter.
        HookKind::Event if !name.ends_with('*') => {
            registry.event(name, move |event, _: &Value| *event == own_name)
        }
        HookKind::Number => registry.number(name, |_, _, _: &Value| 0.5),
        HookKind::Check => registry.check(name, |_, _, _: &Value| None),
        HookKind::Choose => registry.choose(name, |_, _, _: &Value| None),
        HookKind::Behavior => registry.behavior(name, |_: Value| StubBehavior),
        _ => registry,
    };
}
