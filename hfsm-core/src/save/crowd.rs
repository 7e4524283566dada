//! Saving and loading a crowd: its machines, its agents, its handles and its order.

use alloc::vec::Vec;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::record::{AgentRecord, CrowdRecord, append_record, encode_record, take_record};
use super::{Envelope, LoadError, Loader, SaveError, capture_machine, format1};
use crate::codec::portable::{Bytes, Number};
use crate::codec::{append_encoded, decode};
use crate::crowd::{AgentId, BLOCK_LEN, Crowd, CrowdContext, WorldOf};
use crate::machine::Machine;
use crate::migrate::{Migration, SchemaBuilder, Snapshot};
use crate::program::{Chart, Definition};

/// Everything that a [`Crowd`] keeps between calls, its agents' data included. Like a
/// [`Save`](crate::Save), it can be written in any serde format.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct CrowdSave(Envelope<format1::Crowd, CrowdRecord>);

impl<D: Chart<Context: CrowdContext<Agent: Serialize + DeserializeOwned>>, O> Crowd<D, O> {
    /// Describes this crowd, without its chart and its observers.
    ///
    /// Fails as [`Machine::save`] does, and if there is output that has not been drained.
    pub fn save(&self) -> Result<CrowdSave, SaveError> {
        if !self.output.is_empty() {
            return Err(SaveError::Undrained);
        }
        let mut builder = SchemaBuilder::new(self.chart.program());
        let (mut payload, mut data, mut snapshot) = (Vec::new(), Vec::new(), Snapshot::default());
        for (id, agent) in self {
            let (block, row) = self.locate(id).expect("the handle is of this crowd");
            data.clear();
            append_encoded(agent, &mut data)
                .map_err(|reason| SaveError::Agent { agent: id, reason })?;
            self.with_view(block, row, |view| capture_machine(view, &mut builder, &mut snapshot))?;
            append_record(
                &AgentRecord { id, data: Bytes(&data), machine: &snapshot },
                &mut payload,
            );
        }
        // The schema is complete only now, and is read first.
        let header = CrowdRecord {
            clock: self.clock.into(),
            schema: builder.schema,
            generations: self.get_block_generations().map(Number).collect(),
            agents: self.len(),
        };
        payload.splice(..0, encode_record(&header));
        Ok(CrowdSave(Envelope::seal(payload)))
    }
}

impl<D: Chart<Context: CrowdContext<Agent: DeserializeOwned>>> Crowd<D> {
    /// The crowd that `save` describes: [`Machine::load`] for every agent. Handles stay valid, and
    /// the agents go on ticking in the same order.
    pub fn load<T: Definition<Chart = D>>(chart: T, save: &CrowdSave) -> Result<Self, LoadError>
    where
        D: Chart<Definition = T>,
    {
        Self::assemble(chart, save, |loader, agent, machine, snapshot| {
            loader.load_exactly(machine, snapshot).map_err(|cause| match cause {
                LoadError::NotASave => cause,
                _ => LoadError::Machine { agent, cause: cause.into() },
            })
        })
    }

    /// [`Machine::salvage`] for every agent. Returns the reports of those that did not load
    /// [seamlessly](Migration::is_seamless). An agent's own data must still fit its type.
    pub fn salvage<T: Definition<Chart = D>>(
        chart: T,
        save: &CrowdSave,
        world: &WorldOf<'_, D>,
    ) -> Result<(Self, Vec<(AgentId, Migration)>), LoadError>
    where
        D: Chart<Definition = T>,
    {
        let mut losses = Vec::new();
        let mut crowd = Self::assemble(chart, save, |loader, agent, machine, snapshot| {
            losses.push((agent, loader.load(machine, snapshot)?));
            Ok(())
        })?;
        let reports = losses.into_iter().filter_map(|(agent, lost)| {
            let migration = crowd
                .with(world, agent, |machine, cx| Ok(machine.finish_migration(lost, cx)))
                .expect("the agent has just been loaded");
            (!migration.is_seamless()).then_some((agent, migration))
        });
        let reports = reports.collect();
        Ok((crowd, reports))
    }

    fn assemble(
        chart: D::Definition,
        save: &CrowdSave,
        mut load_machine: impl FnMut(
            &Loader,
            AgentId,
            &mut Machine<D>,
            &Snapshot,
        ) -> Result<(), LoadError>,
    ) -> Result<Self, LoadError> {
        let payload = save.0.open_for(&chart)?;
        let mut rest = &payload[..];
        let CrowdRecord::<usize> { clock, schema, generations, agents: agent_count } =
            take_record(&mut rest)?;
        if generations.len() > u32::MAX as usize / BLOCK_LEN {
            return Err(LoadError::NotASave);
        }
        let (clock, loader) = (clock.into(), Loader::new(schema, chart.outline())?);
        // `restore_agent` exchanges it for a machine that has not started, so one serves all agents.
        let mut machine = Machine { clock, ..Machine::<D>::new(chart.clone()) };
        let mut crowd = Self::with_blocks(chart, clock, generations.iter().map(|number| number.0));
        for _ in 0..agent_count {
            let AgentRecord::<&[u8], Snapshot> { id, data, machine: snapshot } =
                take_record(&mut rest)?;
            let agent = decode(data).map_err(|reason| LoadError::Agent { agent: id, reason })?;
            load_machine(&loader, id, &mut machine, &snapshot)?;
            if !crowd.restore_agent(id, agent, &mut machine) {
                return Err(LoadError::NotASave);
            }
        }
        if rest.is_empty() { Ok(crowd) } else { Err(LoadError::NotASave) }
    }
}

/// A handle is saved as its index and its generation, and is valid for the loaded crowd.
impl Serialize for AgentId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.index, self.generation).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for AgentId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <(Number, Number)>::deserialize(deserializer)
            .map(|(Number(index), Number(generation))| Self { index, generation })
    }
}
