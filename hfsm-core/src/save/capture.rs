//! Capturing a machine together with its states' data.

use super::SaveError;
use super::postponed::capture_events;
use crate::chart::Features;
use crate::codec::portable::Bytes;
use crate::migrate::{SchemaBuilder, Snapshot};
use crate::program::{Program, StateHandle};
use crate::runtime::{Status, View};

/// Overwrites `snapshot` with the machine in `view`.
pub(super) fn capture_machine<P: Program>(
    view: &View<'_, P>,
    builder: &mut SchemaBuilder,
    snapshot: &mut Snapshot,
) -> Result<(), SaveError> {
    if view.header.is_in_call() {
        return Err(SaveError::Poisoned);
    }
    let outline = view.outline();
    snapshot.capture(view, builder);
    snapshot.extensions.clear();
    if view.header.has_postponed() {
        snapshot.extensions.extend(capture_events(view)?);
    }
    if !outline.has(Features::DATA) || snapshot.status != Status::Running {
        return Ok(());
    }
    let suspended = snapshot.stack.iter_mut().flat_map(|frame| &mut frame.suspended);
    for visit in snapshot.root.iter_mut().chain(&mut snapshot.active).chain(suspended) {
        let state = builder.get_id(visit.state);
        if outline.node(state).has(Features::DATA) {
            let get_name = || outline.name(state).clone();
            let bytes = (view.program.get_state(state).save_data(view.data))
                .ok_or_else(|| SaveError::Unsaved { state: get_name() })?
                .map_err(|reason| SaveError::Data { state: get_name(), reason })?;
            visit.data = Some(Bytes(bytes));
        }
    }
    Ok(())
}
