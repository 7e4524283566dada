//! Calling one machine with its context.

use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use bevy_ecs::entity_disabling::DefaultQueryFilters;
use bevy_ecs::prelude::*;
use bevy_ecs::query::{QueryData, QueryFilter};
use bevy_ecs::resource::IsResource;
use bevy_ecs::system::{
    ParamBuilder, ParamSetBuilder, QueryParamBuilder, SystemParam, SystemParamValidationError,
};
use hfsm_core::{ContextOf, Error, Machine, Status};

use crate::announce::{announce, announce_last};
use crate::error::report;
use crate::observed::BoxedObserver;
use crate::{Cx, EcsChart, Fault, Journal, MachineError, Observed, StateMachine, TimeScale};

/// The system parameter for calling `switch`, `push`, `stop` and the like on machines of the chart `D`.
///
/// It borrows all that the chart's hooks do. To read a machine or send it an event, query its
/// [`StateMachine`] instead.
///
/// ```
/// use bevy_ecs::prelude::*;
/// use hfsm_bevy::{Ecs, Machines, StateMachine};
/// use hfsm_core::{Chart, Outcome, Statechart};
///
/// #[derive(Chart, Clone, Copy, PartialEq, Debug)]
/// #[chart(context = Ecs, rule = Statechart)]
/// enum Door { Shut, Open }
///
/// fn open(door: In<Entity>, mut doors: Machines<Door>) -> Result<Outcome<Door>> {
///     Ok(doors.drive(*door, |machine, cx| machine.switch(cx, Door::Open))?)
/// }
///
/// let mut world = World::new();
/// let door = world.spawn(StateMachine::new(Door::chart())).id();
/// let outcome: Result<_> = world.run_system_cached_with(open, door)?;
/// assert_eq!(outcome?, Outcome::Switched);
/// # Ok::<(), BevyError>(())
/// ```
#[derive(SystemParam)]
pub struct Machines<'w, 's, D: EcsChart, F: QueryFilter + 'static = ()>(Driver<'w, 's, D, F>);

impl<D: EcsChart, F: QueryFilter> Machines<'_, '_, D, F> {
    /// Delivers the queued events of `entity`'s machine, then hands `call` the machine and its context.
    pub fn drive<R>(
        &mut self,
        entity: Entity,
        call: impl FnOnce(&mut Machine<D, Journal<D>>, &mut ContextOf<D>) -> Result<R, Error>,
    ) -> Result<R, MachineError> {
        let outcome = self.0.drive(entity, |machine, cx| Ok(call(machine, cx)?));
        announce::<D>(&mut self.0.commands, vec![entity]);
        outcome.map_err(|fault| MachineError::new::<D>(entity, fault))
    }
}

/// The plugin's own part of an entity.
pub(crate) type MachineRow<D> = (
    Entity,
    &'static mut StateMachine<D>,
    Option<&'static mut Observed<D>>,
    Option<&'static TimeScale>,
);

type RowQuery<D, F> = Query<'static, 'static, MachineRow<D>, F>;

/// The `A` and the `W` of a chart's context. Resources are components too, which an `EntityRef` could read.
pub(crate) type ContextParam<D, F> = (
    Query<
        'static,
        'static,
        <D as EcsChart>::Agent,
        (With<StateMachine<D>>, Without<IsResource>, F),
    >,
    Result<<D as EcsChart>::World, SystemParamValidationError>,
);

/// Moves a machine out of its entity for each call, so that the context may read any component, the
/// machines of the same chart included.
#[derive(SystemParam)]
#[system_param(builder)]
pub(crate) struct Driver<'w, 's, D: EcsChart, F: QueryFilter + 'static = ()> {
    /// A `ParamSet` also lends a parameter with its two lifetimes shortened to the one of `Context::Of`.
    pub access: ParamSet<'w, 's, (RowQuery<D, F>, ContextParam<D, F>)>,
    pub commands: Commands<'w, 's>,
}

impl<D: EcsChart, F: QueryFilter> Driver<'_, '_, D, F> {
    /// Makes `call` after delivering the queued events. The caller must announce `entity`.
    pub fn drive<R>(
        &mut self,
        entity: Entity,
        call: impl FnOnce(&mut Machine<D, Journal<D>>, &mut ContextOf<D>) -> Result<R, Fault>,
    ) -> Result<R, Fault> {
        let mut rows = self.access.p0();
        let (_, mut component, observed, _) = rows.get_mut(entity).map_err(|_| Fault::NoMachine)?;
        let placeholder = StateMachine::new(component.chart().clone()).machine;
        let mut machine =
            mem::replace(&mut component.bypass_change_detection().machine, placeholder);
        let mut observer = observed.and_then(|mut observed| observed.observer.take());

        // After a panic the entity must have its poisoned machine, and not the placeholder.
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let (agents, world) = self.access.p1();
            let world = world.map_err(|error| Fault::from_parameter::<D::World>(&error))?;
            let agent = agents.get_inner(entity).map_err(|_| Fault::from_query::<D::Agent>())?;
            let mut cx = Cx { entity, agent, world, commands: self.commands.reborrow() };
            call_machine(&mut machine, &mut observer, &mut cx, call)
        }));

        if let Ok((_, mut component, observed, _)) = self.access.p0().get_mut(entity) {
            if machine.observer().has_changes() {
                component.set_changed();
            }
            component.bypass_change_detection().machine = machine;
            if let Some(mut observed) = observed {
                observed.observer = observer;
            }
        }
        outcome.unwrap_or_else(|payload| resume_unwind(payload))
    }

    /// [`drive`](Self::drive) that hands its error to Bevy.
    pub fn drive_and_report(
        &mut self,
        entity: Entity,
        call: impl FnOnce(&mut Machine<D, Journal<D>>, &mut ContextOf<D>) -> Result<(), Fault>,
    ) {
        if let Err(fault) = self.drive(entity, call)
            && let Ok((_, mut component, ..)) = self.access.p0().get_mut(entity)
        {
            report_fault(component.bypass_change_detection(), entity, fault, &mut self.commands);
        }
    }
}

/// Delivers the queued events of `machine` and makes `call`, with `observer` attached.
#[inline(always)]
pub(crate) fn call_machine<'a, D: EcsChart, R>(
    machine: &mut Machine<D, Journal<D>>,
    observer: &mut Option<BoxedObserver>,
    cx: &mut ContextOf<'a, D>,
    call: impl FnOnce(&mut Machine<D, Journal<D>>, &mut ContextOf<'a, D>) -> R,
) -> R {
    let events = machine.observer_mut().begin_call(observer.take());
    if !events.is_empty() {
        deliver_events(machine, events, cx);
    }
    let outcome = call(machine, cx);
    *observer = machine.observer_mut().end_call();
    outcome
}

#[inline(never)]
fn deliver_events<D: EcsChart>(
    machine: &mut Machine<D, Journal<D>>,
    events: Vec<Arc<D::Event>>,
    cx: &mut ContextOf<D>,
) {
    for event in events {
        let outcome = match Arc::try_unwrap(event) {
            Ok(event) => machine.send(cx, event),
            Err(shared) => machine.send(cx, &*shared),
        };
        if let Err(error) = outcome {
            report::<D>(&mut cx.commands, cx.entity, error.into());
        }
    }
}

/// Reports `fault`. A stall is reported once, not on every frame, and only if the machine has work to do.
#[cold]
pub(crate) fn report_fault<D: EcsChart>(
    component: &mut StateMachine<D>,
    entity: Entity,
    fault: Fault,
    commands: &mut Commands,
) {
    let has_work = matches!(component.status(), Status::Fresh | Status::Running);
    if !fault.is_stall() || has_work && component.machine.observer_mut().set_stalled() {
        report::<D>(commands, entity, fault);
    }
}

/// Makes a query match disabled entities too, whichever component disables them.
pub(crate) fn allow_disabled<Q: QueryData, F: QueryFilter>(query: &mut QueryBuilder<Q, F>) {
    let filters = query.world().get_resource::<DefaultQueryFilters>();
    for id in Vec::from_iter(filters.into_iter().flat_map(DefaultQueryFilters::disabling_ids)) {
        // A default filter leaves a query alone that mentions its component.
        query.or(|query| _ = query.with_id(id).without_id(id));
    }
}

/// The builder of a [`Driver`] that reaches disabled entities too.
pub(crate) fn create_driver_builder<'w, 's, D: EcsChart>()
-> impl SystemParamBuilder<Driver<'w, 's, D>> + Send + Sync + 'static {
    let context = (QueryParamBuilder::new(allow_disabled), ParamBuilder);
    DriverBuilder {
        access: ParamSetBuilder((QueryParamBuilder::new(allow_disabled), context)),
        commands: ParamBuilder,
    }
}

/// Calls `body` with a [`Driver`] that reaches disabled entities too, and applies its commands.
pub(crate) fn run_with_driver<D: EcsChart>(world: &mut World, body: impl FnOnce(&mut Driver<D>)) {
    let mut state = create_driver_builder::<D>().build_state(world);
    body(&mut state.get_mut(world).expect("a driver has no parameter that can be missing"));
    state.apply(world);
}

/// Runs the exits. `Discard` comes before any component goes, whether by despawn, removal or
/// replacement, so the hooks still find them all.
pub(crate) fn stop_discarded<D: EcsChart>(
    discarded: On<Discard<StateMachine<D>>>,
    mut driver: Driver<D>,
) {
    let entity = discarded.entity;
    let outcome = driver.drive(entity, |machine, cx| Ok(machine.stop(cx)?));
    let mut rows = driver.access.p0();
    let Ok((_, mut component, ..)) = rows.get_mut(entity) else { return };
    if let Err(fault) = outcome
        && (component.status() == Status::Running || !fault.is_stall())
    {
        report::<D>(&mut driver.commands, entity, fault);
    }
    announce_last(&mut driver.commands, entity, component.machine.observer_mut());
}
