//! What a machine's probe shares with the server.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use hfsm_core::{Chart, Definition, Machine, Observer, Outline, Record, Recorder, StateId};
use parking_lot::Mutex;

/// The length of the recording: a minute of ticks at 60 Hz.
pub const MAX_STEP_COUNT: usize = 3600;

/// An id for a machine, a crowd or a recording, which rises with each call.
pub fn create_id() -> u64 {
    static NEXT_ID: AtomicU64 = AtomicU64::new(1);
    NEXT_ID.fetch_add(1, Ordering::Relaxed)
}

pub struct MachineEntry {
    pub id: u64,
    pub name: String,
    /// A copy of `recording.is_some()`, which lets all other machines skip the lock on each call.
    is_followed: AtomicBool,
    pub mirror: Mutex<Mirror>,
}

/// A machine's chart and states, as its records have reported them.
pub struct Mirror {
    pub chart: Arc<dyn OutlineSource>,
    active: BTreeSet<StateId>,
    suspended: BTreeSet<StateId>,
    pub recording: Option<Recording>,
}

#[derive(Clone)]
pub struct Recording {
    pub id: u64,
    pub recorder: Recorder,
}

/// Machines share their definition. Only a migration, which reports just the outline, needs a copy.
pub trait OutlineSource: Send + Sync {
    fn get_outline(&self) -> &Outline;
}

impl OutlineSource for Outline {
    fn get_outline(&self) -> &Outline {
        self
    }
}

struct SharedDefinition<T>(T);

impl<T: Definition> OutlineSource for SharedDefinition<T> {
    fn get_outline(&self) -> &Outline {
        self.0.outline()
    }
}

impl MachineEntry {
    pub fn new<D: Chart, O>(name: String, machine: &Machine<D, O>) -> Self {
        let find_state = |name| machine.outline().find(name);
        let mirror = Mirror {
            chart: Arc::new(SharedDefinition(machine.chart().clone())),
            active: machine.active().filter_map(find_state).collect(),
            suspended: machine.suspended().filter_map(find_state).collect(),
            recording: None,
        };
        Self {
            id: create_id(),
            name,
            is_followed: AtomicBool::new(false),
            mirror: Mutex::new(mirror),
        }
    }

    pub fn is_followed(&self) -> bool {
        self.is_followed.load(Ordering::Relaxed)
    }

    pub fn set_followed(&self, is_followed: bool) {
        let mut mirror = self.mirror.lock();
        mirror.recording = is_followed.then(|| mirror.create_recording());
        self.is_followed.store(is_followed, Ordering::Relaxed);
    }
}

impl Mirror {
    /// The names of the active states, parent first.
    pub fn get_active_names(&self) -> impl Iterator<Item = &str> {
        let outline = self.chart.get_outline();
        self.active
            .iter()
            .filter(|&&state| state != StateId::ROOT)
            .map(|&state| outline.name(state).as_str())
    }

    /// The names of the active states that have no children.
    pub fn get_leaf_names(&self) -> impl Iterator<Item = &str> {
        let outline = self.chart.get_outline();
        let leaves = self.active.iter().filter(|&&state| outline.children(state).next().is_none());
        leaves.map(|&state| outline.name(state).as_str())
    }

    /// Applies `record` to the states, and appends it to the recording if there is one.
    pub fn apply(&mut self, chart: &Outline, record: Record<'_>) {
        match record {
            Record::Entered(state) | Record::Resumed(state) => {
                self.suspended.remove(&state);
                self.active.insert(state);
            }
            Record::Suspended(state) => {
                self.active.remove(&state);
                self.suspended.insert(state);
            }
            Record::Exited(state) => {
                self.active.remove(&state);
                self.suspended.remove(&state);
            }
            _ => {}
        }
        let is_empty = |recording: &Recording| recording.recorder.steps() == 0;
        // A recording can begin in the middle of a call, whose changes are then part of its initial states.
        if self.recording.as_ref().is_some_and(is_empty) && !matches!(record, Record::Call(_)) {
            self.restart_recording();
        } else if let Some(recording) = &mut self.recording {
            recording.recorder.observe(chart, record);
        }
    }

    /// Moves the states that have survived a migration to `chart`.
    pub fn replace_chart(&mut self, chart: &Outline) {
        let old_chart = std::mem::replace(&mut self.chart, Arc::new(chart.clone()));
        for states in [&mut self.active, &mut self.suspended] {
            let names = states.iter().map(|&state| old_chart.get_outline().name(state));
            *states = names.filter_map(|name| chart.find_current_or_former(name)).collect();
        }
        self.restart_recording();
    }

    pub fn restart_recording(&mut self) {
        if self.recording.is_some() {
            self.recording = Some(self.create_recording());
        }
    }

    fn create_recording(&self) -> Recording {
        let (active, suspended) = (self.active.iter().copied(), self.suspended.iter().copied());
        let recorder = Recorder::last(MAX_STEP_COUNT).with_initial_states(active, suspended);
        Recording { id: create_id(), recorder }
    }
}
