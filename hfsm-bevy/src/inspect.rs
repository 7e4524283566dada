//! The live inspector.

use bevy_app::{App, First, Plugin, PreUpdate};
use bevy_ecs::prelude::*;
use bevy_ecs::system::{ParamBuilder, QueryParamBuilder};
use bevy_time::{Time, TimeSystems, Virtual};
use hfsm_inspect::{Inspector, StartError};

use crate::machines::allow_disabled;
use crate::{EcsChart, MachineSystems, StateMachine};

/// Lists every machine of every [`ChartPlugin`](crate::ChartPlugin) in the live inspector, by the `Name`
/// of its entity. A breakpoint or the Pause button pauses virtual time, from the next frame on.
#[derive(Resource, Clone, Debug)]
pub struct InspectorPlugin(Inspector);

impl InspectorPlugin {
    /// The plugin with a new server on 127.0.0.1, whose URL it prints.
    pub fn start() -> Result<Self, StartError> {
        Inspector::start().map(Self)
    }

    /// The plugin with a server of your own, such as one from [`Inspector::start_at`].
    pub fn new(inspector: Inspector) -> Self {
        Self(inspector)
    }
}

impl Plugin for InspectorPlugin {
    fn build(&self, app: &mut App) {
        app.insert_resource(self.clone()).add_systems(First, pause_time.before(TimeSystems));
    }
}

/// A pause that the game has made itself outlasts the inspector's.
fn pause_time(
    plugin: Res<InspectorPlugin>,
    mut time: ResMut<Time<Virtual>>,
    mut has_paused: Local<bool>,
) {
    if plugin.0.should_pause() {
        *has_paused |= !time.is_paused();
        time.pause();
    } else if std::mem::take(&mut *has_paused) {
        time.unpause();
    }
}

pub(crate) fn install<D: EcsChart>(app: &mut App) {
    let system = (ParamBuilder, QueryParamBuilder::new(allow_disabled))
        .build_system(attach_probes::<D>)
        .run_if(resource_exists::<InspectorPlugin>);
    app.add_systems(PreUpdate, system.after(MachineSystems::Migrate));
}

#[expect(clippy::type_complexity, reason = "a query")]
fn attach_probes<D: EcsChart>(
    plugin: Res<InspectorPlugin>,
    mut machines: Query<(Entity, &mut StateMachine<D>, Option<Ref<Name>>)>,
) {
    for (entity, mut component, name) in &mut machines {
        let machine = &mut component.bypass_change_detection().machine;
        if !machine.observer().has_probe() || name.as_ref().is_some_and(Ref::is_changed) {
            let name = name.map_or_else(|| format!("Entity {entity}"), |name| name.to_string());
            let probe = plugin.0.create_probe(name, machine);
            machine.observer_mut().set_probe(Box::new(probe));
        }
    }
}
