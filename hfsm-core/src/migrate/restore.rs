//! Restoring a snapshot in a chart: the one judge of what a chart can hold. No hook runs here.

use alloc::vec::Vec;
use core::time::Duration;

use smallvec::SmallVec;

use super::schema::{POSTPONED_EVENTS, QUEUED_EVENTS};
use super::snapshot::{HistoryRecord, Phase, Snapshot, StackFrame, Visit};
use super::{Loss, Mapping, Schema, StateIndex};
use crate::chart::{Features, Outline, StateId, TransitionDomain};
use crate::engine::Interpreter;
use crate::lifecycle::Lifecycle;
use crate::machine::Machine;
use crate::name::Name;
use crate::program::{Chart, Program};
use crate::runtime::{
    Configuration, ConfigurationMut, ParkedRequest, Progress, Stack, Status, Storage,
};

/// How much of a snapshot a chart could hold.
#[derive(Default)]
pub(crate) struct Restoration<'a> {
    /// The visits that continue, sorted by their state in the new chart.
    pub kept: SmallVec<(StateId, &'a Visit), 8>,
    pub lost: Vec<Loss>,
}

impl<'a> Restoration<'a> {
    /// Writes `snapshot` to `machine`, which has not started and whose chart `mapping` leads to. Its
    /// data is left unchanged, and its configuration may lack states.
    #[inline(always)]
    pub fn restore<D: Chart>(
        machine: &mut Machine<D>,
        schema: &Schema,
        mapping: &Mapping,
        snapshot: &'a Snapshot,
    ) -> Self {
        debug_assert_eq!(machine.status(), Status::Fresh);
        machine.header.set_status(snapshot.status);
        let interpreter = machine.create_interpreter(Duration::ZERO);
        let (outline, mut result) = (interpreter.runtime.program.outline(), Self::default());
        let Self { kept, lost } = &mut result;
        Restorer { outline, schema, mapping, interpreter, kept, lost }.restore_all(snapshot);
        result
    }
}

struct Restorer<'a, 'm, P: Program> {
    outline: &'m Outline,
    schema: &'m Schema,
    mapping: &'m Mapping,
    interpreter: Interpreter<'m, P, ()>,
    kept: &'m mut SmallVec<(StateId, &'a Visit), 8>,
    lost: &'m mut Vec<Loss>,
}

impl<'a, P: Program> Restorer<'a, '_, P> {
    #[inline(always)]
    fn configuration(&self) -> Configuration<'_> {
        self.interpreter.runtime.configuration()
    }

    #[inline(always)]
    fn configuration_mut(&mut self) -> ConfigurationMut<'_> {
        self.interpreter.runtime.configuration_mut()
    }

    fn find_state(&self, state: StateIndex) -> Option<StateId> {
        self.mapping.get(state).id
    }

    /// The name of `state` in the old chart.
    #[cold]
    fn get_name(&self, state: StateIndex) -> Name {
        self.schema.get_name(state).clone()
    }

    #[inline(always)]
    fn find_kept_visit(&self, state: StateId) -> Option<&'a Visit> {
        // Visits mostly come in document order, so most searches are past the end.
        self.kept.last().filter(|&&(last, _)| state <= last)?;
        self.kept.binary_search_by_key(&state, |&(id, _)| id).ok().map(|index| self.kept[index].1)
    }

    fn restore_all(&mut self, snapshot: &'a Snapshot) {
        let unknown =
            snapshot.extensions.iter().filter(|extension| extension.name != POSTPONED_EVENTS);
        for extension in self.schema.extensions.iter().chain(unknown) {
            self.lost.push(match extension.name.as_str() {
                QUEUED_EVENTS => Loss::QueuedEvents,
                _ => Loss::Extension(extension.name.clone()),
            });
        }
        for record in &snapshot.history {
            if self.restore_history(record).is_none() {
                self.lost.push(Loss::History(self.get_name(record.parent)));
            }
        }
        match snapshot.status {
            Status::Running => self.restore_running(snapshot),
            Status::Finished => self.restore_finished(snapshot),
            Status::Fresh | Status::Stopped => {}
        }
        self.restore_previous(snapshot);
        if let Some(parked) = &snapshot.parked {
            let vetoed_by =
                self.find_state(parked.vetoed_by).filter(|&id| self.find_kept_visit(id).is_some());
            match self.find_state(parked.target).zip(vetoed_by) {
                Some((target, vetoed_by)) => {
                    _ = self
                        .interpreter
                        .runtime
                        .replace_parked(Some(ParkedRequest { target, vetoed_by }))
                }
                None => self.lost.push(Loss::Parked(self.get_name(parked.target))),
            }
        }
    }

    fn restore_running(&mut self, snapshot: &'a Snapshot) {
        if self.outline.node(StateId::ROOT).has(Features::VISIT) {
            match &snapshot.root {
                Some(root) if root.phase == Phase::EntryPending && !self.can_defer_entry() => {
                    // No state has had a hook yet, so the machine can simply start again.
                    self.interpreter.runtime.header.set_status(Status::Fresh);
                    return self.lost.push(self.describe_lost_entry(root));
                }
                Some(root) => self.keep_visit(StateId::ROOT, root),
                // The root has only now gained hooks or edges.
                None => self.write_visit(StateId::ROOT, &Visit::new(StateIndex::ROOT, 0)),
            }
        } else {
            self.lost.extend_from_slice(&self.mapping.get(StateIndex::ROOT).timers.edits);
        }
        if snapshot.has_pending_entries && self.can_defer_entry() {
            self.interpreter.runtime.header.set_has_pending_entries(true);
        }
        snapshot.active.iter().for_each(|visit| self.restore_visit(visit, None));
        if !snapshot.stack.is_empty() {
            self.restore_stack(&snapshot.stack);
        }
    }

    fn restore_finished(&mut self, snapshot: &Snapshot) {
        let outline = self.outline;
        self.interpreter.runtime.header.set_status(Status::Stopped);
        let Some(visit) = snapshot.active.first() else { return };
        let Some(state) = self
            .find_state(visit.state)
            .filter(|&state| outline.node(state).has(Features::TERMINAL))
        else {
            return self.lost.push(Loss::Finish(self.get_name(visit.state)));
        };
        self.interpreter.runtime.header.set_status(Status::Finished);
        let mut configuration = self.configuration_mut();
        configuration.activate(state);
        if outline.node(StateId::ROOT).has(Features::VISIT) {
            configuration
                .visit(StateId::ROOT)
                .set_signed_age(snapshot.root.as_ref().unwrap_or(visit).age);
        }
        configuration.visit(state).set_signed_age(visit.age);
    }

    /// Undoes the pushes from the latest to the oldest, so that each frame's states are judged in the
    /// configuration from which they were suspended. Meanwhile the frames hold the states that replaced them.
    #[cold]
    fn restore_stack(&mut self, pushes: &'a [StackFrame]) {
        let mut frame_count = 0;
        for push in pushes.iter().rev() {
            let has_room = frame_count < self.outline.limits.stack as usize;
            let Some((pushed, parent)) = self.resolve_push(push).filter(|_| has_room) else {
                self.lost.push(Loss::Push(self.get_name(push.pushed)));
                for visit in &push.suspended {
                    let loss = self.identify_state(visit).err();
                    self.lost
                        .push(loss.unwrap_or_else(|| Loss::Stranded(self.get_name(visit.state))));
                }
                continue;
            };
            self.interpreter.runtime.push_frame(pushed, parent);
            frame_count += 1;
            self.configuration_mut().clear(TransitionDomain::below(parent));
            push.suspended.iter().for_each(|visit| self.restore_visit(visit, Some(parent)));
        }
        if frame_count > 0 {
            let runtime = &mut self.interpreter.runtime;
            let mut stack = core::mem::replace(runtime.queues.stack_mut(), Stack::EMPTY);
            stack.reverse(self.outline);
            (0..frame_count).for_each(|index| runtime.swap_frame(&mut stack, index));
            *runtime.queues.stack_mut() = stack;
        }
    }

    /// The pushed state and the parent of the suspended branch, if a pop could exchange one for the other.
    fn resolve_push(&self, push: &StackFrame) -> Option<(StateId, StateId)> {
        let outline = self.outline;
        let (pushed, visit) = (self.find_state(push.pushed)?, push.suspended.first()?);
        let branch = self.identify_state(visit).ok()?;
        let parent = outline.node(branch).parent;
        (self.configuration().is_active(pushed)
            && outline.is_descendant(pushed, parent)
            && !outline.node(parent).is_parallel()
            && self.is_legal(branch, visit, true))
        .then_some((pushed, parent))
    }

    /// The state that `visit` names, if it still has the same parent.
    #[inline(always)]
    fn identify_state(&self, visit: &Visit) -> Result<StateId, Loss> {
        let mapped = self.mapping.get(visit.state);
        match mapped.id {
            Some(state) if mapped.has_same_parent => Ok(state),
            Some(_) => Err(Loss::Moved(self.get_name(visit.state))),
            None => Err(Loss::Removed(self.get_name(visit.state))),
        }
    }

    /// Returns `true` if `state` can have a visit at all: only one, and with no first phase pending
    /// where it would come too late.
    #[inline(always)]
    fn is_legal(&self, state: StateId, visit: &Visit, is_suspended: bool) -> bool {
        let node = self.outline.node(state);
        let is_in_order = if visit.phase == Phase::EntryPending {
            !is_suspended
        } else {
            !self.can_defer_entry()
                || (self.find_kept_visit(node.parent))
                    .is_none_or(|parent| parent.phase != Phase::EntryPending)
        };
        is_in_order && !node.kind.is_history() && self.find_kept_visit(state).is_none()
    }

    /// Adds `visit` to the configuration, or records why not. `suspended_below` confines it to a branch.
    #[inline(always)]
    fn restore_visit(&mut self, visit: &'a Visit, suspended_below: Option<StateId>) {
        match self.validate_visit(visit, suspended_below) {
            Ok(state) => self.keep_visit(state, visit),
            Err(loss) => self.lost.push(loss),
        }
    }

    #[inline(always)]
    fn validate_visit(
        &self,
        visit: &Visit,
        suspended_below: Option<StateId>,
    ) -> Result<StateId, Loss> {
        let (outline, configuration) = (self.outline, self.configuration());
        let state = self.identify_state(visit)?;
        let parent = outline.node(state).parent;
        if !configuration.is_active(parent) {
            return Err(Loss::Stranded(self.get_name(visit.state)));
        }
        let accepts_child =
            outline.node(parent).is_parallel() || configuration.leaf_in_lane_of(parent) == parent;
        if !accepts_child
            || !self.is_legal(state, visit, suspended_below.is_some())
            || !outline.is_descendant(state, suspended_below.unwrap_or(StateId::ROOT))
        {
            return Err(Loss::Illegal(self.get_name(visit.state)));
        }
        if visit.phase == Phase::EntryPending && !self.can_defer_entry() {
            return Err(self.describe_lost_entry(visit));
        }
        Ok(state)
    }

    fn can_defer_entry(&self) -> bool {
        self.outline.has(Features::DEFERRED_ENTRY)
    }

    fn describe_lost_entry(&self, visit: &Visit) -> Loss {
        Loss::Phase {
            state: self.get_name(visit.state),
            phase: self.interpreter.runtime.program.rule().first.name().into(),
        }
    }

    #[inline(always)]
    fn keep_visit(&mut self, state: StateId, visit: &'a Visit) {
        self.configuration_mut().activate(state);
        self.write_visit(state, visit);
        if self.kept.last().is_none_or(|&(last, _)| last < state) {
            self.kept.push((state, visit));
        } else {
            self.kept.insert(self.kept.partition_point(|&(id, _)| id < state), (state, visit));
        }
    }

    #[inline(always)]
    fn write_visit(&mut self, state: StateId, visit: &Visit) {
        // The engine clamps ages often enough that none exceeds this, and relies on that.
        self.configuration_mut().visit(state).set_signed_age(visit.age);
        self.write_phase(state, visit);
        let timers = &self.mapping.get(visit.state).timers;
        if timers.is_empty() {
            return;
        }
        self.lost.extend_from_slice(&timers.edits);
        if !timers.write_deadlines(visit, &mut self.configuration_mut().visit(state)) {
            self.lost.push(Loss::Timer(self.outline.name(state).clone()));
        }
    }

    #[inline(always)]
    fn write_phase(&mut self, state: StateId, visit: &Visit) {
        let is_steady = self.interpreter.runtime.program.rule().steady;
        let (phase, tick_count) = match visit.phase {
            Phase::EntryPending => return self.interpreter.defer_entry(state),
            Phase::Steady => (P::Life::UPDATE, 0),
            Phase::Counted { index, tick_count } => {
                let name = &self.schema.phases[index as usize];
                match P::Life::ALL.iter().find(|phase| *name == phase.name()) {
                    Some(&phase)
                        if phase == P::Life::UPDATE || (!is_steady && phase != P::Life::EXIT) =>
                    {
                        (phase, tick_count)
                    }
                    _ => {
                        self.lost.push(Loss::Phase {
                            state: self.get_name(visit.state),
                            phase: name.clone(),
                        });
                        (P::Life::UPDATE, 0)
                    }
                }
            }
        };
        if self.outline.has(Features::STORED_PHASES) {
            let progress =
                Progress { phase: phase.index() as u16, is_entry_pending: false, tick_count };
            self.configuration_mut().visit(state).set_progress(progress);
        }
    }

    /// All of one parent's history is kept, or none of it.
    fn restore_history(&mut self, record: &HistoryRecord) -> Option<()> {
        let outline = self.outline;
        let parent = self
            .find_state(record.parent)
            .filter(|&state| outline.node(state).has(Features::HISTORY))?;
        let find_descendant = |&index| {
            self.find_state(index).filter(|&state| {
                outline.is_descendant(state, parent) && !outline.kind(state).is_history()
            })
        };
        let mut states = record.states.iter().map(find_descendant).collect::<Option<Vec<_>>>()?;
        states.sort_unstable();
        let is_new = self.configuration().recorded_leaves(parent).next().is_none();
        if !is_new || !states.array_windows().all(|&[a, b]| are_in_different_regions(outline, a, b))
        {
            return None;
        }
        for state in states {
            self.configuration_mut().record_leaf(parent, outline.node(state).lane.into(), state);
        }
        Some(())
    }

    fn restore_previous(&mut self, snapshot: &Snapshot) {
        let Self { outline, schema, mapping, .. } = *self;
        let mut missing = Vec::new();
        let mut find = |index: Option<StateIndex>| {
            let Some(index) = index else { return StateId::ROOT };
            mapping.get(index).id.unwrap_or_else(|| {
                missing.push(schema.get_name(index).clone());
                StateId::ROOT
            })
        };
        let previous = find(snapshot.previous);
        self.configuration_mut().set_previous(StateId::ROOT, previous);

        let mut next_lane = 0;
        for saved in snapshot.lanes.iter().filter(|_| outline.has(Features::REGIONS)) {
            let configuration = self.configuration();
            let lane = match saved.region {
                Some(region) => {
                    (self.find_state(region).filter(|&region| configuration.is_active(region)))
                        .map(|region| outline.node(region).lane.into())
                }
                None => Some(next_lane).filter(|&lane| {
                    lane < outline.lane_count()
                        && outline.node(configuration.leaf(lane)).region == StateId::ROOT
                }),
            };
            if let Some(lane) = lane {
                self.configuration_mut().set_previous_in(lane, find(saved.previous));
                next_lane = lane + 1;
            }
        }
        if !missing.is_empty() {
            missing.sort_unstable();
            missing.dedup();
            self.lost.extend(missing.into_iter().map(Loss::Previous));
        }
    }
}

/// `first` is not after `second` in document order.
fn are_in_different_regions(outline: &Outline, first: StateId, second: StateId) -> bool {
    let mut common = first;
    while !outline.contains(common, second) {
        common = outline.node(common).parent;
    }
    common != first && outline.node(common).is_parallel()
}
