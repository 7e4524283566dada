//! The observer that connects a machine to the inspector.

use std::fmt;
use std::sync::Arc;

use hfsm_core::{Call, Chart, EdgeResult, Explainer, Machine, Observer, Outline, Reason, Record};

use crate::Inspector;
use crate::control::Hit;
use crate::entry::MachineEntry;

/// The observer that lists a machine in an [`Inspector`], and records it while a browser follows it.
/// Dropping it removes the machine from the list.
///
/// The default is connected to nothing. It is what the agents of an inspected crowd have.
#[derive(Default)]
pub struct Probe(Option<Box<Connection>>);

struct Connection {
    inspector: Inspector,
    entry: Arc<MachineEntry>,
    /// Whether the machine was followed when the current call began.
    is_recording: bool,
    /// From the start of a migration until the first record of the new chart, the address of the old one.
    migrating_from: Option<usize>,
    explainer: Explainer,
}

impl Probe {
    pub(crate) fn new<D: Chart, O>(
        inspector: &Inspector,
        name: String,
        machine: &Machine<D, O>,
    ) -> Self {
        let entry = Arc::new(MachineEntry::new(name, machine));
        inspector.registry.machines.lock().insert(entry.id, Arc::clone(&entry));
        let (inspector, explainer) = (inspector.clone(), Explainer::new());
        Self(Some(Box::new(Connection {
            inspector,
            entry,
            is_recording: false,
            migrating_from: None,
            explainer,
        })))
    }

    /// Adds a line of your own, such as the agent's health, to the latest step. `note` is formatted only
    /// while a browser follows the machine.
    pub fn note(&mut self, note: impl fmt::Display) {
        if let Some(connection) = self.0.as_ref().filter(|connection| connection.is_recording)
            && let Some(recording) = &mut connection.entry.mirror.lock().recording
        {
            recording.recorder.note(note);
        }
    }

    pub(crate) fn get_entry(&self) -> Option<&Arc<MachineEntry>> {
        Some(&self.0.as_ref()?.entry)
    }
}

impl Observer for Probe {
    #[inline]
    fn observe(&mut self, chart: &Outline, record: Record<'_>) {
        if let Some(connection) = &mut self.0 {
            connection.observe(chart, record);
        }
    }

    #[inline]
    fn get_explainer(&mut self) -> Option<&mut Explainer> {
        let connection = self.0.as_mut().filter(|connection| connection.is_recording)?;
        Some(&mut connection.explainer)
    }
}

impl Connection {
    #[inline]
    fn observe(&mut self, chart: &Outline, record: Record<'_>) {
        if self.migrating_from.is_some() || matches!(record, Record::Call(Call::Migrate)) {
            self.track_migration(chart, record);
        }
        match record {
            Record::Call(Call::Migrate) => self.entry.mirror.lock().restart_recording(),
            Record::Call(_) => {
                self.is_recording = self.entry.is_followed();
                if self.is_recording {
                    self.record(chart, record);
                }
            }
            _ if self.is_recording => self.record(chart, record),
            Record::Entered(_) | Record::Exited(_) | Record::Suspended(_) | Record::Resumed(_) => {
                self.entry.mirror.lock().apply(chart, record);
            }
            _ => {}
        }
    }

    /// No record marks the change of chart. Both charts exist during a migration, so their addresses differ.
    #[cold]
    fn track_migration(&mut self, chart: &Outline, record: Record<'_>) {
        let address = std::ptr::from_ref(chart).addr();
        if self.migrating_from.take_if(|old_address| *old_address != address).is_some() {
            self.entry.mirror.lock().replace_chart(chart);
        }
        if let Record::Call(call) = record {
            self.migrating_from = matches!(call, Call::Migrate).then_some(address);
        }
    }

    fn record(&mut self, chart: &Outline, record: Record<'_>) {
        self.explainer.observe(chart, record);
        let registry = &self.inspector.registry;
        let is_hit =
            registry.breakpoints.lock().iter().any(|breakpoint| breakpoint.matches(chart, record));
        let mut mirror = self.entry.mirror.lock();
        mirror.apply(chart, record);
        if is_hit && let Some(recording) = &mirror.recording {
            let step = recording.recorder.step_range().end.saturating_sub(1);
            let hit = Hit { recording_id: recording.id, step, text: describe_hit(chart, record) };
            registry.control.lock().pause_at(hit);
        }
    }
}

fn describe_hit(chart: &Outline, record: Record<'_>) -> String {
    match record {
        // The text of `Took` does not name the edge's targets.
        Record::Took(edge) => {
            Record::Considered { reason: Reason::Edge(edge), result: EdgeResult::Taken }
        }
        _ => record,
    }
    .explain(chart)
    .to_string()
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.inspector.registry.machines.lock().remove(&self.entry.id);
    }
}

impl fmt::Debug for Probe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Probe").field(&self.get_entry().map(|entry| &entry.name)).finish()
    }
}
