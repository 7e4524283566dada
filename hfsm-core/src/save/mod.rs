//! Saving and loading, through any serde format.

mod capture;
mod crowd;
mod envelope;
mod error;
mod format1;
mod loader;
mod payload;
mod postponed;
mod queued;
mod record;

pub use crowd::CrowdSave;
pub use error::{LoadError, SaveError};

use core::fmt;
use core::time::Duration;

use serde::de::Visitor;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use self::capture::capture_machine;
use self::envelope::Envelope;
use self::loader::Loader;
use self::record::{MachineRecord, decode_record, encode_record};
use crate::machine::Machine;
use crate::migrate::{Migration, SchemaBuilder, Snapshot};
use crate::name::Name;
use crate::program::{Chart, ContextOf, Definition, EventOf};
use crate::runtime::CallState;

/// Everything that a [`Machine`] keeps between calls, with states by name. Write it in any serde
/// format, alone or as a field of your own save game.
///
/// ```
/// use core::time::Duration;
/// use hfsm_core::{Chart, Machine, Own, Save, Statechart};
///
/// #[derive(Chart, Clone, Copy, PartialEq, Debug)]
/// #[chart(context = Own<()>, rule = Statechart)]
/// enum Bomb {
///     #[state(after(Duration::from_secs(10), Gone))]
///     Lit,
///     Gone,
/// }
///
/// let mut bomb = Machine::new(Bomb::chart());
/// bomb.tick(&mut (), Duration::from_secs(6))?;
/// let save: Save = bomb.save()?;
///
/// let mut bomb = Machine::load(Bomb::chart(), &save)?;
/// bomb.tick(&mut (), Duration::from_secs(4))?;
/// assert!(bomb.is_in(Bomb::Gone));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Save(Envelope<format1::Machine, MachineRecord>);

impl<D: Chart, O> Machine<D, O> {
    /// Describes this machine, without its chart and its observer.
    ///
    /// Fails if an active or suspended state has data that it has not opted in to saving, or that
    /// would not load as it is.
    pub fn save(&self) -> Result<Save, SaveError> {
        self.save_with_queued_events([])
    }

    /// [`save`](Self::save) that also holds `events`, which the host has queued and not sent yet.
    /// [`Save::split_queued_events`] returns them.
    pub fn save_with_queued_events<'a>(
        &self,
        events: impl IntoIterator<Item = &'a EventOf<D>>,
    ) -> Result<Save, SaveError> {
        let call = CallState::new(self.clock, Duration::ZERO);
        let Some(view) = self.view(&call) else {
            // A machine that has never been called has no memory to view yet.
            let mut copy = Machine { header: self.header, ..Machine::<D>::new(self.chart.clone()) };
            copy.create_interpreter(Duration::ZERO);
            return copy.save_with_queued_events(events);
        };
        let (mut builder, mut machine) = (SchemaBuilder::new(view.program), Snapshot::default());
        capture_machine(&view, &mut builder, &mut machine)?;
        machine.extensions.extend(queued::encode_events(&self.chart, events)?);
        let record = MachineRecord { clock: self.clock.into(), schema: builder.schema, machine };
        Ok(Save(Envelope::seal(encode_record(&record))))
    }
}

impl<D: Chart> Machine<D> {
    /// The machine that `save` describes. No hook runs, and it goes on as if it had never been saved.
    ///
    /// The chart may have gained states, and its states and edges may have been reordered or retuned.
    /// Fails if it cannot hold all of the save.
    pub fn load<T: Definition<Chart = D>>(chart: T, save: &Save) -> Result<Self, LoadError>
    where
        D: Chart<Definition = T>,
    {
        let record: MachineRecord = decode_record(&save.0.open_for(&chart)?)?;
        let mut machine = Self { clock: record.clock.into(), ..Self::new(chart) };
        Loader::new(record.schema, machine.outline())?
            .load_exactly(&mut machine, &record.machine)?;
        Ok(machine)
    }

    /// [`load`](Self::load) that keeps what the chart can hold and enters defaults for the rest, as
    /// [`migrate`](Self::migrate) does. Lost states get no exit, since their chart is not here.
    ///
    /// Fails only if the save is damaged or too new, or no machine could start in `chart`.
    pub fn salvage<T: Definition<Chart = D>>(
        chart: T,
        save: &Save,
        cx: &mut ContextOf<'_, D>,
    ) -> Result<(Self, Migration), LoadError>
    where
        D: Chart<Definition = T>,
    {
        Self::salvage_with(chart, save, cx, |_| {})
    }

    /// [`salvage`](Self::salvage) that calls `prepare` before any hook runs, to
    /// [remap the ids](Self::visit_values_mut) in the data that was loaded.
    pub fn salvage_with<T: Definition<Chart = D>>(
        chart: T,
        save: &Save,
        cx: &mut ContextOf<'_, D>,
        prepare: impl FnOnce(&mut Self),
    ) -> Result<(Self, Migration), LoadError>
    where
        D: Chart<Definition = T>,
    {
        let record: MachineRecord = decode_record(&save.0.open_for(&chart)?)?;
        let mut machine = Self { clock: record.clock.into(), ..Self::new(chart) };
        let lost =
            Loader::new(record.schema, machine.outline())?.load(&mut machine, &record.machine)?;
        prepare(&mut machine);
        let migration = machine.finish_migration(lost, cx);
        Ok((machine, migration))
    }
}

impl Serialize for Name {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_string(NameVisitor)
    }
}

/// Deserializing through a `String` would allocate twice for each name.
struct NameVisitor;

impl Visitor<'_> for NameVisitor {
    type Value = Name;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a name")
    }

    fn visit_str<E>(self, text: &str) -> Result<Name, E> {
        Ok(Name::copied(text))
    }
}
