//! Deferred and delayed events, as an extension of a snapshot.

use alloc::string::ToString;
use alloc::vec::Vec;
use core::time::Duration;

use serde::{Deserialize, Serialize};

use super::record::{decode_record, encode_record};
use super::{LoadError, SaveError};
use crate::codec::portable::Bytes;
use crate::machine::Machine;
use crate::migrate::schema::{Extension, POSTPONED_EVENTS};
use crate::migrate::{Loss, Snapshot};
use crate::program::{Chart, Definition, Program};
use crate::runtime::{PostponedEvent, Status, Storage, View};

/// A list of these is the extension's data, in postcard. The fields cannot change.
#[derive(Serialize, Deserialize)]
struct EventRecord {
    event: Bytes,
    is_delayed: bool,
    timing: Option<(i64, u64)>,
}

/// `None` if the machine in `view` has no postponed events.
pub(super) fn capture_events<P: Program>(
    view: &View<'_, P>,
) -> Result<Option<Extension>, SaveError> {
    let Some(events) = view.queues.postponed().filter(|events| !events.is_empty()) else {
        return Ok(None);
    };
    let codec = view.program.get_event_codec().ok_or(SaveError::UnsavedEvents)?;
    let records =
        events.iter(view.call.clock).map(|PostponedEvent { event, is_delayed, timing }| {
            let event = Bytes((codec.encode)(event).map_err(|reason| SaveError::Event { reason })?);
            Ok(EventRecord { event, is_delayed, timing })
        });
    let data = Bytes(encode_record(&records.collect::<Result<Vec<_>, _>>()?));
    Ok(Some(Extension { name: POSTPONED_EVENTS.into(), data }))
}

/// Adds the postponed events of `snapshot` to `machine`, and to `lost` those that it cannot hold.
pub(super) fn load_events<D: Chart>(
    machine: &mut Machine<D>,
    snapshot: &Snapshot,
    lost: &mut Vec<Loss>,
) -> Result<(), LoadError> {
    let extensions =
        snapshot.extensions.iter().filter(|extension| extension.name == POSTPONED_EVENTS);
    for extension in extensions {
        let (program, is_running) = (machine.chart.program(), machine.status() == Status::Running);
        let events = machine.queues.prepare_postponed(program.get_clone_event());
        for EventRecord { event, is_delayed, timing } in decode_record::<Vec<_>>(&extension.data.0)?
        {
            let result = match program.get_event_codec() {
                _ if !is_running => Err("the machine is not running".into()),
                None => Err("the chart no longer saves its events".into()),
                Some(codec) => (codec.decode)(&event.0).and_then(|event| {
                    let event = PostponedEvent { event, is_delayed, timing };
                    events
                        .restore(program.outline(), machine.clock, event)
                        .map_err(|error| error.to_string())
                }),
            };
            lost.extend(result.err().map(|reason| Loss::Event { reason }));
        }
        machine.create_interpreter(Duration::ZERO).runtime.update_postponed_flag();
    }
    Ok(())
}
