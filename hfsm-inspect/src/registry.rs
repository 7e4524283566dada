//! All that the program and the server share.
//!
//! The server holds a lock only to copy what it guards, and never while it formats or sends.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::Mutex;

use crate::breakpoint::Breakpoint;
use crate::control::Control;
use crate::crowd::CrowdEntry;
use crate::entry::MachineEntry;

#[derive(Default)]
pub struct Registry {
    /// Differs between runs of the program, by which a page detects a restart.
    pub run_id: String,
    pub machines: Mutex<BTreeMap<u64, Arc<MachineEntry>>>,
    pub crowds: Mutex<BTreeMap<u64, CrowdEntry>>,
    /// It outlives its probe, so that the last steps of a dropped machine can be read.
    pub followed: Mutex<Option<Arc<MachineEntry>>>,
    pub breakpoints: Mutex<Vec<Breakpoint>>,
    pub control: Mutex<Control>,
}

impl Registry {
    pub fn new() -> Self {
        Self {
            run_id: format!("{} {:?}", std::process::id(), SystemTime::now()),
            ..Self::default()
        }
    }

    /// Records `entry` in place of the machine that was followed, and cancels requests for an agent.
    pub fn follow(&self, entry: Option<Arc<MachineEntry>>) {
        self.cancel_agent_requests();
        let mut followed = self.followed.lock();
        if followed.as_ref().map(|entry| entry.id) != entry.as_ref().map(|entry| entry.id) {
            followed.iter().for_each(|previous| previous.set_followed(false));
            entry.iter().for_each(|entry| entry.set_followed(true));
            *followed = entry;
        }
    }

    pub fn cancel_agent_requests(&self) {
        self.crowds.lock().values_mut().for_each(|crowd| crowd.requested_state = None);
    }
}
