//! The JSON that the page sends and receives. `page/protocol.js` has the same types.

use std::sync::Arc;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use crate::breakpoint::Breakpoint;
use crate::control::ControlStatus;
use crate::crowd::CrowdEntry;
use crate::entry::{MAX_STEP_COUNT, MachineEntry, Recording};
use crate::registry::Registry;

/// The most machines in one response. The search reaches the others.
const MAX_LISTED_MACHINES: usize = 100;

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Command {
    Follow { machine: u64 },
    FollowAgent { crowd: u64, state: String },
    SetBreakpoints { breakpoints: Vec<Breakpoint> },
    Pause,
    Step,
    Resume,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Poll {
    /// A part of the name of a machine, or of one of its active states.
    query: String,
    /// The recording that the page has. Of any other, all steps are sent.
    recording_id: u64,
    first_step: u64,
    /// Steps from this one on are not sent.
    end_step: Option<u64>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    run_id: String,
    #[serde(flatten)]
    control: ControlStatus,
    breakpoints: Vec<Breakpoint>,
    machines: Vec<MachineRow>,
    match_count: usize,
    crowds: Vec<CrowdEntry>,
    followed: Option<Followed>,
}

#[derive(Serialize)]
struct MachineRow {
    id: u64,
    name: String,
    leaves: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Followed {
    id: u64,
    is_dropped: bool,
    recording_id: u64,
    max_step_count: usize,
    /// The index after the latest recorded step.
    end_step: u64,
    /// The requested steps except the last, as `Recorder::json`.
    complete: String,
    /// The last requested step. Its call may be under way, so the page asks for it again.
    tail: String,
}

impl Command {
    /// Returns a message for the user if the command names something that is not listed.
    pub fn execute(self, registry: &Registry) -> Result<(), String> {
        match self {
            Self::Follow { machine } => {
                let entry = registry.machines.lock().get(&machine).cloned();
                registry.follow(Some(entry.ok_or(format!("no machine has the id {machine}"))?));
            }
            Self::FollowAgent { crowd, state } => {
                registry.cancel_agent_requests();
                let mut crowds = registry.crowds.lock();
                let entry = crowds.get_mut(&crowd).ok_or(format!("no crowd has the id {crowd}"))?;
                entry.requested_state = Some(state);
            }
            Self::SetBreakpoints { breakpoints } => *registry.breakpoints.lock() = breakpoints,
            Self::Pause => registry.control.lock().pause(),
            Self::Step => registry.control.lock().allow_frame(),
            Self::Resume => registry.control.lock().resume(),
        }
        Ok(())
    }
}

impl Poll {
    pub fn create_status(&self, registry: &Registry) -> Status {
        // This is read before the recording, so that the recording contains the step of its hit.
        let control = registry.control.lock().poll(Instant::now());
        let breakpoints = registry.breakpoints.lock().clone();
        let crowds = Vec::from_iter(registry.crowds.lock().values_mut().map(|crowd| {
            crowd.is_stale = true;
            crowd.clone()
        }));
        let followed = registry.followed.lock().clone();
        let mut machines = Vec::from_iter(registry.machines.lock().values().cloned());

        let followed = followed.and_then(|entry| {
            let is_dropped = machines.binary_search_by_key(&entry.id, |listed| listed.id).is_err();
            self.copy_steps(&entry, is_dropped)
        });
        let query = self.query.trim().to_lowercase();
        machines.retain(|entry| query.is_empty() || matches_query(entry, &query));
        Status {
            run_id: registry.run_id.clone(),
            control,
            breakpoints,
            match_count: machines.len(),
            machines: machines.iter().take(MAX_LISTED_MACHINES).map(create_row).collect(),
            crowds,
            followed,
        }
    }

    fn copy_steps(&self, entry: &MachineEntry, is_dropped: bool) -> Option<Followed> {
        let mirror = entry.mirror.lock();
        let (chart, Recording { id, mut recorder }) =
            (Arc::clone(&mirror.chart), mirror.recording.clone()?);
        drop(mirror);

        let end_step = recorder.step_range().end;
        if id == self.recording_id {
            recorder.retain_steps(self.first_step..self.end_step.unwrap_or(end_step));
        }
        let (mut tail, tail_step) = (recorder.clone(), recorder.step_range().end.saturating_sub(1));
        recorder.retain_steps(0..tail_step);
        tail.retain_steps(tail_step..end_step);
        let [complete, tail] =
            [recorder, tail].map(|part| part.json(chart.get_outline(), &entry.name));
        Some(Followed {
            id: entry.id,
            is_dropped,
            recording_id: id,
            max_step_count: MAX_STEP_COUNT,
            end_step,
            complete,
            tail,
        })
    }
}

fn matches_query(entry: &MachineEntry, query: &str) -> bool {
    let is_match = |name: &str| name.to_lowercase().contains(query);
    is_match(&entry.name) || entry.mirror.lock().get_active_names().any(is_match)
}

fn create_row(entry: &Arc<MachineEntry>) -> MachineRow {
    let leaves = entry.mirror.lock().get_leaf_names().map(str::to_owned).collect();
    MachineRow { id: entry.id, name: entry.name.clone(), leaves }
}
