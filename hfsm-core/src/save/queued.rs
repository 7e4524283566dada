//! The events in a host's own queue, as an extension of a snapshot.

use alloc::vec::Vec;

use super::envelope::Envelope;
use super::record::{MachineRecord, decode_record, encode_record};
use super::{LoadError, Save, SaveError};
use crate::codec::portable::Bytes;
use crate::migrate::Loss;
use crate::migrate::schema::{Extension, QUEUED_EVENTS};
use crate::program::{Definition, EventOf, Program};

/// `None` if `events` is empty.
pub(super) fn encode_events<'a, T: Definition>(
    chart: &T,
    events: impl IntoIterator<Item = &'a EventOf<T::Chart>>,
) -> Result<Option<Extension>, SaveError> {
    let encode = |event| {
        let codec = chart.program().get_event_codec().ok_or(SaveError::UnsavedEvents)?;
        (codec.encode)(event).map(Bytes).map_err(|reason| SaveError::Event { reason })
    };
    let events = events.into_iter().map(encode).collect::<Result<Vec<_>, _>>()?;
    Ok((!events.is_empty())
        .then(|| Extension { name: QUEUED_EVENTS.into(), data: Bytes(encode_record(&events)) }))
}

impl Save {
    /// Returns this save without the events of
    /// [`save_with_queued_events`](crate::Machine::save_with_queued_events), and those events in their order.
    /// One that `chart` cannot read is an `Err`.
    #[expect(clippy::type_complexity, reason = "an alias would hide the two parts")]
    pub fn split_queued_events<T: Definition>(
        &self,
        chart: &T,
    ) -> Result<(Self, Vec<Result<EventOf<T::Chart>, Loss>>), LoadError> {
        let decode = |Bytes(bytes): Bytes| {
            let codec = chart.program().get_event_codec();
            (codec.ok_or_else(|| "the chart no longer saves its events".into()))
                .and_then(|codec| (codec.decode)(&bytes))
                .map_err(|reason| Loss::Event { reason })
        };
        let mut record: MachineRecord = decode_record(&self.0.open_for(chart)?)?;
        let (extensions, mut events) = (&mut record.machine.extensions, Vec::new());
        for extension in extensions.extract_if(.., |extension| extension.name == QUEUED_EVENTS) {
            events.extend(decode_record::<Vec<_>>(&extension.data.0)?.into_iter().map(decode));
        }
        Ok((Self(Envelope::seal(encode_record(&record))), events))
    }
}
