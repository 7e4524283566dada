//! What waits in a machine between the plugin's calls: events on their way in, and changes on their way out.

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;

use hfsm_core::{Chart, EventOf, Explainer, Observer, Outline, Record, StateId};

use crate::change::{Change, ChangeKind, Microstep};
use crate::observed::BoxedObserver;

/// The [`Observer`] inside a [`StateMachine`](crate::StateMachine). It holds the queued events, and the
/// changes that have yet to be triggered as [`Entered`](crate::Entered) and its kin.
///
/// The changes wait in the machine and not in a command, because an earlier command may drive the machine
/// again or despawn it, and what follows from that must not overtake them.
pub struct Journal<D: Chart>(Option<Box<Backlog<D>>>);

/// Most machines have none of this, so it is boxed.
struct Backlog<D: Chart> {
    /// Shared, so that a machine can be cloned whatever its type of events.
    events: Vec<Arc<EventOf<D>>>,
    changes: VecDeque<Change<D::Name>>,
    /// How many of the last `changes` the markers do not reflect yet.
    unmarked_count: usize,
    microstep: Microstep<D::Name>,
    /// Whether the entity has been reported for lacking a part of the hooks' context.
    is_stalled: bool,
    /// That of the entity's `Observed`, during a call.
    observer: Option<BoxedObserver>,
    /// That of the inspector.
    probe: Option<BoxedObserver>,
}

impl<D: Chart> Journal<D> {
    pub(crate) fn new() -> Self {
        Self(None)
    }

    pub(crate) fn with_events(events: &[Arc<EventOf<D>>]) -> Self {
        let mut journal = Self::new();
        journal.append_events(events);
        journal
    }

    pub(crate) fn append_events(&mut self, events: &[Arc<EventOf<D>>]) {
        events.iter().for_each(|event| self.open().events.push(Arc::clone(event)));
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub(crate) fn queue_event(&mut self, event: EventOf<D>) {
        self.open().events.push(Arc::new(event));
    }

    pub(crate) fn get_events(&self) -> &[Arc<EventOf<D>>] {
        self.0.as_ref().map_or(&[], |backlog| &backlog.events)
    }

    pub(crate) fn get_events_mut(&mut self) -> &mut [Arc<EventOf<D>>] {
        self.0.as_mut().map_or(&mut [], |backlog| &mut backlog.events)
    }

    /// Notes that the machine could not be called. Returns `true` the first time.
    pub(crate) fn set_stalled(&mut self) -> bool {
        !mem::replace(&mut self.open().is_stalled, true)
    }

    #[cfg(feature = "inspect")]
    pub(crate) fn has_probe(&self) -> bool {
        self.0.as_ref().is_some_and(|backlog| backlog.probe.is_some())
    }

    #[cfg(feature = "inspect")]
    pub(crate) fn set_probe(&mut self, probe: BoxedObserver) {
        self.open().probe = Some(probe);
    }

    /// Takes `observer` until [`end_call`](Self::end_call), and returns the events to deliver.
    #[inline]
    pub(crate) fn begin_call(&mut self, observer: Option<BoxedObserver>) -> Vec<Arc<EventOf<D>>> {
        if self.is_empty() && observer.is_none() {
            return Vec::new();
        }
        let backlog = self.open();
        (backlog.observer, backlog.is_stalled) = (observer, false);
        mem::take(&mut backlog.events)
    }

    #[inline]
    pub(crate) fn end_call(&mut self) -> Option<BoxedObserver> {
        let backlog = self.0.as_mut()?;
        backlog.microstep.clear();
        let observer = backlog.observer.take();
        self.close_if_empty();
        observer
    }

    #[inline]
    pub(crate) fn has_changes(&self) -> bool {
        self.0.as_ref().is_some_and(|backlog| !backlog.changes.is_empty())
    }

    /// Returns the changes since the previous call of this method.
    pub(crate) fn take_unmarked_changes(&mut self) -> impl Iterator<Item = &Change<D::Name>> {
        self.0.iter_mut().flat_map(|backlog| {
            backlog.changes.iter().rev().take(mem::take(&mut backlog.unmarked_count))
        })
    }

    pub(crate) fn take_oldest_change(&mut self) -> Option<Change<D::Name>> {
        let oldest = self.0.as_mut()?.changes.pop_front();
        self.close_if_empty();
        oldest
    }

    pub(crate) fn take_changes(&mut self) -> VecDeque<Change<D::Name>> {
        let changes = self.0.as_mut().map(|backlog| mem::take(&mut backlog.changes));
        self.close_if_empty();
        changes.unwrap_or_default()
    }

    fn open(&mut self) -> &mut Backlog<D> {
        self.0.get_or_insert_with(|| {
            Box::new(Backlog {
                events: Vec::new(),
                changes: VecDeque::new(),
                unmarked_count: 0,
                microstep: Microstep::EMPTY,
                is_stalled: false,
                observer: None,
                probe: None,
            })
        })
    }

    fn close_if_empty(&mut self) {
        self.0.take_if(|backlog| {
            backlog.events.is_empty()
                && backlog.changes.is_empty()
                && !backlog.is_stalled
                && backlog.probe.is_none()
        });
    }

    #[inline(never)]
    fn add_record(&mut self, chart: &Outline, record: Record<'_>) {
        let backlog = self.open();
        for observer in backlog.observer.iter_mut().chain(&mut backlog.probe) {
            observer.observe_erased(chart, record);
        }
        match (record, ChangeKind::from_record(record)) {
            (Record::Call(_), _) => backlog.microstep.clear(),
            (Record::Switch { from, to, reason }, _) => {
                backlog.microstep.add_transition::<D>(chart, [from, to], reason);
            }
            (_, Some((kind, state))) if state != StateId::ROOT => {
                let transition = backlog.microstep.find_transition(chart, kind, state);
                let state = D::name_at(chart, state);
                backlog.changes.push_back(Change { kind, state, transition });
                backlog.unmarked_count += 1;
            }
            _ => {}
        }
    }
}

impl<D: Chart> Observer for Journal<D> {
    #[inline(always)]
    fn observe(&mut self, chart: &Outline, record: Record<'_>) {
        if !self.is_empty() || filter_record(record).is_some() {
            self.add_record(chart, record);
        }
    }

    #[inline]
    fn get_explainer(&mut self) -> Option<&mut Explainer> {
        let Backlog { observer, probe, .. } = self.0.as_deref_mut()?;
        observer.iter_mut().chain(probe).find_map(|observer| observer.get_erased_explainer())
    }
}

/// A clone has only the queued events. The rest concerns the original's entity.
impl<D: Chart> Clone for Journal<D> {
    fn clone(&self) -> Self {
        Self::with_events(self.get_events())
    }
}

/// Returns `record` if a journal makes changes of it.
#[inline(always)]
fn filter_record(record: Record<'_>) -> Option<Record<'static>> {
    match record {
        Record::Switch { from, to, reason } => Some(Record::Switch { from, to, reason }),
        _ => ChangeKind::from_record(record).map(|(kind, state)| kind.to_record(state)),
    }
}

/// The observer of a tick whose machine has an empty journal. One serves all machines of a system in
/// turn, so a switch that nothing watches allocates nothing.
pub(crate) struct TickLog {
    has_switched: bool,
    /// `None` if nothing watches the machines.
    records: Option<Vec<Record<'static>>>,
}

impl TickLog {
    pub fn new(is_watched: bool) -> Self {
        Self { has_switched: false, records: is_watched.then(Vec::new) }
    }

    #[inline]
    pub fn has_switched(&self) -> bool {
        self.has_switched
    }

    /// Empties this log into a new journal.
    #[inline]
    pub fn take_journal<D: Chart>(&mut self, chart: &Outline) -> Journal<D> {
        self.has_switched = false;
        let mut journal = Journal::new();
        if let Some(records) = &mut self.records {
            records.drain(..).for_each(|record| journal.add_record(chart, record));
            journal.end_call();
        }
        journal
    }

    /// Each transition of each leaf calls this, and their code must stay small enough to be inlined.
    #[inline(never)]
    fn add_record(&mut self, record: Record<'static>) {
        self.has_switched = true;
        if let Some(records) = &mut self.records {
            records.push(record);
        }
    }
}

impl Observer for TickLog {
    const HEARS_TICKS: bool = false;

    #[inline(always)]
    fn observe(&mut self, _: &Outline, record: Record<'_>) {
        if let Some(record) = filter_record(record) {
            self.add_record(record);
        }
    }
}
