//! Validating a saved snapshot, and restoring it together with its states' data.

use alloc::vec::Vec;
use core::time::Duration;

use super::LoadError;
use super::postponed::load_events;
use crate::chart::{Features, Outline, StateId};
use crate::machine::Machine;
use crate::migrate::snapshot::{Phase, Visit};
use crate::migrate::{Loss, Mapping, Restoration, Schema, Snapshot, StateIndex};
use crate::program::{Chart, Definition, Program, StateHandle};
use crate::runtime::Status;

/// Loads the snapshots of one save into machines of one chart.
pub(super) struct Loader {
    schema: Schema,
    mapping: Mapping,
}

impl Loader {
    pub fn new(schema: Schema, outline: &Outline) -> Result<Self, LoadError> {
        if schema.states.is_empty() {
            return Err(LoadError::NotASave);
        }
        let mut mapping = Mapping::default();
        mapping.update(&schema, outline);
        Ok(Self { schema, mapping })
    }

    /// [`load`](Self::load) that fails unless `machine` can continue without running a hook.
    pub fn load_exactly<D: Chart>(
        &self,
        machine: &mut Machine<D>,
        snapshot: &Snapshot,
    ) -> Result<(), LoadError> {
        let mut lost = self.load(machine, snapshot)?;
        let is_misfit =
            |loss: &Loss| !matches!(loss, Loss::TimerAdded { .. } | Loss::TimerRemoved { .. });
        if lost.iter().any(is_misfit) {
            lost.retain(is_misfit);
            return Err(LoadError::Misfit(lost));
        }
        let (outline, header) = (machine.outline(), machine.header);
        // A single branch is complete if it ends in a leaf, which saves the search for most agents.
        if outline.lane_count() == 1 && !header.has_stack() && outline.node(header.leaf()).is_leaf()
        {
            return Ok(());
        }
        match machine.create_interpreter(Duration::ZERO).find_incomplete_state() {
            Some(state) => {
                Err(LoadError::Incomplete { state: machine.outline().name(state).clone() })
            }
            None => Ok(()),
        }
    }

    /// Writes as much of `snapshot` as its chart can hold to `machine`, which has not started.
    pub fn load<D: Chart>(
        &self,
        machine: &mut Machine<D>,
        snapshot: &Snapshot,
    ) -> Result<Vec<Loss>, LoadError> {
        if !self.has_valid_indices(snapshot) {
            return Err(LoadError::NotASave);
        }
        let Restoration { kept, mut lost } =
            Restoration::restore(machine, &self.schema, &self.mapping, snapshot);
        if !snapshot.extensions.is_empty() {
            load_events(machine, snapshot, &mut lost)?;
        }
        let (program, outline) = (machine.chart.program(), machine.chart.outline());
        let has_data = |visit: &Visit| visit.data.is_some();
        if !outline.has(Features::DATA)
            && !snapshot.root.iter().any(has_data)
            && !kept.iter().any(|(_, visit)| has_data(visit))
        {
            return Ok(lost);
        }
        let (_, data) = program.open_memory(&mut machine.memory);
        let mut load_data = |state, visit: Option<&Visit>| {
            let bytes = visit.and_then(|visit| visit.data.as_ref());
            let result = match (bytes, outline.node(state).has(Features::DATA)) {
                (None, false) => return,
                (None, true) => Err("the save has none".into()),
                (Some(_), false) => Err("the state no longer has any".into()),
                (Some(bytes), true) => (program.get_state(state).load_data(data, &bytes.0))
                    .unwrap_or_else(|| Err("the state no longer saves it".into())),
            };
            if let Err(reason) = result {
                lost.push(Loss::Data { state: outline.name(state).clone(), reason });
            }
        };
        // The root may have gained or lost its visit along with its data.
        if snapshot.status == Status::Running {
            load_data(StateId::ROOT, snapshot.root.as_ref());
        }
        for &(state, visit) in kept.iter().filter(|(state, _)| *state != StateId::ROOT) {
            load_data(state, Some(visit));
        }
        Ok(lost)
    }

    /// Returns `true` if each index in `snapshot` is in the schema, and only `root` refers to the root.
    fn has_valid_indices(&self, snapshot: &Snapshot) -> bool {
        let Snapshot { root, active, stack, history, previous, lanes, parked, .. } = snapshot;
        let is_state =
            |state: &StateIndex| (1..self.schema.states.len()).contains(&(state.0 as usize));
        let has_valid_phase = |visit: &Visit| match visit.phase {
            Phase::Counted { index, .. } => (index as usize) < self.schema.phases.len(),
            Phase::Steady | Phase::EntryPending => true,
        };
        let is_visit = |visit: &Visit| is_state(&visit.state) && has_valid_phase(visit);
        root.iter().all(|root| root.state == StateIndex::ROOT && has_valid_phase(root))
            && active.iter().all(is_visit)
            && stack
                .iter()
                .all(|frame| is_state(&frame.pushed) && frame.suspended.iter().all(is_visit))
            && history
                .iter()
                .all(|record| is_state(&record.parent) && record.states.iter().all(is_state))
            && previous.iter().all(is_state)
            && lanes.iter().all(|lane| lane.region.iter().chain(&lane.previous).all(is_state))
            && parked.iter().all(|parked| is_state(&parked.target) && is_state(&parked.vetoed_by))
    }
}
