//! Wiring a chart into an app.

use std::any::{TypeId, type_name};
use std::sync::Arc;

use bevy_app::{App, Plugin, PreUpdate, Update};
use bevy_ecs::component::ComponentId;
use bevy_ecs::entity::MapEntities;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryItem;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy_ecs::system::{ParamBuilder, QueryParamBuilder, ReadOnlySystemParam, SystemParamItem};
use bevy_ecs::world::DeferredWorld;
use hfsm_core::{Definition, Name};

use crate::charts::{ChartEntry, ChartSettings, Charts};
use crate::inbox::queue_event;
use crate::machines::allow_disabled;
use crate::marker::{InsertMarker, MarkerRule};
use crate::replace::apply_replacements;
use crate::schedule::{Installation, Stage, TickSettings, add_system, install};
use crate::{CurrentChart, EcsChart, mapping, run};

/// Drives every [`StateMachine<D>`](crate::StateMachine). It needs Bevy's `TimePlugin`.
///
/// Machines tick in `Update` by the schedule's own `Time`, and not while virtual time is paused.
///
/// Built charts with the same lifecycle and context are one type, and each can have a plugin. Markers apply
/// to the plugin's own chart. Phases and events apply to all charts of the type, which share one tick.
///
/// ```
/// # use bevy_app::prelude::*;
/// # use bevy_ecs::prelude::*;
/// # use hfsm_bevy::{ChartPlugin, Ecs};
/// # use hfsm_core::{Chart, Statechart};
/// #[derive(EntityEvent, Clone, Debug)]
/// struct Knock(Entity);
///
/// #[derive(Component, Default)]
/// struct Passable;
///
/// #[derive(Chart, Clone, Copy, PartialEq, Debug)]
/// #[chart(context = Ecs<(), (), Knock>, rule = Statechart)]
/// enum Door {
///     #[state(on_event(Knock(_), Open))]
///     Shut,
///     Open,
/// }
///
/// App::new().add_plugins(
///     ChartPlugin::new(Door::chart())
///         .tick_in(FixedUpdate)
///         .event(Knock::clone)
///         .marker::<Passable>(Door::Open),
/// );
/// ```
#[must_use = "a plugin does nothing until it is added to an app"]
pub struct ChartPlugin<D: EcsChart> {
    /// `None` in a plugin for files.
    chart: Option<D::Definition>,
    tick: TickSettings<D::Life>,
    phases: Vec<(InternedScheduleLabel, D::Life)>,
    listeners: Vec<(TypeId, Listener)>,
    pub(crate) markers: Vec<MarkerDeclaration>,
    #[cfg(feature = "asset")]
    pub(crate) files: Option<crate::asset::FileSettings<D>>,
    #[cfg(feature = "reflect")]
    pub(crate) scene_name: Option<Box<str>>,
}

type Listener = Box<dyn Fn(&mut App) + Send + Sync>;

/// A [`MarkerRule`] without a world.
pub(crate) struct MarkerDeclaration {
    register: fn(&mut World) -> ComponentId,
    type_name: &'static str,
    state: Name,
    insert: InsertMarker,
}

impl<D: EcsChart> ChartPlugin<D> {
    /// The plugin for `chart`. That of the first plugin of its type becomes the [`CurrentChart`].
    pub fn new<T: Definition<Chart = D>>(chart: T) -> Self
    where
        D: EcsChart<Definition = T>,
    {
        Self::create(Some(chart))
    }

    pub(crate) fn create(chart: Option<D::Definition>) -> Self {
        Self {
            chart,
            tick: TickSettings { schedule: Update.intern(), create_parallel_system: None },
            phases: Vec::new(),
            listeners: Vec::new(),
            markers: Vec::new(),
            #[cfg(feature = "asset")]
            files: None,
            #[cfg(feature = "reflect")]
            scene_name: None,
        }
    }

    /// Ticks in `schedule` instead of `Update`. During a pause, events arrive in `Update` too.
    pub fn tick_in(mut self, schedule: impl ScheduleLabel) -> Self {
        self.tick.schedule = schedule.intern();
        self
    }

    /// [Triggers](hfsm_core::Machine::trigger) `phase` whenever `schedule` runs, paused or not.
    ///
    /// Within one schedule the tick comes first, then the phases in the order given.
    pub fn phase(mut self, schedule: impl ScheduleLabel, phase: D::Life) -> Self {
        self.phases.push((schedule.intern(), phase));
        self
    }

    /// [Sends](crate::StateMachine::send) each `T` to the machine of its target, if that has one, as the event
    /// that `convert` makes of it. If several plugins of one chart type name `T`, the first converts it.
    pub fn event<T: EntityEvent>(mut self, convert: fn(&T) -> D::Event) -> Self {
        let listen = move |app: &mut App| {
            app.add_observer(move |event: On<T>, mut world: DeferredWorld| {
                queue_event::<D>(&mut world, event.event_target(), || convert(&event));
            });
        };
        self.listeners.push((TypeId::of::<T>(), Box::new(listen)));
        self
    }

    /// Keeps the component `M` on the entity while `state` is active, and not while it is suspended.
    /// A marker that is given to several states is present while any of them is active.
    ///
    /// # Panics
    ///
    /// If the chart has no such state.
    #[track_caller]
    pub fn marker<M: Component + Default>(self, state: impl Into<Name>) -> Self {
        self.marker_with(state, |_| M::default())
    }

    /// [`marker`](Self::marker) with a value, which `create` makes from the entity each time `state` has
    /// become active. Of several active states, the one that was given first decides the value.
    #[track_caller]
    pub fn marker_with<M: Component>(
        mut self,
        state: impl Into<Name>,
        create: impl Fn(EntityRef) -> M + Send + Sync + 'static,
    ) -> Self {
        let (state, type_name) = (state.into(), type_name::<M>());
        assert!(
            self.chart.as_ref().is_none_or(|chart| chart.outline().find(&state).is_some()),
            "the chart has no state `{state}` to mark with `{type_name}`"
        );
        let insert = Arc::new(move |entity: &mut EntityWorldMut| {
            entity.insert(create(entity.as_readonly()));
        });
        let register = World::register_component::<M>;
        self.markers.push(MarkerDeclaration { register, type_name, state, insert });
        self
    }

    /// Declares that `T`, which is a state's data or behavior or the chart's event, holds `Entity` values.
    /// They are then mapped when a scene is loaded, and when an entity is cloned or moved.
    pub fn map_entities<T: MapEntities + Clone + 'static>(self) -> Self {
        mapping::register_type::<T>();
        self
    }

    /// Spreads ticks and phases over Bevy's compute pool. The hooks may write their own entity and queue
    /// commands, but only read the rest of the world.
    ///
    /// Commands are applied in the same order as on one thread, though the ids of spawned entities
    /// may differ from run to run.
    pub fn parallel(mut self) -> Self
    where
        D::World: ReadOnlySystemParam,
        for<'a> SystemParamItem<'a, 'a, D::World>: Send,
        for<'a> QueryItem<'a, 'a, D::Agent>: Send,
    {
        self.tick.create_parallel_system = Some(run::create_parallel_system::<D>);
        self
    }

    fn create_settings(&self, world: &mut World) -> ChartSettings {
        let create_rule = |marker: &MarkerDeclaration| MarkerRule {
            component: (marker.register)(world),
            type_name: marker.type_name,
            state: marker.state.clone(),
            insert: Arc::clone(&marker.insert),
            is_required: false,
        };
        ChartSettings {
            title: type_name::<D>().into(),
            markers: self.markers.iter().map(create_rule).collect(),
            #[cfg(feature = "reflect")]
            scene_name: self.scene_name.clone(),
            #[cfg(feature = "asset")]
            asset: None,
        }
    }

    fn add_listeners(&self, app: &mut App) {
        let installed = app.world().resource::<Installation<D>>().event_types.clone();
        for (event_type, listen) in self.listeners.iter().filter(|(id, _)| !installed.contains(id))
        {
            listen(app);
            app.world_mut().resource_mut::<Installation<D>>().event_types.push(*event_type);
        }
    }
}

impl<D: EcsChart> Plugin for ChartPlugin<D> {
    fn build(&self, app: &mut App) {
        install::<D>(app, &self.tick, &self.phases);
        self.add_listeners(app);

        let is_duplicate = |entry: &Arc<ChartEntry<D>>| match &self.chart {
            Some(chart) => entry.is_for(chart),
            None => entry.chart.is_none(),
        };
        assert!(
            !app.world().resource::<Charts<D>>().entries.iter().any(is_duplicate),
            "the app already has a `ChartPlugin` for {} of the type `{}`",
            if self.chart.is_some() { "this chart" } else { "files" },
            type_name::<D>()
        );
        let settings = self.create_settings(app.world_mut());
        #[cfg(feature = "reflect")]
        if let Some(name) = &self.scene_name {
            crate::scene::install::<D>(app, self.chart.is_some().then_some(name));
        }
        #[cfg(feature = "asset")]
        if let Some(files) = &self.files {
            files.install(app, &settings);
        }
        let entry = ChartEntry::new(self.chart.clone(), settings);
        app.world_mut().resource_mut::<Charts<D>>().add_plugin_entry(entry);

        if let Some(chart) = &self.chart
            && !app.world().contains_resource::<CurrentChart<D>>()
        {
            app.insert_resource(CurrentChart::<D>::new(chart.clone()));
            let machines = QueryParamBuilder::new(allow_disabled);
            let system = (ParamBuilder, ParamBuilder, machines, ParamBuilder)
                .build_system(apply_replacements::<D>)
                .run_if(CurrentChart::<D>::was_replaced);
            add_system::<D, _>(app, PreUpdate, Stage::UpdateCharts, system);
        }
    }

    fn is_unique(&self) -> bool {
        false
    }
}
