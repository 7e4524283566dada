//! The loop that does a job on the machines of a query.

use std::mem;
use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryItem;
use bevy_ecs::system::{SystemParamItem, SystemParamValidationError};
use hfsm_core::{ContextOf, Machine};

use crate::error::report;
use crate::job::{Frame, Job};
use crate::journal::TickLog;
use crate::machines::{MachineRow, call_machine, report_fault};
use crate::{Cx, EcsChart, Fault, Journal, Observed, TimeScale};

/// The components are optional so that an entity without them is reported, not passed over.
pub(crate) type Row<D> = (MachineRow<D>, Option<<D as EcsChart>::Agent>);

type Agent<'a, D> = QueryItem<'a, 'a, <D as EcsChart>::Agent>;
type WorldItem<'a, D> = SystemParamItem<'a, 'a, <D as EcsChart>::World>;

/// Does the job on the machine of each row, reports the errors, and returns the entities to announce.
///
/// Those include each whose component another system has changed: it may have assigned a machine.
pub(crate) fn drive_rows<'a, D: EcsChart>(
    rows: impl Iterator<Item = QueryItem<'a, 'a, Row<D>>>,
    world: Result<WorldItem<'a, D>, SystemParamValidationError>,
    mut commands: Commands<'a, 'a>,
    frame: Frame<D::Life>,
) -> Vec<Entity> {
    let mut changed = Vec::new();
    let world = match world {
        Ok(world) => world,
        Err(error) => {
            let fault = Fault::from_parameter::<D::World>(&error);
            for ((entity, mut component, ..), _) in rows {
                changed.extend(component.is_changed().then_some(entity));
                report_fault(
                    component.bypass_change_detection(),
                    entity,
                    fault.clone(),
                    &mut commands,
                );
            }
            return changed;
        }
    };
    let (mut context, mut log) =
        (SharedContext::<D>::Unused(world, commands), TickLog::new(frame.is_watched));
    // Not `for_each`, whose own closure is not inlined. No `Mut` is passed on, so none is built in memory.
    rows.fold(
        (),
        #[inline(always)]
        |(), ((entity, mut component, observed, scale), agent)| {
            let was_changed = component.is_changed();
            let inner = component.bypass_change_detection();
            let Some(agent) = agent else {
                report_fault(
                    inner,
                    entity,
                    Fault::from_query::<D::Agent>(),
                    context.get_commands(),
                );
                return changed.extend(was_changed.then_some(entity));
            };
            let (machine, cx) = (&mut inner.machine, context.lend(entity, agent));
            let is_plain = observed.is_none() && scale.is_none() && machine.observer().is_empty();
            if is_plain && matches!(frame.job, Job::Tick) && !was_changed {
                tick_machine(machine, cx, frame.dt, &mut log);
                if !log.has_switched() {
                    return;
                }
                *machine.observer_mut() = log.take_journal(machine.outline());
                changed.extend(frame.is_watched.then_some(entity));
                component.set_changed();
            } else {
                drive_machine(machine, cx, frame, observed.map(Mut::into_inner), scale.copied());
                let has_changes = machine.observer().has_changes();
                changed.extend((has_changes || was_changed).then_some(entity));
                if has_changes {
                    component.set_changed();
                }
            }
        },
    );
    changed
}

/// [`drive_machine`] for the common case: a tick without events, observers or a time scale.
///
/// A query has several loops, and the compiler inlines the code of each leaf only into a single caller.
#[inline(never)]
fn tick_machine<D: EcsChart>(
    machine: &mut Machine<D, Journal<D>>,
    cx: &mut ContextOf<D>,
    dt: Duration,
    log: &mut TickLog,
) {
    if let Err(error) = machine.tick_observed_by(cx, dt, log) {
        report::<D>(&mut cx.commands, cx.entity, error.into());
    }
}

#[inline(never)]
fn drive_machine<D: EcsChart>(
    machine: &mut Machine<D, Journal<D>>,
    cx: &mut ContextOf<D>,
    frame: Frame<D::Life>,
    observed: Option<&mut Observed<D>>,
    scale: Option<TimeScale>,
) {
    let observer = match observed {
        Some(observed) => &mut observed.observer,
        None => &mut None,
    };
    if let Err(fault) =
        call_machine(machine, observer, cx, |machine, cx| frame.apply(machine, cx, scale))
    {
        report::<D>(&mut cx.commands, cx.entity, fault);
    }
}

/// The shared parts of a context cannot be reborrowed, so all rows use the context that the first creates.
enum SharedContext<'a, D: EcsChart> {
    Unused(WorldItem<'a, D>, Commands<'a, 'a>),
    Used(ContextOf<'a, D>),
    Moving,
}

impl<'a, D: EcsChart> SharedContext<'a, D> {
    #[inline(always)]
    fn lend(&mut self, entity: Entity, agent: Agent<'a, D>) -> &mut ContextOf<'a, D> {
        if let Self::Used(cx) = self {
            (cx.entity, cx.agent) = (entity, agent);
        } else if let Self::Unused(world, commands) = mem::replace(self, Self::Moving) {
            *self = Self::Used(Cx { entity, agent, world, commands });
        }
        let Self::Used(cx) = self else { unreachable!("the context has just been created") };
        cx
    }

    fn get_commands(&mut self) -> &mut Commands<'a, 'a> {
        match self {
            Self::Unused(_, commands) | Self::Used(Cx { commands, .. }) => commands,
            Self::Moving => unreachable!("only `lend` moves the context"),
        }
    }
}
