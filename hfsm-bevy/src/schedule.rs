//! The systems and observers that all plugins of one chart type share.

use std::any::{TypeId, type_name};

use bevy_app::{App, Update};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleConfigs, ScheduleLabel};
use bevy_ecs::system::ScheduleSystem;
use bevy_time::{Time, Virtual};

use crate::EcsChart;
use crate::announce::detect_observers;
use crate::charts::Charts;
use crate::inbox::attach_inserted;
use crate::job::Job;
use crate::machines::{create_driver_builder, stop_discarded};
use crate::run::{
    CreateSystem, create_isolated_system, create_serial_system, has_overlapping_context,
};

/// The systems of the [`ChartPlugin`](crate::ChartPlugin)s, to order others around or to put run conditions on.
#[derive(SystemSet, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum MachineSystems {
    /// Every chart's tick.
    Tick,
    /// Every phase from [`ChartPlugin::phase`](crate::ChartPlugin::phase).
    Phase,
    /// The move to a replaced or reloaded chart, and the creation of machines from assets and scenes, in
    /// `PreUpdate`.
    Migrate,
    /// All systems of one chart; see [`of`](Self::of).
    #[non_exhaustive]
    Chart(TypeId),
}

impl MachineSystems {
    /// All systems of the chart `D`, in whichever schedule.
    pub fn of<D: EcsChart>() -> Self {
        Self::Chart(TypeId::of::<D>())
    }
}

/// The order of one chart type's systems within a schedule.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Stage {
    UpdateCharts,
    UpdateMachines,
    Tick,
    Phase(usize),
}

#[derive(SystemSet, Clone, PartialEq, Eq, Hash, Debug)]
struct StageSet(TypeId, Stage);

/// Adds a system of the chart `D` that runs after those of the earlier stages.
pub(crate) fn add_system<D: EcsChart, M>(
    app: &mut App,
    schedule: impl ScheduleLabel,
    stage: Stage,
    system: impl IntoScheduleConfigs<ScheduleSystem, M>,
) {
    let (set, phase_count) = match stage {
        Stage::UpdateCharts | Stage::UpdateMachines => (MachineSystems::Migrate, 0),
        Stage::Tick => (MachineSystems::Tick, 0),
        Stage::Phase(index) => (MachineSystems::Phase, index),
    };
    let get_set = |stage| StageSet(TypeId::of::<D>(), stage);
    let earlier_stages = [Stage::UpdateCharts, Stage::UpdateMachines, Stage::Tick]
        .into_iter()
        .take_while(|&earlier| earlier != stage)
        .chain((0..phase_count).map(Stage::Phase));
    let system = system.in_set(set).in_set(MachineSystems::of::<D>()).in_set(get_set(stage));
    app.add_systems(schedule, earlier_stages.map(get_set).fold(system, ScheduleConfigs::after));
}

/// How a plugin asks for its machines to be ticked.
pub(crate) struct TickSettings<L> {
    pub schedule: InternedScheduleLabel,
    pub create_parallel_system: Option<CreateSystem<L>>,
}

/// What the plugins of the chart type `D` have added so far.
#[derive(Resource)]
pub(crate) struct Installation<D: EcsChart> {
    tick_schedule: InternedScheduleLabel,
    is_parallel: bool,
    create_system: CreateSystem<D::Life>,
    phases: Vec<(InternedScheduleLabel, D::Life)>,
    pub event_types: Vec<TypeId>,
}

/// Adds the tick and the observers of `D`, unless another plugin has, and those of `phases` that none has.
pub(crate) fn install<D: EcsChart>(
    app: &mut App,
    tick: &TickSettings<D::Life>,
    phases: &[(InternedScheduleLabel, D::Life)],
) {
    let mut installation = (app.world_mut().remove_resource::<Installation<D>>())
        .unwrap_or_else(|| install_tick(app, tick));
    assert!(
        installation.tick_schedule == tick.schedule
            && installation.is_parallel == tick.create_parallel_system.is_some(),
        "the charts of the type `{}` share one tick, so give all their plugins the same `tick_in` and `parallel`",
        type_name::<D>()
    );
    let installed_count = installation.phases.len();
    for &(schedule, phase) in phases {
        if !installation.phases[..installed_count].contains(&(schedule, phase)) {
            let system = (installation.create_system)(Job::Phase(phase));
            add_system::<D, _>(app, schedule, Stage::Phase(installation.phases.len()), system);
            installation.phases.push((schedule, phase));
        }
    }
    app.insert_resource(installation);
}

fn install_tick<D: EcsChart>(app: &mut App, tick: &TickSettings<D::Life>) -> Installation<D> {
    app.insert_resource(Charts::<D>::new())
        .add_observer(attach_inserted::<D>)
        .add_observer((create_driver_builder::<D>(),).build_system(stop_discarded::<D>))
        // In a command, after the one in which the new observer registers its event.
        .add_observer(|_: On<Add<Observer>>, mut commands: Commands| {
            commands.queue(detect_observers::<D>);
        });
    detect_observers::<D>(app.world_mut());

    let create_system = match has_overlapping_context::<D>(app.world_mut()) {
        true => create_isolated_system::<D>,
        false => tick.create_parallel_system.unwrap_or(create_serial_system::<D>),
    };
    add_system::<D, _>(app, tick.schedule, Stage::Tick, create_system(Job::Tick));
    if tick.schedule != Update.intern() {
        // The fixed schedules do not run during a pause, which an event may be meant to end.
        let is_paused = |time: Res<Time<Virtual>>| time.was_paused();
        let system = create_system(Job::DeliverEvents).run_if(is_paused);
        add_system::<D, _>(app, Update, Stage::Tick, system);
    }
    #[cfg(feature = "inspect")]
    crate::inspect::install::<D>(app);
    Installation {
        tick_schedule: tick.schedule,
        is_parallel: tick.create_parallel_system.is_some(),
        create_system,
        phases: Vec::new(),
        event_types: Vec::new(),
    }
}
