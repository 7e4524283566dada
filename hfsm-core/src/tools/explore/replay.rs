//! Runs inputs on a machine, and recreates the situations of a graph.

use alloc::collections::VecDeque;

use super::graph::Graph;
use super::input::BoundInput;
use super::{Explorable, Explorer, Failure, ValueOf};
use crate::{Chart, Coverage, Error, Machine, TestMachine, Trace};

/// A machine with its context. A stored situation has no observer.
pub(super) struct Situation<D: Chart<Context: Explorable>, O = ()> {
    pub machine: Machine<D, O>,
    pub context: ValueOf<D>,
}

/// The situation to which inputs are applied.
pub(super) type Runner<D> = Situation<D, (Trace, Coverage)>;

impl<D: Chart<Context: Explorable>, O> Situation<D, O> {
    #[inline]
    pub fn copy_from<P>(&mut self, source: &Situation<D, P>) {
        self.machine.copy_from(&source.machine);
        self.context.clone_from(&source.context);
    }

    pub fn clone_unobserved(&self) -> Situation<D> {
        let mut machine = Machine::new(self.machine.chart().clone());
        machine.copy_from(&self.machine);
        Situation { machine, context: self.context.clone() }
    }
}

impl<D: Chart<Context: Explorable>> Runner<D> {
    /// Creates a runner that has not started.
    pub fn new(explorer: &Explorer<D>, trace: Trace) -> Self {
        let machine: TestMachine<D> =
            Machine::new(explorer.chart.clone()).observed_by((trace, Coverage::new()));
        Self { machine, context: explorer.context.clone() }
    }

    pub fn start(&mut self) -> Result<(), Error> {
        D::Context::lend(&mut self.context, |cx| self.machine.start(cx))
    }

    /// See [`BoundInput::apply`].
    #[inline]
    pub fn apply(&mut self, input: &BoundInput<D>) -> Result<bool, Error> {
        input.apply(&mut self.machine, &mut self.context)
    }

    /// Applies the inputs of `explorer` at `indices`, up to the first error or panic.
    pub fn apply_all(&mut self, explorer: &Explorer<D>, indices: &[usize]) -> Result<(), Failure> {
        let apply = |&index: &usize| self.apply(&explorer.inputs[index]).map(drop);
        catch_panic(|| indices.iter().try_for_each(apply))?.map_err(Failure::Error)
    }

    pub fn get_trace_mut(&mut self) -> &mut Trace {
        &mut self.machine.observer_mut().0
    }

    pub fn get_coverage_mut(&mut self) -> &mut Coverage {
        &mut self.machine.observer_mut().1
    }
}

pub(super) const DETERMINISTIC: &str = "an input that passed in the search fails in its replay; \
     hooks must depend only on the machine and the context, and clones of the context share nothing";

/// Calls `visit` with each situation of `graph` and its number, in order.
pub(super) fn replay_situations<D: Chart<Context: Explorable>>(
    explorer: &Explorer<D>,
    graph: &Graph,
    mut visit: impl FnMut(usize, &Situation<D>),
) {
    let mut runner = Runner::new(explorer, Trace::disabled());
    // The situations from number `first` on. Parents are in ascending order, so earlier ones are done.
    let (mut window, mut first) = (VecDeque::new(), 0);
    for number in 0..graph.situation_count() {
        if let Some(transition) = graph.get_parent(number) {
            let (source, input) = graph.split(transition);
            window.drain(..source - first);
            first = source;
            runner.copy_from(&window[0]);
            runner.apply(&explorer.inputs[input]).expect(DETERMINISTIC);
        } else {
            runner.start().expect(DETERMINISTIC);
        }
        visit(number, window.push_back_mut(runner.clone_unobserved()));
    }
}

/// Runs `call`, and turns a panic into a failure. Without `std`, a panic propagates.
pub(super) fn catch_panic<R>(call: impl FnOnce() -> R) -> Result<R, Failure> {
    #[cfg(feature = "std")]
    return std::panic::catch_unwind(std::panic::AssertUnwindSafe(call)).map_err(|payload| {
        let message = payload.downcast_ref::<alloc::string::String>().map(|text| text.as_str());
        let message = message.or_else(|| payload.downcast_ref::<&str>().copied());
        Failure::Panic(message.unwrap_or("a payload that is not a string").into())
    });
    #[cfg(not(feature = "std"))]
    Ok(call())
}
