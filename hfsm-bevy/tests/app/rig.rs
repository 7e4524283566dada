//! An app with a steady clock, and a chart that logs what its hooks and observers see.

use std::cell::RefCell;
use std::mem;
use std::time::Duration;

use bevy_app::App;
use bevy_ecs::entity::MapEntities;
use bevy_ecs::error::Severity;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::SingleThreadedExecutor;
use bevy_tasks::{ComputeTaskPool, TaskPoolBuilder};
use bevy_time::{Time, TimePlugin, TimeUpdateStrategy};
use hfsm_bevy::*;
use hfsm_core::{Built, ContextOf, Error, Lifecycle, Machine, State, Statechart, Step, To};
use serde::{Deserialize, Serialize};

pub const FRAME: Duration = Duration::from_millis(100);

#[derive(Lifecycle, Clone, Copy, PartialEq, Eq, Debug)]
pub enum Life {
    #[life(enter)]
    Enter,
    #[life(update)]
    Update,
    Physics,
    Render,
    #[life(exit)]
    Exit,
}

#[derive(Component, Clone)]
pub struct Health(pub i32);

/// The game's own disabling component.
#[derive(Component)]
pub struct Pooled;

#[derive(Resource, Default)]
pub struct Log(pub Vec<String>);

#[derive(EntityEvent, MapEntities, Clone, Debug, Serialize, Deserialize)]
pub struct Hit {
    #[entities]
    pub entity: Entity,
    pub damage: i32,
}

pub type Game = Ecs<&'static mut Health, ResMut<'static, Log>, Hit>;
pub type Chart = Built<Life, Game>;
pub type States = hfsm_core::States<Life, Game>;
pub type Brain = StateMachine<Chart>;

/// Adds a state whose hooks log `+Name` and `-Name`.
pub fn logged<'a>(states: &'a mut States, name: &'static str) -> &'a mut State<Life, Game> {
    states
        .add(name)
        .on(Life::Enter, move |cx, _| cx.world.0.push(format!("+{name}")))
        .on(Life::Exit, move |cx, _| cx.world.0.push(format!("-{name}")))
}

pub fn take_damage(cx: &mut ContextOf<Chart>, step: &mut Step<Hit>) {
    let damage = step.event().unwrap().damage;
    cx.agent.0 -= damage;
    cx.world.0.push(format!("hit {damage}"));
}

/// `Alive{Idle*, Walk}, Dead`, which takes hits and dies of them.
pub fn guard() -> States {
    let mut states = States::new();
    let alive = logged(&mut states, "Alive");
    alive.when(|cx, _| cx.agent.0 <= 0, "Dead");
    alive.on_match(|_| true, To::STAY).action(take_damage).label("hurt");
    logged(&mut states, "Idle").parent("Alive");
    logged(&mut states, "Walk").parent("Alive");
    logged(&mut states, "Dead");
    states
}

thread_local! {
    static ERRORS: RefCell<Vec<(Severity, MachineError)>> = const { RefCell::new(Vec::new()) };
    static MARKER_WARNINGS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

/// Collects errors for [`take_errors`] and [`take_marker_warnings`]. Without this they panic.
pub fn catch_errors(app: &mut App) {
    app.set_error_handler(|error, _| {
        if let Some(warning) = error.downcast_ref::<MarkerError>() {
            assert_eq!(error.severity(), Severity::Warning);
            return MARKER_WARNINGS.with_borrow_mut(|all| all.push(warning.to_string()));
        }
        let ours = error.downcast_ref::<MachineError>().unwrap_or_else(|| panic!("{error}"));
        ERRORS.with_borrow_mut(|errors| errors.push((error.severity(), ours.clone())));
    });
    on_this_thread(app);
}

pub fn take_errors() -> Vec<(Severity, MachineError)> {
    ERRORS.take()
}

pub fn take_marker_warnings() -> Vec<String> {
    MARKER_WARNINGS.take()
}

/// An app whose every update takes one [`FRAME`].
pub fn steady_app() -> App {
    create_compute_pool();
    let mut app = App::new();
    app.add_plugins(TimePlugin)
        .insert_resource(TimeUpdateStrategy::ManualDuration(FRAME))
        .insert_resource(Time::<bevy_time::Fixed>::from_duration(FRAME / 2))
        .update();
    app
}

/// The pool is global, so its size must not depend on which test comes first.
fn create_compute_pool() {
    ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(4).build());
}

/// Keeps the systems on the thread of the test.
pub fn on_this_thread(app: &mut App) {
    for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
}

pub struct Rig {
    pub app: App,
}

impl Rig {
    pub fn new(states: &States) -> Self {
        Self::with(states, |plugin| plugin)
    }

    pub fn with(
        states: &States,
        configure: impl FnOnce(ChartPlugin<Chart>) -> ChartPlugin<Chart>,
    ) -> Self {
        let plugin = ChartPlugin::new(states.chart(Statechart).unwrap()).event(Hit::clone);
        let mut app = steady_app();
        app.world_mut().register_disabling_component::<Pooled>();
        app.init_resource::<Log>().add_plugins(configure(plugin));
        Self { app }
    }

    /// Also logs the four entity events.
    pub fn announcing(mut self) -> Self {
        macro_rules! log {
            ($($event:ident)*) => {$(
                self.app.add_observer(|event: On<$event<Chart>>, mut log: ResMut<Log>| {
                    log.0.push(format!("{}({})", stringify!($event), event.state));
                });
            )*};
        }
        log!(Entered Exited Suspended Resumed);
        self
    }

    /// Collects errors for [`errors`](Self::errors). Without this they panic.
    pub fn catching_errors(mut self) -> Self {
        catch_errors(&mut self.app);
        self
    }

    pub fn errors(&self) -> Vec<(Severity, MachineError)> {
        take_errors()
    }

    pub fn world(&mut self) -> &mut World {
        self.app.world_mut()
    }

    pub fn new_machine(&self) -> Brain {
        self.app.world().resource::<CurrentChart<Chart>>().machine()
    }

    pub fn spawn(&mut self) -> Entity {
        let machine = self.new_machine();
        self.world().spawn((Health(10), machine)).id()
    }

    /// An entity that has had its first tick, and an empty log.
    pub fn started(&mut self) -> Entity {
        let entity = self.spawn();
        self.frame();
        entity
    }

    pub fn hit(&mut self, entity: Entity, damage: i32) {
        self.world().trigger(Hit { entity, damage });
    }

    /// Runs a frame, and returns the log.
    pub fn frame(&mut self) -> String {
        self.app.update();
        self.log()
    }

    pub fn log(&mut self) -> String {
        mem::take(&mut self.world().resource_mut::<Log>().0).join(" ")
    }

    pub fn machine(&self, entity: Entity) -> &Brain {
        self.app.world().get(entity).unwrap()
    }

    pub fn drive<R>(
        &mut self,
        entity: Entity,
        call: impl FnOnce(
            &mut Machine<Chart, Journal<Chart>>,
            &mut ContextOf<Chart>,
        ) -> Result<R, Error>,
    ) -> Result<R, MachineError> {
        let mut state = bevy_ecs::system::SystemState::<Machines<Chart>>::new(self.world());
        let outcome = state.get_mut(self.world()).unwrap().drive(entity, call);
        state.apply(self.world());
        outcome
    }

    pub fn switch(&mut self, entity: Entity, target: &str) {
        self.drive(entity, |machine, cx| machine.switch(cx, target)).unwrap();
    }
}
