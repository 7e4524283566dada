//! Finds likely mistakes in a valid chart, without running it.

use alloc::collections::BTreeMap;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::coverage::{ancestry, edge_text};
use crate::{EdgeId, Effect, Kind, Name, Outline, Reason, StateId, Trigger};

/// A likely mistake in a chart, as far as its declared edges tell.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Lint {
    /// No chain of defaults and declared edges leads from the start to this state.
    #[error("no edge reaches `{state}`; add one, or declare a hook's switch with `may_switch_to`")]
    Unreachable {
        /// The state.
        state: Name,
    },
    /// Another edge of the same state always fires first.
    #[error("in `{state}`, `{edge}` never fires, as `{by}` comes first; guard that, or remove one")]
    Shadowed {
        /// The state that declares both edges.
        state: Name,
        /// The edge that never fires.
        edge: String,
        /// The edge that fires instead.
        by: String,
    },
    /// An `always` edge has neither a guard nor a target, so it is enabled again as soon as it is taken.
    #[error(
        "in `{state}`, `{edge}` repeats for ever, unless its action makes the machine leave; \
         give it a guard or a target"
    )]
    EndlessAlways {
        /// The state that declares the edge.
        state: Name,
        /// The edge.
        edge: String,
    },
    /// A condition whose target is active means *stay*, and then a later one of its state is not asked.
    #[error(
        "in `{state}`, `{edge}` is not asked while `{by}` holds and its target is active; \
         `force` the edge that must win"
    )]
    HiddenCondition {
        /// The state that declares both edges.
        state: Name,
        /// The edge that is not asked.
        edge: String,
        /// The earlier edge, whose target can be active together with `state`.
        by: String,
    },
}

/// Lists the states that no declared edge reaches, then the edges that another one shadows, then endless
/// `always` edges and hidden conditions.
///
/// Hooks are opaque: a guard may be false, `can_exit` may veto and `choose` may pick any descendant.
/// Events are compared by their patterns in a derived chart, and by their edges' labels in a built one.
/// A state that only the host switches to is listed.
///
/// ```
/// use hfsm_core::{Life, Lint, Statechart, States, lint};
///
/// let mut states = States::<Life>::new();
/// states.add("Idle");
/// states.add("Secret");
/// let chart = states.chart(Statechart)?;
/// assert_eq!(lint(chart.outline()), [Lint::Unreachable { state: "Secret".into() }]);
/// # Ok::<(), hfsm_core::BuildError>(())
/// ```
pub fn lint(chart: &Outline) -> Vec<Lint> {
    let shadows = find_shadows(chart);
    let is_reached = find_reached(chart, &shadows);
    let get_source = |edge| chart.name(chart.edge(edge).source()).clone();
    let unreachable = (chart.states().filter(|state| !is_reached[state.index()]))
        .map(|state| Lint::Unreachable { state: chart.name(state).clone() });
    let shadowed = shadows.iter().map(|(&edge, &by)| Lint::Shadowed {
        state: get_source(edge),
        edge: edge_text(chart, edge),
        by: chart.explain(Reason::Edge(by)).to_string(),
    });
    let endless = (chart
        .edges()
        .filter(|edge| !shadows.contains_key(edge) && is_endless(chart, *edge)))
    .map(|edge| Lint::EndlessAlways { state: get_source(edge), edge: edge_text(chart, edge) });
    let hidden =
        chart.states().flat_map(|state| find_hidden_conditions(chart, state)).map(|(edge, by)| {
            Lint::HiddenCondition {
                state: get_source(edge),
                edge: edge_text(chart, edge),
                by: edge_text(chart, by),
            }
        });
    unreachable.chain(shadowed).chain(endless).chain(hidden).collect()
}

/// Returns `true` if `id` is an `always` edge that no guard, target or earlier edge ends.
fn is_endless(chart: &Outline, id: EdgeId) -> bool {
    let edge = chart.edge(id);
    // With an action, this is a loop that runs until the guard of the earlier edge holds.
    let has_loop_exit = || {
        let mut earlier = chart
            .edges_from(edge.source())
            .take_while(|&other| other != id)
            .map(|other| chart.edge(other));
        edge.acts && earlier.any(|other| other.trigger() == Trigger::Always && !other.only_acts())
    };
    edge.trigger() == Trigger::Always && edge.only_acts() && !edge.is_guarded() && !has_loop_exit()
}

/// Each condition of `state` that a stay can hide, with the first condition that does so. If either is
/// forced, the chart has declared which one wins.
fn find_hidden_conditions(chart: &Outline, state: StateId) -> Vec<(EdgeId, EdgeId)> {
    let is_plain_condition =
        |&id: &EdgeId| chart.edge(id).trigger() == Trigger::When && !chart.edge(id).is_forced();
    let are_complementary = |left, right| {
        let is_negation = |left: &str, right| left.strip_prefix('!') == Some(right);
        (chart.label(left).zip(chart.label(right)))
            .is_some_and(|(left, right)| is_negation(left, right) || is_negation(right, left))
    };
    let (mut stays, mut hidden) = (Vec::new(), Vec::new());
    for edge in chart.edges_from(state).filter(is_plain_condition) {
        let hides = |&&stay: &&EdgeId| {
            chart.targets(stay) != chart.targets(edge) && !are_complementary(stay, edge)
        };
        hidden.extend(stays.iter().find(hides).map(|&stay| (edge, stay)));
        stays.extend(can_stay(chart, edge).then_some(edge));
    }
    hidden
}

/// Returns `true` if the targets of the condition `id` can be active while its source is.
fn can_stay(chart: &Outline, id: EdgeId) -> bool {
    let (edge, source) = (chart.edge(id), chart.edge(id).source());
    let can_coexist = |&target: &StateId| {
        let state = chart.resolve_history(target);
        let common = ancestry(chart, source).find(|&outer| chart.contains(outer, state));
        target != source
            && common.is_some_and(|common| [source, state].contains(&common) || chart.kind(common) == Kind::Parallel)
            // A final child of the root finishes the machine.
            && (chart.kind(state), chart.parent(state)) != (Kind::Final, Some(StateId::ROOT))
    };
    !edge.reenters() && !chart.targets(id).is_empty() && chart.targets(id).iter().all(can_coexist)
}

/// By the index of the state, whether a run along the edges that are not shadowed can get there.
fn find_reached(chart: &Outline, shadows: &BTreeMap<EdgeId, EdgeId>) -> Vec<bool> {
    let states = Vec::from_iter(chart.states());
    let mut reached = alloc::vec![false; states.len()];
    // Passing through a parent on the way to a descendant does not enter its default; naming it does.
    let mut named = reached.clone();
    let mut targets = alloc::vec![StateId::ROOT];
    while let Some(target) = targets.pop() {
        if core::mem::replace(&mut named[target.index()], true) {
            continue;
        }
        targets.extend(chart.defaults(target));
        if chart.kind(target).is_history() && chart.defaults(target).is_empty() {
            targets.extend(chart.parent(target));
        }
        if chart.may_choose(target) {
            let after = states[target.index()..].iter().copied();
            targets.extend(after.take_while(|&state| chart.contains(target, state)));
        }
        for state in ancestry(chart, target) {
            if core::mem::replace(&mut reached[state.index()], true) {
                break;
            }
            if chart.kind(state) == Kind::Parallel {
                targets.extend(chart.children(state).filter(|&c| !chart.kind(c).is_history()));
            }
            for edge in chart.edges_from(state).filter(|edge| !shadows.contains_key(edge)) {
                if chart.edge(edge).trigger() != Trigger::Default {
                    targets.extend(chart.targets(edge));
                }
            }
        }
    }
    reached
}

/// What edges compete for. Of those of one state that want the same, only one fires.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Contest<'a> {
    Event(&'a str),
    Done(StateId),
    Always,
    Time,
    Ticks,
}

/// Each shadowed edge, with the edge that shadows it.
fn find_shadows(chart: &Outline) -> BTreeMap<EdgeId, EdgeId> {
    // By the index of the state, whether it or a descendant may veto.
    let mut vetoes: Vec<bool> = chart.states().map(|state| chart.may_veto(state)).collect();
    for state in chart.states().rev() {
        if let Some(parent) = chart.parent(state) {
            vetoes[parent.index()] |= vetoes[state.index()];
        }
    }

    let mut shadows = BTreeMap::new();
    for state in chart.states() {
        let mut rivals: Vec<_> =
            chart.edges_from(state).filter_map(|edge| Some((entry(chart, edge)?, edge))).collect();
        rivals.sort();
        for rivals in rivals.chunk_by(|((a, _), _), ((b, _), _)| a == b) {
            let mut edges = rivals.iter().map(|&(_, edge)| edge);
            if let Some(winner) = edges.find(|&edge| always_wins(chart, edge, &vetoes)) {
                shadows.extend(edges.map(|edge| (edge, winner)));
            }
        }
    }
    for rows in chart.overlaps.chunk_by(|(left, [left_edge, ..]), (right, [right_edge, ..])| {
        (left, left_edge) == (right, right_edge)
    }) {
        let (state, [edge, ..]) = rows[0];
        let get_edge = |index| chart.edges_from(state).nth(index);
        let winners = rows.chunk_by(|(_, left), (_, right)| left[1] == right[1]).map(|rows| {
            let mut covering = rows.iter().filter_map(|&(_, [.., other])| get_edge(other));
            covering.find(|&other| always_wins(chart, other, &vetoes))
        });
        // Each alternative of the pattern needs a winner.
        shadows.extend(
            get_edge(edge).zip(winners.collect::<Option<Vec<_>>>().map(|winners| winners[0])),
        );
    }
    shadows
}

/// The contest of `edge`, and how long it waits.
fn entry(chart: &Outline, edge: EdgeId) -> Option<(Contest<'_>, u128)> {
    Some(match chart.edge(edge).trigger() {
        // The patterns of a derived chart are in `overlaps`.
        Trigger::Event if chart.key == 0 => (Contest::Event(chart.label(edge)?), 0),
        Trigger::Done(state) => (Contest::Done(state), 0),
        Trigger::Always => (Contest::Always, 0),
        Trigger::After(delay) => (Contest::Time, delay.as_nanos()),
        Trigger::AfterTicks(ticks) => (Contest::Ticks, ticks.into()),
        _ => return None,
    })
}

/// Whether `id` is sure to be taken on its turn, so that no later rival gets one.
fn always_wins(chart: &Outline, id: EdgeId, vetoes: &[bool]) -> bool {
    let edge = chart.edge(id);
    let is_timer = matches!(edge.trigger(), Trigger::After(_) | Trigger::AfterTicks(_));
    if edge.is_guarded() || edge.effect() != Effect::Switch {
        return false;
    }
    // Timers are independent: one silences the others only by ending the state.
    let Some(&target) = chart.targets(id).first() else { return !is_timer };
    let source = edge.source();
    let left = ancestry(chart, source).take_while(|&state| !chart.contains(state, target)).last();
    let ends_source = match left.and_then(|state| chart.parent(state)) {
        Some(shared) => chart.kind(shared) != Kind::Parallel,
        None => target == source,
    };
    // An edge into another region leaves states there, and a rule may leave shared parents too.
    let scope = if ends_source { left.unwrap_or(source) } else { StateId::ROOT };
    let may_be_vetoed =
        vetoes[scope.index()] || ancestry(chart, source).any(|state| chart.may_veto(state));
    (ends_source || !is_timer) && (edge.is_forced() || !may_be_vetoed)
}
