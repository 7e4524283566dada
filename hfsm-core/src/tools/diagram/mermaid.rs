//! A sketch as a Mermaid state diagram.

use alloc::collections::BTreeMap;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::{self, Display, Formatter, Write};
use core::iter::successors;

use super::Diagram;
use super::sketch::{Arrow, End, Indent, Sketch, Visit, printable};
use crate::StateId;

/// Mermaid 11 fails on deeper nesting.
const MAX_LEVELS: usize = 12;
/// Mermaid's default `maxTextSize`, in UTF-16 code units.
const MAX_SOURCE_LEN: usize = 50_000;

/// The source of as much of `diagram` as Mermaid can draw. The deepest states are omitted first.
pub fn create_source(diagram: &Diagram<'_>) -> String {
    let chart = diagram.chart;
    let get_depth = |state| successors(chart.parent(state), |&outer| chart.parent(outer)).count();
    let mut states = Vec::from_iter(chart.states().skip(1));
    states.sort_by_cached_key(|&state| get_depth(state));
    let draw_first = |state_count: usize| {
        let omitted = &states[state_count..];
        let sketch = Sketch::new(diagram, omitted);
        fmt::from_fn(|f| write(&sketch, omitted.len(), f)).to_string()
    };
    let is_within_limit = |source: &str| source.encode_utf16().count() <= MAX_SOURCE_LEN;

    let max_count = states.partition_point(|&state| get_depth(state) <= MAX_LEVELS);
    let source = draw_first(max_count);
    if is_within_limit(&source) {
        return source;
    }
    let counts = Vec::from_iter(1..max_count);
    draw_first(counts.partition_point(|&count| is_within_limit(&draw_first(count))))
}

fn write(sketch: &Sketch<'_>, omitted_count: usize, f: &mut Formatter<'_>) -> fmt::Result {
    writeln!(f, "stateDiagram-v2")?;
    if omitted_count > 0 {
        let state_count = sketch.chart.states().len() - 1;
        writeln!(
            f,
            "  state \"Too large for Mermaid, so {omitted_count} of {state_count} states and their edges \
             are left out.<br>The DOT diagram, for Graphviz, shows all of them.\" as omitted"
        )?;
    }
    write_stand_ins(sketch, StateId::ROOT, Indent(1), f)?;
    sketch.walk(|indent, visit| match visit {
        Visit::Open(state) => {
            let title = sketch.title(state);
            writeln!(f, "{indent}state \"{}\" as {} {{", text(&title), End::State(state))?;
            write_stand_ins(sketch, state, indent.deeper(), f)
        }
        Visit::Leaf(state) => {
            write_box(End::State(state), &sketch.title(state), sketch, state, indent, f)
        }
        Visit::Close => writeln!(f, "{indent}}}"),
    })?;
    // Naming a state inside a parent's braces would move it there, so the arrows come last.
    write_arrows(&sketch.arrows, f)?;

    let states = |is_member: fn(&Sketch<'_>, StateId) -> bool| {
        sketch
            .chart
            .states()
            .filter(move |&state| sketch.is_drawn(state) && is_member(sketch, state))
    };
    let regions = states(|sketch, state| sketch.is_region(state)).map(End::State);
    write_class("region", "stroke-dasharray:6 4", regions, f)?;
    write_class("any", "fill:none,stroke-dasharray:2 3", states(shows_any).map(End::Any), f)?;
    let around = states(|sketch, state| sketch.shape(state).lit && sketch.is_parent(state));
    write_class("around", "fill:#fff8e3,stroke:#c77700,color:#000", around.map(End::State), f)?;
    let lit = states(|sketch, state| sketch.shape(state).lit && !sketch.is_parent(state));
    write_class("active", "fill:#ffd866,stroke:#c77700,color:#000", lit.map(End::State), f)
}

/// Mermaid 11 draws only the last of a state's self-edges, so they share an arrow, with a line for each.
fn write_arrows(arrows: &[Arrow], f: &mut Formatter<'_>) -> fmt::Result {
    let mut self_edge_labels = BTreeMap::<End, Vec<&str>>::new();
    for arrow in arrows.iter().filter(|arrow| arrow.from == arrow.to) {
        self_edge_labels.entry(arrow.from).or_default().push(&arrow.label);
    }
    for Arrow { from, to, label, .. } in arrows {
        if from != to {
            writeln!(f, "  {from} --> {to} : {}", text(label))?;
        } else if let Some(labels) = self_edge_labels.remove(from) {
            writeln!(f, "  {from} --> {to} : {}", text(&labels.join("\n")))?;
        }
    }
    Ok(())
}

/// A parent's title has room for one line only, so its notes go into its "any state" box.
fn shows_any(sketch: &Sketch<'_>, state: StateId) -> bool {
    let shape = sketch.shape(state);
    sketch.is_parent(state) && (shape.has_any || !shape.notes.is_empty())
}

fn write_stand_ins(
    sketch: &Sketch<'_>,
    parent: StateId,
    indent: Indent,
    f: &mut Formatter<'_>,
) -> fmt::Result {
    for &target in &sketch.shape(parent).starts {
        writeln!(f, "{indent}[*] --> {}", End::State(target))?;
    }
    if shows_any(sketch, parent) {
        write_box(End::Any(parent), "any state", sketch, parent, indent, f)?;
    }
    Ok(())
}

fn write_box(
    id: End,
    title: &str,
    sketch: &Sketch<'_>,
    state: StateId,
    indent: Indent,
    f: &mut Formatter<'_>,
) -> fmt::Result {
    writeln!(f, "{indent}state \"{}\" as {id}", text(title))?;
    let notes = &sketch.shape(state).notes;
    notes.iter().try_for_each(|note| writeln!(f, "{indent}{id} : {}", text(note)))
}

fn write_class(
    class: &str,
    style: &str,
    members: impl Iterator<Item = End>,
    f: &mut Formatter<'_>,
) -> fmt::Result {
    for (index, member) in members.enumerate() {
        if index == 0 {
            writeln!(f, "  classDef {class} {style}")?;
        }
        writeln!(f, "  class {member} {class}")?;
    }
    Ok(())
}

/// `raw` as a label. Mermaid reads labels as its own syntax, then as Markdown, then as HTML, so all
/// but a few harmless signs become its numbered entities.
fn text(raw: &str) -> impl Display {
    fmt::from_fn(move |f| {
        // `direction LR` is obeyed wherever it stands in a line, quoted or not.
        let steers = raw.to_ascii_lowercase().contains("direction");
        let mut chars = printable(raw).peekable();
        let mut before = ' ';
        while let Some(c) = chars.next() {
            let after = chars.peek().copied().unwrap_or(' ');
            let in_word = before.is_alphanumeric();
            let harmless = match c {
                ' ' => before != ' ' && !steers,
                '_' | '.' => in_word && after.is_alphanumeric(),
                ',' | '(' | '!' | '?' | '\'' | '/' | '◉' => true,
                ')' => !before.is_ascii_digit(),
                _ => c.is_alphanumeric(),
            };
            match c {
                '\n' => f.write_str("<br>")?,
                _ if harmless => f.write_char(c)?,
                _ => write!(f, "#{};", u32::from(c))?,
            }
            before = c;
        }
        Ok(())
    })
}
