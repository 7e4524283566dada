//! Pictures of a chart, as source text for Mermaid and Graphviz.

mod dot;
mod mermaid;
mod sketch;

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use crate::{Named, Outline};
use sketch::Sketch;

/// A picture of a chart, as source text for Mermaid or Graphviz.
///
/// ```
/// use core::time::Duration;
/// use hfsm_core::{Diagram, Life, Statechart, States};
///
/// let mut states = States::<Life>::new();
/// states.add("Off").after(Duration::from_secs(1), "On");
/// states.add("On");
/// let chart = states.chart(Statechart)?;
///
/// assert!(Diagram::new(chart.outline()).mermaid().contains("s1 --> s2 : after 1s"));
/// assert!(Diagram::new(chart.outline()).highlight(["On"]).dot().starts_with("digraph"));
/// # Ok::<(), hfsm_core::BuildError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Diagram<'a> {
    chart: &'a Outline,
    /// By the index of the state.
    lit: Vec<bool>,
}

impl<'a> Diagram<'a> {
    /// The picture of `chart`.
    pub fn new(chart: &'a Outline) -> Self {
        Self { chart, lit: alloc::vec![false; chart.states().len()] }
    }

    /// Colours `states`, such as [`Machine::active`](crate::Machine::active). As for
    /// [`Machine::is_in`](crate::Machine::is_in), a name that the chart lacks matches nothing.
    #[must_use]
    pub fn highlight(mut self, states: impl IntoIterator<Item: Named>) -> Self {
        for state in states.into_iter().filter_map(|state| self.chart.find(state)) {
            self.lit[state.index()] = true;
        }
        self
    }

    /// The source of a Mermaid state diagram, for a `mermaid` block in Markdown.
    ///
    /// Mermaid cannot draw more than 12 levels or 50,000 characters. Beyond that the deepest states are
    /// left out with their edges, and a box in the picture says so. [`dot`](Self::dot) has no limit.
    pub fn mermaid(&self) -> String {
        mermaid::create_source(self)
    }

    /// The source of a Graphviz graph, for `dot -Tsvg`.
    pub fn dot(&self) -> String {
        fmt::from_fn(|f| dot::write(&Sketch::new(self, &[]), f)).to_string()
    }
}
