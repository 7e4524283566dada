//! The systems that do a job on every machine, on one thread or on many.

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryItem;
use bevy_ecs::schedule::ScheduleConfigs;
use bevy_ecs::system::{
    ParamBuilder, ReadOnlySystemParam, ScheduleSystem, StaticSystemParam, SystemAccess,
    SystemParam, SystemParamItem, SystemParamValidationError,
};
use bevy_ecs::world::CommandQueue;
use bevy_tasks::{ComputeTaskPool, TaskPool};

use crate::EcsChart;
use crate::announce::announce;
use crate::job::{Frame, Job, create_frame_reader};
use crate::machines::{ContextParam, Driver, MachineRow};
use crate::rows::{Row, drive_rows};

/// The most tasks into which a parallel system splits its machines.
const MAX_TASK_COUNT: usize = 64;
/// Fewer machines are not worth a task.
const MIN_TASK_SIZE: usize = 64;

/// `Context::Of` has one lifetime and a system parameter has two. Only a `ParamSet` can lend any
/// parameter with both shortened to that of one borrow.
type Lender<'w, 's, D> =
    ParamSet<'w, 's, (Result<<D as EcsChart>::World, SystemParamValidationError>,)>;

pub(crate) type CreateSystem<L> = fn(Job<L>) -> ScheduleConfigs<ScheduleSystem>;

/// Returns `true` if the context of `D` reads the machines, or writes what the plugin reads beside them.
/// No one query can then hold both, and it takes [`create_isolated_system`].
pub(crate) fn has_overlapping_context<D: EcsChart>(world: &mut World) -> bool {
    fn get_access<P: SystemParam + 'static>(world: &mut World) -> SystemAccess {
        IntoSystem::into_system(|_: StaticSystemParam<P>| {}).initialize(world)
    }
    let context = get_access::<ContextParam<D, ()>>(world);
    !context.is_compatible(&get_access::<Query<MachineRow<D>>>(world))
}

/// Fetches the context anew for each machine.
pub(crate) fn create_isolated_system<D: EcsChart>(
    job: Job<D::Life>,
) -> ScheduleConfigs<ScheduleSystem> {
    let system = |In(frame): In<Frame<D::Life>>, mut driver: Driver<D>| {
        let rows = driver.access.p0();
        let rows = Vec::from_iter(rows.iter().map(|(entity, .., scale)| (entity, scale.copied())));
        for &(entity, scale) in &rows {
            driver.drive_and_report(entity, |machine, cx| frame.apply(machine, cx, scale));
        }
        let mut machines = driver.access.p0();
        let changed = machines.iter_mut().filter(|(_, machine, ..)| machine.is_changed());
        announce::<D>(&mut driver.commands, changed.map(|(entity, ..)| entity).collect());
    };
    create_frame_reader::<D>(job).pipe(system).into_configs()
}

pub(crate) fn create_serial_system<D: EcsChart>(
    job: Job<D::Life>,
) -> ScheduleConfigs<ScheduleSystem> {
    let system = |In(frame): In<Frame<D::Life>>,
                  mut lender: Lender<D>,
                  mut rows: Query<Row<D>>,
                  mut commands: Commands| {
        let changed =
            drive_rows::<D>(rows.reborrow().into_iter(), lender.p0(), commands.reborrow(), frame);
        announce::<D>(&mut commands, changed);
    };
    create_frame_reader::<D>(job).pipe(system).into_configs()
}

/// Each task takes a run of consecutive rows and has a command queue of its own. Joined in order, the
/// queues are what one thread would have written, which `ParallelCommands` does not promise.
pub(crate) fn create_parallel_system<D: EcsChart>(
    job: Job<D::Life>,
) -> ScheduleConfigs<ScheduleSystem>
where
    D::World: ReadOnlySystemParam,
    for<'a> SystemParamItem<'a, 'a, D::World>: Send,
    for<'a> QueryItem<'a, 'a, D::Agent>: Send,
{
    let mut queues = Vec::from_iter((0..MAX_TASK_COUNT).map(|_| CommandQueue::default()));
    let system = move |In(frame): In<Frame<D::Life>>,
                       mut lenders: Vec<Lender<D>>,
                       mut rows: Query<Row<D>>,
                       mut commands: Commands| {
        let changed = ComputeTaskPool::get_or_init(TaskPool::default).scope(|scope| {
            let task_size = rows.count().div_ceil(MAX_TASK_COUNT).max(MIN_TASK_SIZE);
            let mut rows = rows.iter_mut();
            for (lender, queue) in lenders.iter_mut().zip(&mut queues) {
                let rows = Vec::from_iter(rows.by_ref().take(task_size));
                if rows.is_empty() {
                    break;
                }
                let (world, commands) = (lender.p0(), commands.rebound_to(queue));
                scope.spawn(
                    async move { drive_rows::<D>(rows.into_iter(), world, commands, frame) },
                );
            }
        });
        queues.iter_mut().for_each(|queue| commands.append(queue));
        announce::<D>(&mut commands, changed.concat());
    };
    let builder = (vec![ParamBuilder; MAX_TASK_COUNT], ParamBuilder, ParamBuilder);
    create_frame_reader::<D>(job).pipe(builder.build_system(system)).into_configs()
}
