//! A sketch as a Graphviz graph. A parent is a cluster.

use core::fmt::{self, Display, Formatter, Write};

use super::sketch::{Arrow, End, Indent, Sketch, Visit, printable};
use crate::{Kind, StateId};

const PREAMBLE: &str = r##"digraph {
  graph [compound=true, fontname="Helvetica", fontsize=12, labeljust=l, nodesep=0.4, ranksep=0.25, newrank=true, pad=0.15]
  node [shape=box, style="rounded,filled", fontname="Helvetica", fontsize=12, height=0.4, margin="0.16,0.06", color="#5b6b85", fillcolor="#ffffff"]
  edge [fontname="Helvetica", fontsize=10, arrowsize=0.7, color="#5b6b85", fontcolor="#2b3648"]
"##;

pub fn write(sketch: &Sketch<'_>, f: &mut Formatter<'_>) -> fmt::Result {
    f.write_str(PREAMBLE)?;
    let root = sketch.shape(StateId::ROOT);
    if root.has_any || !root.notes.is_empty() {
        write_any(StateId::ROOT, label("any state", &root.notes), Indent(1), f)?;
    }
    write_start(sketch, StateId::ROOT, Indent(1), f)?;
    sketch.walk(|indent, visit| match visit {
        Visit::Open(state) => open_cluster(sketch, state, indent, f),
        Visit::Leaf(state) => write_leaf(sketch, state, indent, f),
        Visit::Close => writeln!(f, "{indent}}}"),
    })?;

    for state in sketch.chart.states() {
        for &target in &sketch.shape(state).starts {
            write_arrow(sketch, End::Start(state), End::State(target), "", f)?;
        }
    }
    for parent in sketch.chart.states().skip(1) {
        write_struts(sketch, parent, f)?;
    }
    for Arrow { from, to, label, dashed } in &sketch.arrows {
        let style = if *dashed { ", style=dashed" } else { "" };
        write_arrow(sketch, *from, *to, format_args!("label=<  {}  >{style}", text(label)), f)?;
    }
    writeln!(f, "}}")
}

fn open_cluster(
    sketch: &Sketch<'_>,
    state: StateId,
    indent: Indent,
    f: &mut Formatter<'_>,
) -> fmt::Result {
    let (shape, inner) = (sketch.shape(state), indent.deeper());
    let dashes = if sketch.is_region(state) { ",dashed" } else { "" };
    let (line, fill) = match (shape.lit, indent.0 % 2) {
        (true, _) => ("#c77700", "#fff8e3"),
        (false, 1) => ("#9aa7bd", "#f3f6fb"),
        (false, _) => ("#9aa7bd", "#e6ecf6"),
    };
    writeln!(f, "{indent}subgraph cluster_{} {{", End::State(state))?;
    writeln!(
        f,
        "{inner}graph [label={}, style=\"rounded,filled{dashes}\", color=\"{line}\", fillcolor=\"{fill}\", margin=12]",
        label(&sketch.title(state), &shape.notes)
    )?;
    if shape.has_any {
        write_any(state, "\"any state\"", inner, f)?;
    }
    write_anchors(sketch, state, inner, f)?;
    write_start(sketch, state, inner, f)
}

fn write_any(
    parent: StateId,
    label: impl Display,
    indent: Indent,
    f: &mut Formatter<'_>,
) -> fmt::Result {
    let id = End::Any(parent);
    writeln!(f, "{indent}{id} [label={label}, style=\"rounded,dotted\", fontsize=10, height=0.3]")
}

fn write_start(
    sketch: &Sketch<'_>,
    parent: StateId,
    indent: Indent,
    f: &mut Formatter<'_>,
) -> fmt::Result {
    if sketch.shape(parent).starts.is_empty() {
        return Ok(());
    }
    writeln!(f, "{indent}{} [shape=point, width=0.12, fillcolor=\"#2b3648\"]", End::Start(parent))
}

fn write_leaf(
    sketch: &Sketch<'_>,
    state: StateId,
    indent: Indent,
    f: &mut Formatter<'_>,
) -> fmt::Result {
    let (shape, title) = (sketch.shape(state), sketch.title(state));
    write!(f, "{indent}{} [label={}", End::State(state), label(&title, &shape.notes))?;
    match sketch.chart.kind(state) {
        Kind::Final => f.write_str(", peripheries=2")?,
        kind if kind.is_history() => f.write_str(", shape=ellipse, margin=0.03, fontsize=10")?,
        _ if sketch.is_region(state) => f.write_str(", style=\"rounded,filled,dashed\"")?,
        _ => {}
    }
    if shape.lit {
        f.write_str(", color=\"#c77700\", fillcolor=\"#ffe08a\", penwidth=2")?;
    }
    writeln!(f, "]")
}

/// Graphviz joins only nodes, so an arrow of a parent runs to a hidden node at the top or the bottom
/// of its cluster and is cut at the border. Laying every arrow out downwards, in document order,
/// keeps its label outside of both clusters.
fn write_arrow(
    sketch: &Sketch<'_>,
    from: End,
    to: End,
    attributes: impl Display,
    f: &mut Formatter<'_>,
) -> fmt::Result {
    let position = |end| match end {
        End::State(state) => (state, 0),
        End::Any(state) => (state, 1),
        End::Start(state) => (state, 2),
    };
    let climbs = position(to) < position(from);
    let (upper, lower) = if climbs { (to, from) } else { (from, to) };
    let is_cluster = |end| matches!(end, End::State(state) if sketch.is_parent(state));
    let (tail, head) = (anchor(sketch, upper, Side::Bottom), anchor(sketch, lower, Side::Top));
    write!(f, "  {tail} -> {head} [")?;
    if is_cluster(upper) {
        write!(f, "ltail=cluster_{upper}, ")?;
    }
    if is_cluster(lower) {
        write!(f, "lhead=cluster_{lower}, ")?;
    }
    writeln!(f, "{}{attributes}]", if climbs { "dir=back, " } else { "" })
}

#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "snake_case")]
enum Side {
    Top,
    Bottom,
}

/// The node that stands for `end`. A parent's start dot, if it has one, serves as its top.
fn anchor(sketch: &Sketch<'_>, end: End, side: Side) -> impl Display {
    fmt::from_fn(move |f| match end {
        End::State(state) if !sketch.is_parent(state) => end.fmt(f),
        End::State(state) if side == Side::Top && !sketch.shape(state).starts.is_empty() => {
            End::Start(state).fmt(f)
        }
        End::State(_) => write!(f, "{end}_{side}"),
        _ => end.fmt(f),
    })
}

/// Declares the hidden nodes of `parent`.
fn write_anchors(
    sketch: &Sketch<'_>,
    parent: StateId,
    indent: Indent,
    f: &mut Formatter<'_>,
) -> fmt::Result {
    const HIDDEN: &str = "[shape=point, width=0, height=0, style=invis]";
    let of = |state, side| anchor(sketch, End::State(state), side);
    if sketch.shape(parent).starts.is_empty() {
        writeln!(f, "{indent}{} {HIDDEN}", of(parent, Side::Top))?;
    }
    writeln!(f, "{indent}{} {HIDDEN}", of(parent, Side::Bottom))?;
    Ok(())
}

/// Holds the hidden nodes of `parent` above and below its children.
fn write_struts(sketch: &Sketch<'_>, parent: StateId, f: &mut Formatter<'_>) -> fmt::Result {
    let of = |state, side| anchor(sketch, End::State(state), side);
    let (top, bottom) = (of(parent, Side::Top), of(parent, Side::Bottom));
    let last = sketch.chart.children(parent).last();
    for child in sketch.chart.children(parent) {
        if sketch.shape(parent).starts.is_empty() {
            writeln!(f, "  {top} -> {} [style=invis]", of(child, Side::Top))?;
        }
        // One strut pulls, so that the cluster ends where its children do. More would skew them.
        let weight = u8::from(Some(child) == last);
        writeln!(f, "  {} -> {bottom} [style=invis, weight={weight}]", of(child, Side::Bottom))?;
    }
    Ok(())
}

fn label(title: &str, notes: &[impl AsRef<str>]) -> impl Display {
    fmt::from_fn(move |f| {
        write!(f, "<{}", text(title))?;
        for note in notes {
            write!(f, "<br/><font point-size=\"10\"><i>{}</i></font>", text(note.as_ref()))?;
        }
        f.write_char('>')
    })
}

/// `raw` inside an HTML-like label, where Graphviz still expands escapes such as `\N`.
fn text(raw: &str) -> impl Display {
    fmt::from_fn(move |f| {
        printable(raw).try_for_each(|c| match c {
            '\n' => f.write_str("<br/>"),
            '\\' => f.write_str("\\\\"),
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            _ => f.write_char(c),
        })
    })
}
