//! Exhaustive exploration of a chart.
//!
//! `search` visits the situations and keeps only a `graph` of indices. Tables, paths and counterexamples
//! are made on demand by a `replay` of that graph, so a large search does not pay for them.

mod context;
mod diagnosis;
mod error;
mod exploration;
mod graph;
mod input;
mod label;
mod paths;
mod precision;
mod replay;
mod script;
mod search;
mod table;
mod visited;

use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::Any;
use core::fmt::{self, Debug};
use core::hash::Hash;
use core::time::Duration;

pub use self::context::{Explorable, ValueOf};
pub use self::error::{Counterexample, ExploreError, Failure, SearchLimit};
pub use self::exploration::Exploration;
pub use self::input::Input;
use self::input::{BoundInput, Closure};
pub use self::paths::{DeadEnd, InputPath, PathStep};
pub use self::table::{TableRow, TransitionTable};
use crate::compare::Key;
use crate::{Chart, Comparator, Definition, Error, EventOf, TestMachine, Trace};

/// Tries every input in every reachable situation of a chart, breadth first.
///
/// A *situation* is a machine with its context. Two are the same only if they would behave alike.
///
/// ```
/// use core::time::Duration;
/// use hfsm_core::{Explorer, Life, Own, Statechart, States};
///
/// let mut states = States::<Life, Own<(), &str>>::new();
/// states.add("Shut").on_event("push", "Open");
/// states.add("Open").on(Life::Enter, |_, _| {}).after(Duration::from_secs(3), "Shut");
///
/// let exploration = Explorer::new(states.chart(Statechart)?, ())
///     .events(["push"])
///     .wait_for_timer()
///     .always_reachable("Shut", |door, _| door.is_in("Shut"))
///     .explore()?;
/// assert_eq!(exploration.build_table().to_string(), "\
/// start -> Shut
///
/// Shut
///   send \"push\" -> Open: Open.Enter  # Shut -> Open (on \"push\")
///
/// Open
///   wait for timer -> Shut  # Open -> Shut (after 3s)
/// ");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "an explorer does nothing until `explore` is called"]
pub struct Explorer<D: Chart<Context: Explorable>> {
    chart: D::Definition,
    context: ValueOf<D>,
    context_view: Rc<dyn View<ValueOf<D>>>,
    comparator: Comparator,
    data_formatters: Vec<DataFormatter>,
    inputs: Vec<Rc<BoundInput<D>>>,
    properties: Vec<Rc<Property<D>>>,
    limits: Limits,
    /// Cloned for each path, so that the chart's hooks are listed only once.
    empty_trace: Trace,
}

/// Formats a behavior's value. Returns `None` if the value has another type.
type DataFormatter = Rc<dyn Fn(&dyn Any) -> Option<String>>;
type Predicate<D> = dyn Fn(&TestMachine<D>, &ValueOf<D>) -> bool;

struct Property<D: Chart<Context: Explorable>> {
    name: String,
    kind: PropertyKind,
    predicate: Box<Predicate<D>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum PropertyKind {
    Invariant,
    InvariantAfterTick,
    AlwaysReachable,
}

#[derive(Clone, Copy)]
struct Limits {
    situations: u32,
    depth: u32,
    bytes: usize,
    age: Duration,
}

/// The part of a context that distinguishes situations.
trait View<T> {
    fn write_key(&self, context: &T, key: &mut Key);
    fn format(&self, context: &T) -> String;
}

struct WholeValue;

impl<T: Hash + Debug> View<T> for WholeValue {
    fn write_key(&self, context: &T, key: &mut Key) {
        context.hash(key);
    }

    fn format(&self, context: &T) -> String {
        alloc::format!("{context:?}")
    }
}

impl<T, K: Hash + Debug, F: Fn(&T) -> K> View<T> for F {
    fn write_key(&self, context: &T, key: &mut Key) {
        self(context).hash(key);
    }

    fn format(&self, context: &T) -> String {
        WholeValue.format(&self(context))
    }
}

impl<D: Chart<Context: Explorable>> Explorer<D> {
    /// Explores `chart` from its start with `context`. Contexts are compared by what their `Hash` writes.
    pub fn new<T>(chart: T, context: ValueOf<D>) -> Self
    where
        T: Definition<Chart = D>,
        D: Chart<Definition = T>,
        ValueOf<D>: Hash + Debug,
    {
        Self::with_view(chart, context, Rc::new(WholeValue))
    }

    /// [`new`](Self::new) for a context that has too many values, or is not `Hash`. Contexts with equal
    /// results of `get_key` count as the same, and only the first is explored.
    ///
    /// A counterexample is always a real run. But if hooks depend on what `get_key` omits, the search
    /// can miss situations.
    pub fn abstracted<T, K: Hash + Debug>(
        chart: T,
        context: ValueOf<D>,
        get_key: impl Fn(&ValueOf<D>) -> K + 'static,
    ) -> Self
    where
        T: Definition<Chart = D>,
        D: Chart<Definition = T>,
    {
        Self::with_view(chart, context, Rc::new(get_key))
    }

    /// Adds an input for each of `events`, which sends it.
    pub fn events(self, events: impl IntoIterator<Item = EventOf<D>>) -> Self {
        events.into_iter().fold(self, |this, event| this.add_input(Input::Send(event.into()), None))
    }

    /// Adds an input that ticks by `dt`. A timer passes through one situation for each tick of its delay.
    pub fn tick(self, dt: Duration) -> Self {
        self.add_input(Input::Tick(dt), None)
    }

    /// Adds an input that ticks by the time until the [next timer](crate::Machine::next_timeout) is due.
    pub fn wait_for_timer(self) -> Self {
        self.add_input(Input::WaitForTimer, None)
    }

    /// Adds an input that triggers `phase` with `dt`.
    pub fn trigger(self, phase: D::Life, dt: Duration) -> Self {
        self.add_input(Input::Trigger(phase, dt), None)
    }

    /// Adds an input that changes the context. Conditions see the change on the next tick.
    pub fn change(
        self,
        name: impl Into<String>,
        change: impl Fn(&mut ValueOf<D>) + 'static,
    ) -> Self {
        self.call(name, move |_, context| {
            change(context);
            Ok(())
        })
    }

    /// Adds an input that makes any other call, such as `|machine, cx| machine.push(cx, "Menu")`.
    pub fn call<R>(
        self,
        name: impl Into<String>,
        call: impl Fn(&mut TestMachine<D>, &mut ValueOf<D>) -> Result<R, Error> + 'static,
    ) -> Self {
        let closure: Closure<D> = Rc::new(move |machine, context| call(machine, context).map(drop));
        self.add_input(Input::Named(name.into()), Some(closure))
    }

    /// Requires `predicate` to hold in every situation.
    pub fn invariant(
        self,
        name: impl Into<String>,
        predicate: impl Fn(&TestMachine<D>, &ValueOf<D>) -> bool + 'static,
    ) -> Self {
        self.add_property(name.into(), PropertyKind::Invariant, predicate)
    }

    /// Requires `predicate` to hold after every tick and wait, when conditions have seen the context.
    pub fn invariant_after_tick(
        self,
        name: impl Into<String>,
        predicate: impl Fn(&TestMachine<D>, &ValueOf<D>) -> bool + 'static,
    ) -> Self {
        self.add_property(name.into(), PropertyKind::InvariantAfterTick, predicate)
    }

    /// Requires that from every situation, some inputs lead to one in which `predicate` holds.
    pub fn always_reachable(
        self,
        name: impl Into<String>,
        predicate: impl Fn(&TestMachine<D>, &ValueOf<D>) -> bool + 'static,
    ) -> Self {
        self.add_property(name.into(), PropertyKind::AlwaysReachable, predicate)
    }

    /// Compares state data and postponed events of the type `T` by what their `Hash` writes. Each such
    /// type that takes up space needs this or [`data_by`](Self::data_by).
    pub fn data<T: Hash + Debug + 'static>(mut self) -> Self {
        self.comparator = self.comparator.data::<T>();
        self.data_formatters
            .push(Rc::new(|value| Some(WholeValue.format(value.downcast_ref::<T>()?))));
        self
    }

    /// Compares values of the type `T` by `get_key`, as [`abstracted`](Self::abstracted) does contexts.
    pub fn data_by<T: 'static, K: Hash + Debug>(
        mut self,
        get_key: impl Fn(&T) -> K + Clone + Send + Sync + 'static,
    ) -> Self {
        self.comparator = self.comparator.data_by(get_key.clone());
        self.data_formatters
            .push(Rc::new(move |value| Some(get_key.format(value.downcast_ref()?))));
        self
    }

    /// Treats all ages from `age` on as equal. Set it above the longest time that a hook or an invariant
    /// compares an age with. The age of a state counts only if one of them reads it.
    pub fn max_age(mut self, age: Duration) -> Self {
        self.limits.age = age;
        self
    }

    /// Cuts the search off beyond `count` situations. The default is 100,000.
    pub fn max_situations(mut self, count: u32) -> Self {
        self.limits.situations = count;
        self
    }

    /// Cuts the search off at a situation that needs more than `depth` inputs. By default, none does.
    pub fn max_depth(mut self, depth: u32) -> Self {
        self.limits.depth = depth;
        self
    }

    /// Cuts the search off when it holds more than about `bytes` bytes. The default is 1 GiB.
    pub fn max_memory(mut self, bytes: usize) -> Self {
        self.limits.bytes = bytes;
        self
    }

    /// Runs the search. It fails at the first broken property, error or panic, and if it is cut off.
    pub fn explore(&self) -> Result<Exploration<D>, ExploreError> {
        let exploration = self.explore_partially();
        exploration.get_error().cloned().map_or(Ok(exploration), Err)
    }

    /// Runs the search, and returns what it found even if it [failed](Exploration::get_error).
    pub fn explore_partially(&self) -> Exploration<D> {
        search::run_search(self)
    }

    fn with_view(
        chart: D::Definition,
        context: ValueOf<D>,
        context_view: Rc<dyn View<ValueOf<D>>>,
    ) -> Self {
        Self {
            empty_trace: Trace::folded().hooks_only(&chart),
            chart,
            context,
            context_view,
            comparator: Comparator::new(),
            data_formatters: Vec::new(),
            inputs: Vec::new(),
            properties: Vec::new(),
            limits: Limits {
                situations: 100_000,
                depth: u32::MAX,
                bytes: 1 << 30,
                age: Duration::MAX,
            },
        }
    }

    fn add_input(mut self, input: Input<D>, closure: Option<Closure<D>>) -> Self {
        self.inputs.push(Rc::new(BoundInput::new(input, closure)));
        self
    }

    fn add_property(
        mut self,
        name: String,
        kind: PropertyKind,
        predicate: impl Fn(&TestMachine<D>, &ValueOf<D>) -> bool + 'static,
    ) -> Self {
        self.properties.push(Rc::new(Property { name, kind, predicate: Box::new(predicate) }));
        self
    }
}

impl<D: Chart<Context: Explorable>> Clone for Explorer<D> {
    fn clone(&self) -> Self {
        Self {
            chart: self.chart.clone(),
            context: self.context.clone(),
            context_view: Rc::clone(&self.context_view),
            comparator: self.comparator.clone(),
            data_formatters: self.data_formatters.clone(),
            inputs: self.inputs.clone(),
            properties: self.properties.clone(),
            limits: self.limits,
            empty_trace: self.empty_trace.clone(),
        }
    }
}

impl<D: Chart<Context: Explorable>> Debug for Explorer<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let inputs = Vec::from_iter(self.inputs.iter().map(|bound| &bound.input));
        f.debug_struct("Explorer").field("inputs", &inputs).finish_non_exhaustive()
    }
}
