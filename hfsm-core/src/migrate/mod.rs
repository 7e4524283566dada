//! Moving a machine to another chart, by name.
//!
//! A machine is captured as a [`Snapshot`] with a [`Schema`], a [`Mapping`] resolves the schema's names
//! in the new chart, a [`Restoration`] keeps what that chart can hold, and the engine enters what is
//! then missing. Loading a save is the same, without the first step.

mod crowd;
mod mapping;
mod report;
mod restore;
pub(crate) mod schema;
pub(crate) mod snapshot;
pub(crate) mod timers;

pub(crate) use mapping::Mapping;
pub use report::{Loss, Migration};
pub(crate) use restore::Restoration;
pub(crate) use schema::{Schema, SchemaBuilder, StateIndex};
pub(crate) use snapshot::Snapshot;

use alloc::vec::Vec;
use core::time::Duration;

use crate::builder::Built;
use crate::chart::{Features, StateId};
use crate::context::Context;
use crate::engine::Interpreter;
use crate::error::Error;
use crate::lifecycle::Lifecycle;
use crate::machine::Machine;
use crate::observer::Observer;
use crate::program::{Chart, ContextOf, Definition, Program};
use crate::runtime::{Pair, Status, Storage, View};

impl<L: Lifecycle, C: Context, O: Observer> Machine<Built<L, C>, O> {
    /// Moves this machine to `chart`, matching states by name or by
    /// [former name](crate::State::former_names).
    ///
    /// A state that is still there, under the same parent, keeps its time, timers and data, and gets
    /// no phase. Any other exits, with its descendants, by the old chart's hooks and without vetoes.
    /// Then defaults fill the gaps by the new chart's hooks, and the machine settles.
    ///
    /// An `Err` means that the machine has not moved.
    ///
    /// ```
    /// use hfsm_core::{Life, Loss, Machine, Statechart, States};
    ///
    /// let mut states = States::<Life>::new();
    /// states.add("Patrol");
    /// states.add("Walk").parent("Patrol");
    /// states.add("Look").parent("Patrol");
    /// let mut guard = Machine::new(states.chart(Statechart)?);
    /// guard.start(&mut ())?;
    ///
    /// states.remove("Walk");
    /// let migration = guard.migrate(&mut (), &states.chart(Statechart)?)?;
    /// assert_eq!(migration.lost, [Loss::Removed("Walk".into())]);
    /// assert!(guard.is_in("Look"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn migrate(&mut self, cx: &mut C::Of<'_>, chart: &Built<L, C>) -> Result<Migration, Error> {
        self.migrate_with(&mut Migrator::new(self.chart.program()), cx, chart)
    }

    fn migrate_with(
        &mut self,
        migrator: &mut Migrator,
        cx: &mut C::Of<'_>,
        chart: &Built<L, C>,
    ) -> Result<Migration, Error> {
        if !self.is_poisoned() && chart.program().rule().exits_early() {
            return Err(Error::RuleExits);
        }
        let Moved { machine: mut moved, survivors, mut lost } = migrator
            .exit_lost_states::<Built<L, C>>(self.create_interpreter(Duration::ZERO), chart, cx)?;
        if self.status() == Status::Running {
            lost.extend(self.transfer_data(&mut moved, survivors));
        }
        // What the exit hooks raised is for the states of the new chart.
        if moved.status() == Status::Running {
            let (old, new) = (self.chart.outline(), chart.outline());
            let map_state =
                |state| new.find_current_or_former(old.name(state)).unwrap_or(StateId::ROOT);
            self.queues.transfer_events(&mut moved.queues, map_state);
        }
        Machine {
            chart: self.chart,
            header: self.header,
            clock: self.clock,
            memory: self.memory,
            queues: self.queues,
            ..
        } = moved;
        Ok(self.finish_migration(lost, cx))
    }

    /// Exchanges the surviving states' data for the new values in `moved`, where the types agree.
    fn transfer_data(
        &mut self,
        moved: &mut Machine<Built<L, C>>,
        survivors: Vec<(StateId, StateId)>,
    ) -> Vec<Loss> {
        let (old, new) = (self.chart.outline(), moved.chart.outline());
        let id_pairs = [(StateId::ROOT, StateId::ROOT)].into_iter().chain(survivors);
        let has_data = |&(old_id, new_id): &_| {
            old.node(old_id).has(Features::DATA) || new.node(new_id).has(Features::DATA)
        };
        let id_pairs = Vec::from_iter(id_pairs.filter(has_data));

        let (Some(Pair(_, old_data)), Some(Pair(_, new_data))) =
            (&mut self.memory, &mut moved.memory)
        else {
            unreachable!("both machines have been called");
        };
        let (cells, mut lost) = (old_data.as_mut_slice(), Vec::new());
        for (old_id, new_id) in id_pairs {
            let index = cells.binary_search_by_key(&old_id, |cell| cell.state);
            if !index.is_ok_and(|index| new_data.swap(new_id, &mut cells[index])) {
                let reason = "the state's behavior has another type".into();
                lost.push(Loss::Data { state: new.name(new_id).clone(), reason });
            } else if !(moved.chart.program().get_state(new_id))
                .retune_data(new_data, self.chart.program().get_state(old_id))
            {
                lost.push(Loss::Parameter(new.name(new_id).clone()));
            }
        }
        lost
    }
}

impl<D: Chart, O: Observer> Machine<D, O> {
    /// Enters what this restored machine lacks, runs it to completion, and reports that with `lost`.
    pub(crate) fn finish_migration(
        &mut self,
        lost: Vec<Loss>,
        cx: &mut ContextOf<'_, D>,
    ) -> Migration {
        let (entered, error) = self.create_interpreter(Duration::ZERO).finish_migration(cx);
        Migration {
            lost,
            entered: entered.into_iter().map(|state| self.outline().name(state).clone()).collect(),
            error,
        }
    }
}

/// Moves machines of one chart to one other chart, and resolves each state's name only once.
struct Migrator {
    builder: SchemaBuilder,
    mapping: Mapping,
    snapshot: Snapshot,
}

/// As much of a machine as another chart can hold.
struct Moved<D: Chart> {
    /// Its data is new, and its configuration may lack states.
    machine: Machine<D>,
    /// The old and the new id of each state but the root whose visit continues, sorted.
    survivors: Vec<(StateId, StateId)>,
    lost: Vec<Loss>,
}

impl Migrator {
    fn new(old: &impl Program) -> Self {
        let builder = SchemaBuilder::new(old);
        Self { builder, mapping: Mapping::default(), snapshot: Snapshot::default() }
    }

    /// Exits the states of `old` that `chart` cannot hold, and returns the rest.
    fn exit_lost_states<D: Chart>(
        &mut self,
        mut old: Interpreter<'_, D::Program, impl Observer>,
        chart: &D::Definition,
        cx: &mut ContextOf<'_, D>,
    ) -> Result<Moved<D>, Error> {
        let (old_outline, outline) = (old.runtime.program.outline(), chart.outline());
        old.begin_migration(!outline.has(Features::DEFERRED_ENTRY), cx)?;

        let mut moved = self.copy_machine::<D>(&old.runtime.view(), chart);
        let mut removed_states = Vec::new();
        if self.snapshot.status == Status::Running && !moved.lost.is_empty() {
            removed_states = old.list_states();
            removed_states.retain(|state| {
                moved.survivors.binary_search_by_key(state, |&(old_id, _)| old_id).is_err()
            });
        }
        if !removed_states.is_empty() {
            let has_counterpart =
                |state| outline.find_current_or_former(old_outline.name(state)).is_some();
            old.prepare_removal(&removed_states, has_counterpart, cx);
            // Phases and history have changed, but the same states survive.
            moved = self.copy_machine(&old.runtime.view(), chart);
        }
        old.exit_removed_states(&removed_states, cx);
        Ok(moved)
    }

    fn copy_machine<D: Chart>(
        &mut self,
        old: &View<'_, D::Program>,
        chart: &D::Definition,
    ) -> Moved<D> {
        let Self { builder, mapping, snapshot } = self;
        snapshot.capture(old, builder);
        mapping.update(&builder.schema, chart.outline());
        let mut machine = Machine { clock: old.call.clock, ..Machine::<D>::new(chart.clone()) };
        let Restoration { kept, lost } =
            Restoration::restore(&mut machine, &builder.schema, mapping, snapshot);
        let kept = kept.iter().filter(|(id, _)| *id != StateId::ROOT);
        let mut survivors =
            Vec::from_iter(kept.map(|&(id, visit)| (builder.get_id(visit.state), id)));
        survivors.sort_unstable();
        Moved { machine, survivors, lost }
    }
}
