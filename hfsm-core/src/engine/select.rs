//! The order in which a tick asks the active states for a transition.

use super::condition::select_condition;
use super::domain::compute_transitions;
use super::exit_set::find_vetoing_state;
use crate::chart::{Class, EdgeId, Features, Outline, StateId};
use crate::error::Error;
use crate::program::{Answer, ContextIn, Leaf, Program, StateHandle, Visitor};
use crate::runtime::{TransitionRequest, VetoPolicy, View, to_nanos};

/// The sources of one state's transitions, in the order in which they are asked.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(crate) enum Stage {
    /// Nothing has been asked yet.
    Start,
    /// `every` actions that are due.
    Intervals,
    /// The parked request, if this state vetoed it.
    Parked,
    /// What this state's hooks have requested.
    Requests,
    /// `when` edges, as declared.
    Conditions,
    /// Due `after` edges: the earliest first, then as declared.
    Timeouts,
    Check,
    End,
}

/// A position in that order. As a result it is where something was found, and as a cursor where the
/// search begins.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Candidate {
    pub state: StateId,
    pub stage: Stage,
    /// A request or a condition has named an active state, which ends this state's requests, its
    /// conditions that are not forced, and its `check` hooks.
    has_stayed: bool,
    /// It is a timer that fires in [deadline order](super::timer) with those of other states.
    pub has_deadline: bool,
    /// The id of an edge, or the target of the `check` hook. In a cursor, one more than the id of the
    /// last edge that was tried.
    pub index: u32,
}

/// What counts as a candidate.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Round {
    Tick,
    /// Only requests, as during run-to-completion.
    Requests,
}

impl Candidate {
    pub const START: Self = Self::at(StateId::ROOT, Stage::Start);
    pub const END: Self = Self::at(StateId(u16::MAX), Stage::End);

    #[cfg_attr(not(debug_assertions), inline(always))]
    const fn at(state: StateId, stage: Stage) -> Self {
        Self { state, stage, has_stayed: false, has_deadline: false, index: 0 }
    }

    /// The cursor that follows this candidate, which did not switch.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn advance(self, has_stayed: bool) -> Self {
        match self.stage {
            Stage::Start => self,
            Stage::Intervals => Self { stage: Stage::Parked, ..self },
            Stage::Parked => Self { stage: Stage::Requests, ..self },
            Stage::Requests => Self { has_stayed, ..self },
            Stage::Conditions | Stage::Timeouts => Self { index: self.index + 1, ..self },
            Stage::Check | Stage::End => self.skip_state(),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn skip_state(self) -> Self {
        Self { stage: Stage::End, ..self }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn edge(self) -> Option<EdgeId> {
        if matches!(self.stage, Stage::Conditions | Stage::Timeouts) {
            Some(EdgeId(self.index))
        } else {
            None
        }
    }

    /// The state that the `check` hook named; `None` if the chart lacks it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn check_target(self) -> Option<StateId> {
        StateId(self.index as u16).unless_root()
    }
}

/// The first candidate at or after `cursor` in the lane of `leaf`, parent first. Unless it
/// `HAS_REQUESTS`, it skips the states that could have nothing else.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn select_candidate<const HAS_REQUESTS: bool, P: Program, L: Leaf<P>>(
    view: &View<'_, P>,
    leaf: L,
    cursor: Candidate,
    round: Round,
    cx: &ContextIn<'_, P>,
) -> Option<Candidate> {
    let first_depth = if uses!(P, view.outline(), REGIONS) {
        get_lane_depth(view.outline(), leaf.id())
    } else {
        0
    };
    leaf.walk::<false, _>(
        view.program,
        first_depth,
        &mut SelectCandidate::<HAS_REQUESTS, _> { view, cursor, round, cx },
    )
}

/// The depth from which the lane of `leaf` is walked. Even a root without hooks can have requests: those
/// of an action whose source has exited.
#[cfg_attr(not(debug_assertions), inline(always))]
fn get_lane_depth(outline: &Outline, leaf: StateId) -> u16 {
    if outline.node(leaf).lane == 0 { 0 } else { outline.node(leaf).lane_depth }
}

struct SelectCandidate<'r, 'a, 'c, const HAS_REQUESTS: bool, P: Program> {
    view: &'r View<'a, P>,
    cursor: Candidate,
    round: Round,
    cx: &'r ContextIn<'c, P>,
}

impl<const HAS_REQUESTS: bool, P: Program> Visitor<P>
    for SelectCandidate<'_, '_, '_, HAS_REQUESTS, P>
{
    type Output = Candidate;
    const FILTER: Features = if HAS_REQUESTS { Features::STATE } else { Features::TICK_SOURCES };

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn visit<S: StateHandle<P>>(&mut self, state: S) -> Option<Candidate> {
        if state.id() < self.cursor.state {
            return None;
        }
        let cursor = if state.id() == self.cursor.state {
            self.cursor
        } else {
            Candidate::at(state.id(), Stage::Start)
        };
        select_in_state::<HAS_REQUESTS, _, _>(self.view, state, cursor, None, self.round, self.cx)
    }
}

/// The first candidate of `state` in a tick.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn select_first_candidate<P: Program, S: StateHandle<P>>(
    view: &View<'_, P>,
    state: S,
    cx: &ContextIn<'_, P>,
) -> Option<Candidate> {
    let cursor = Candidate::at(state.id(), Stage::Start);
    select_in_state::<true, _, _>(view, state, cursor, None, Round::Tick, cx)
}

/// The candidate that `answer` leads to, or else the cursor after its state.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn select_from_answer<P: Program>(
    view: &View<'_, P>,
    answer: Answer,
    cx: &ContextIn<'_, P>,
) -> Result<Candidate, Candidate> {
    let cursor = match answer {
        Answer::Intervals(state) => Candidate::at(state, Stage::Intervals),
        Answer::Edge(edge) => Candidate {
            index: edge.0,
            ..Candidate::at(view.outline().edge(edge).source, Stage::Conditions)
        },
        Answer::Timeouts(state) => {
            Candidate { index: u32::MAX, ..Candidate::at(state, Stage::Conditions) }
        }
        Answer::Check { state, .. } => Candidate::at(state, Stage::Check),
        Answer::Failed => unreachable!("a probe cannot fail"),
    };
    let state = view.program.get_state(cursor.state);
    select_in_state::<false, _, _>(view, state, cursor, Some(answer), Round::Tick, cx)
        .ok_or(cursor.skip_state())
}

/// The first candidate of `state` at or after `cursor`. The hook that has given `answer` is not asked again.
#[cfg_attr(not(debug_assertions), inline(always))]
fn select_in_state<const HAS_REQUESTS: bool, P: Program, S: StateHandle<P>>(
    view: &View<'_, P>,
    state: S,
    cursor: Candidate,
    answer: Option<Answer>,
    round: Round,
    cx: &ContextIn<'_, P>,
) -> Option<Candidate> {
    let (id, node, pending) = (state.id(), state.node(), &view.call.pending);
    let (is_tick, mut has_stayed) = (round == Round::Tick, cursor.has_stayed);

    if uses!(S, node, INTERVALS)
        && is_tick
        && cursor.stage <= Stage::Intervals
        && has_due_timer(view, id, Class::Every)
    {
        return Some(Candidate { has_deadline: true, ..Candidate::at(id, Stage::Intervals) });
    }
    if HAS_REQUESTS && !pending.is_empty() {
        if pending.uses_queues()
            && is_tick
            && cursor.stage <= Stage::Parked
            && view.queues.has_vetoed_parked(id)
        {
            return Some(Candidate::at(id, Stage::Parked));
        }
        if cursor.stage <= Stage::Requests
            && !has_stayed
            && pending.has_eligible_request(view.outline(), view.queues, id)
        {
            return Some(Candidate::at(id, Stage::Requests));
        }
    }
    if uses!(S, node, CONDITIONS) && is_tick && cursor.stage <= Stage::Conditions {
        let is_enabled = matches!(answer, Some(Answer::Edge(_)));
        let edge = select_condition(view, state, cursor.index, is_enabled, &mut has_stayed, cx);
        if let Some(EdgeId(index)) = edge {
            return Some(Candidate { has_stayed, index, ..Candidate::at(id, Stage::Conditions) });
        }
    }
    if uses!(S, node, TIMEOUTS)
        && is_tick
        && cursor.stage <= Stage::Timeouts
        && has_due_timer(view, id, Class::After)
    {
        let mut last =
            if cursor.stage == Stage::Timeouts { Some(EdgeId(cursor.index - 1)) } else { None };
        while let Some(edge) = find_due_timeout(view, id, last) {
            let has_deadline =
                view.configuration().visit(id).is_punctual(edge, to_nanos(view.call.dt));
            if has_deadline
                || !view.outline().edge(edge).guarded
                || state.find_enabled_edge(edge.0..edge.0 + 1, view, cx).is_some()
            {
                return Some(Candidate {
                    state: id,
                    stage: Stage::Timeouts,
                    has_stayed,
                    has_deadline,
                    index: edge.0,
                });
            }
            last = Some(edge);
        }
    }
    if uses!(S, node, CHECK_HOOKS) && is_tick && cursor.stage <= Stage::Check && !has_stayed {
        let target = match answer {
            Some(Answer::Check { target, .. }) => target.unless_root(),
            _ => view.outline().find_from(id, state.check(view, cx)?),
        };
        if !matches!(target, Some(target) if view.is_stay(target)) {
            let index = target.unwrap_or(StateId::ROOT).0.into();
            return Some(Candidate { index, ..Candidate::at(id, Stage::Check) });
        }
    }
    None
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn has_due_timer<P: Program>(view: &View<'_, P>, state: StateId, class: Class) -> bool {
    let (visit, dt) = (view.configuration().visit(state), to_nanos(view.call.dt));
    for timer in view.outline().edges_in(state, class) {
        if visit.is_due(timer, dt) {
            return true;
        }
    }
    false
}

/// The due `after` edge of `state` that follows `last`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn find_due_timeout<P: Program>(
    view: &View<'_, P>,
    state: StateId,
    last: Option<EdgeId>,
) -> Option<EdgeId> {
    let (visit, dt) = (view.configuration().visit(state), to_nanos(view.call.dt));
    let mut earliest = None;
    for timer in view.outline().edges_in(state, Class::After) {
        if visit.is_due(timer, dt)
            && last.is_none_or(|last| visit.rank_timer(timer, dt) > visit.rank_timer(last, dt))
            && earliest
                .is_none_or(|earliest| visit.rank_timer(timer, dt) < visit.rank_timer(earliest, dt))
        {
            earliest = Some(timer);
        }
    }
    earliest
}

/// A candidate has no room for an unknown name, so the `check` hook of `state` is asked again.
pub(super) fn resolve_check_target<P: Program>(
    view: &View<'_, P>,
    state: StateId,
    cx: &ContextIn<'_, P>,
) -> Result<StateId, Error> {
    view.program
        .get_state(state)
        .check(view, cx)
        .map_or(Ok(state), |name| view.outline().resolve_from(state, name))
}

/// The state to which the conditions, timeouts and `check` hooks would switch now.
pub(crate) fn find_next_state<P: Program>(
    view: &View<'_, P>,
    cx: &ContextIn<'_, P>,
) -> Result<Option<StateId>, Error> {
    for source in
        view.configuration().active_states().filter(|&state| !view.is_entry_pending(state))
    {
        let (state, mut cursor) =
            (view.program.get_state(source), Candidate::at(source, Stage::Conditions));
        while let Some(candidate) =
            select_in_state::<false, _, _>(view, state, cursor, None, Round::Tick, cx)
        {
            let request = if candidate.stage == Stage::Check {
                let target = candidate
                    .check_target()
                    .map_or_else(|| resolve_check_target(view, source, cx), Ok)?;
                TransitionRequest::from_check(source, target)
            } else {
                TransitionRequest::from_edge(view.outline(), EdgeId(candidate.index))
            };
            let (target, is_vetoed) = predict_transition(view, request, cx)?;
            if target.is_some() && !is_vetoed {
                return Ok(target);
            }
            cursor = candidate.advance(false);
        }
    }
    Ok(None)
}

/// The first state that `request` would switch to, and whether a state would veto it.
pub(super) fn predict_transition<P: Program>(
    view: &View<'_, P>,
    request: TransitionRequest,
    cx: &ContextIn<'_, P>,
) -> Result<(Option<StateId>, bool), Error> {
    let (mut target, mut is_vetoed) = (None, false);
    compute_transitions(view, request, 0, &mut |transition| {
        target.get_or_insert(transition.target);
        is_vetoed = is_vetoed
            || (request.policy != VetoPolicy::Ignore
                && find_vetoing_state(view, &transition, cx).is_some());
    })?;
    Ok((target, is_vetoed))
}
