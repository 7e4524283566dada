//! What a diagram shows, whatever its language.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use super::Diagram;
use crate::{EdgeId, Effect, Kind, Outline, Reason, StateId, Trigger};

pub struct Sketch<'a> {
    pub chart: &'a Outline,
    /// By the index of the state.
    pub shapes: Vec<Shape>,
    pub arrows: Vec<Arrow>,
}

#[derive(Default)]
pub struct Shape {
    pub lit: bool,
    /// The state is left out, and so are its edges and descendants.
    pub is_omitted: bool,
    /// The edges that have no target to point at.
    pub notes: Vec<String>,
    /// Where the arrows from the state's start dot lead. It has no dot if there are none.
    pub starts: Vec<StateId>,
    /// Whether an arrow begins at [`End::Any`] of this state.
    pub has_any: bool,
}

pub struct Arrow {
    pub from: End,
    pub to: End,
    pub label: String,
    /// A push, or a switch that only a hook may make.
    pub dashed: bool,
}

/// Neither tool can join a box to what is inside it, so such an arrow ends at a stand-in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum End {
    State(StateId),
    /// The stand-in for a parent as a source: whichever of its states is active.
    Any(StateId),
    /// The stand-in for a parent as a target: its start dot.
    Start(StateId),
}

/// A point in a walk through the tree.
pub enum Visit {
    Open(StateId),
    Leaf(StateId),
    Close,
}

impl<'a> Sketch<'a> {
    /// The sketch of `diagram` without the `omitted` states, which include their descendants.
    pub fn new(diagram: &Diagram<'a>, omitted: &[StateId]) -> Self {
        let chart = diagram.chart;
        let shapes = diagram.lit.iter().map(|&lit| Shape { lit, ..Shape::default() }).collect();
        let mut sketch = Self { chart, shapes, arrows: Vec::new() };
        for state in omitted {
            sketch.shapes[state.index()] = Shape { is_omitted: true, ..Shape::default() };
        }
        for state in chart.states().filter(|&state| !chart.kind(state).is_history()) {
            let defaults = chart.defaults(state).iter().copied();
            sketch.shapes[state.index()].starts =
                defaults.filter(|&target| sketch.is_drawn(target)).collect();
        }
        chart.edges().for_each(|edge| sketch.add(edge));
        sketch
    }

    fn add(&mut self, id: EdgeId) {
        let (chart, edge) = (self.chart, self.chart.edge(id));
        let source = edge.source();
        if edge.trigger() == Trigger::Default && !chart.kind(source).is_history() {
            return;
        }
        if !chart.targets(id).iter().chain([&source]).all(|&state| self.is_drawn(state)) {
            return;
        }
        let mut label = chart.explain(Reason::Edge(id)).to_string();
        if edge.reenters() {
            label.push_str(", reenter");
        }
        if chart.targets(id).is_empty() {
            return self.shapes[source.index()].notes.push(label);
        }
        let dashed = edge.trigger() == Trigger::Hook || edge.effect() == Effect::Push;
        for &target in chart.targets(id) {
            let (from, to) = (self.tail(source, target), self.head(source, target));
            self.arrows.push(Arrow { from, to, label: label.clone(), dashed });
        }
    }

    fn tail(&mut self, source: StateId, target: StateId) -> End {
        if !(self.is_parent(source) && self.chart.contains(source, target)) {
            return End::State(source);
        }
        self.shapes[source.index()].has_any = true;
        End::Any(source)
    }

    fn head(&mut self, source: StateId, target: StateId) -> End {
        let chart = self.chart;
        if !(self.is_parent(target) && chart.contains(target, source)) {
            return End::State(target);
        }
        // Only a parallel state, or one whose default is omitted, can lack a dot so far.
        if self.shape(target).starts.is_empty() {
            if chart.kind(target) != Kind::Parallel {
                return End::State(target);
            }
            self.shapes[target.index()].starts = chart
                .children(target)
                .filter(|&child| self.is_drawn(child) && self.is_region(child))
                .collect();
        }
        End::Start(target)
    }

    pub fn shape(&self, state: StateId) -> &Shape {
        &self.shapes[state.index()]
    }

    pub fn is_drawn(&self, state: StateId) -> bool {
        !self.shape(state).is_omitted
    }

    pub fn is_parent(&self, state: StateId) -> bool {
        self.chart.children(state).any(|child| self.is_drawn(child))
    }

    pub fn is_region(&self, state: StateId) -> bool {
        self.chart.parent(state).is_some_and(|parent| self.chart.kind(parent) == Kind::Parallel)
            && !self.chart.kind(state).is_history()
    }

    /// The name of `state`, with its kind unless that is plain, and `…` if children are omitted.
    pub fn title(&self, state: StateId) -> String {
        let is_complete = self.chart.children(state).all(|child| self.is_drawn(child));
        let name =
            format_args!("{}{}", self.chart.name(state), if is_complete { "" } else { " …" });
        match self.chart.kind(state) {
            Kind::Plain => name.to_string(),
            Kind::Parallel => alloc::format!("{name} (parallel)"),
            Kind::Final => alloc::format!("◉ {name}"),
            Kind::ShallowHistory => alloc::format!("(H) {name}"),
            Kind::DeepHistory => alloc::format!("(H*) {name}"),
        }
    }

    /// Visits every drawn state but the root in document order, with the indentation of its line.
    pub fn walk(&self, mut visit: impl FnMut(Indent, Visit) -> fmt::Result) -> fmt::Result {
        let mut open = Vec::new();
        for state in self.chart.states().skip(1).filter(|&state| self.is_drawn(state)) {
            while open.pop_if(|outer| !self.chart.contains(*outer, state)).is_some() {
                visit(Indent(open.len() + 1), Visit::Close)?;
            }
            if self.is_parent(state) {
                open.push(state);
                visit(Indent(open.len()), Visit::Open(state))?;
            } else {
                visit(Indent(open.len() + 1), Visit::Leaf(state))?;
            }
        }
        (1..=open.len()).rev().try_for_each(|depth| visit(Indent(depth), Visit::Close))
    }
}

#[derive(Clone, Copy)]
pub struct Indent(pub usize);

impl Indent {
    pub fn deeper(self) -> Self {
        Self(self.0 + 1)
    }
}

impl fmt::Display for Indent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:1$}", "", self.0 * 2)
    }
}

/// The identifier of the node, which never holds any of the user's text.
impl fmt::Display for End {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::State(state) => write!(f, "s{}", state.index()),
            Self::Any(state) => write!(f, "s{}_any", state.index()),
            // Mermaid gives this identifier to the `[*]` inside a state.
            Self::Start(state) => write!(f, "s{}_start", state.index()),
        }
    }
}

/// The characters of `text`, with a mark for those that SVG cannot hold. No label is left empty.
pub fn printable(text: &str) -> impl Iterator<Item = char> {
    let text = if text.is_empty() { "\u{a0}" } else { text };
    text.chars().map(|c| match c {
        '\n' => c,
        '\t' | '\r' | '\u{2028}' | '\u{2029}' => ' ',
        '\u{fffe}' | '\u{ffff}' => char::REPLACEMENT_CHARACTER,
        _ if c.is_control() => char::REPLACEMENT_CHARACTER,
        _ => c,
    })
}
