//! Chart files as assets.

mod loader;
mod retry;

use std::any::type_name;
use std::fmt::{self, Debug};
use std::ops::Deref;
use std::sync::Arc;

use bevy_app::{App, PreUpdate};
use bevy_asset::{
    AsAssetId, Asset, AssetApp, AssetId, AssetPath, AssetServer, AssetTrackingSystems, Assets,
    Handle, UntypedAssetId, VisitAssetDependencies,
};
use bevy_ecs::prelude::*;
use bevy_ecs::query::IterQueryData;
use bevy_ecs::system::{ParamBuilder, QueryParamBuilder, SystemParam};
use hfsm_core::{Built, Chart, Definition, LifeRule, Lifecycle, Registry};

use self::loader::{BuildChart, ChartLoader};
use self::retry::FailedCharts;
use crate::charts::{ChartEntry, ChartSettings, Charts};
use crate::inbox::Inbox;
use crate::machines::allow_disabled;
use crate::marker::MarkerRule;
use crate::replace::{Migrate, queue_migrations};
use crate::schedule::{Stage, add_system};
use crate::type_path::impl_type_path;
use crate::{ChartPlugin, Ecs, EcsChart, StateMachine};

/// A chart that was loaded from a file by the plugin of [`ChartPlugin::from_files`]. It dereferences to the chart.
pub struct ChartAsset<D: Chart> {
    chart: D::Definition,
    path: AssetPath<'static>,
}

impl_type_path!(ChartAsset);

impl<D: Chart<Name: Send + Sync>> Asset for ChartAsset<D> {}

impl<D: Chart> VisitAssetDependencies for ChartAsset<D> {
    fn visit_dependencies(&self, _: &mut impl FnMut(UntypedAssetId)) {}
}

impl<D: Chart> Deref for ChartAsset<D> {
    type Target = D::Definition;

    fn deref(&self) -> &Self::Target {
        &self.chart
    }
}

/// Gives its entity a [`StateMachine`] once the chart has loaded, and migrates that whenever it is reloaded.
///
/// Events wait for the machine. The handle of another file replaces the machine with a new one.
#[derive(Component)]
#[require(Inbox<D>)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "reflect", reflect(type_path = false), reflect(Component, Clone))]
pub struct ChartHandle<D: Chart<Name: Send + Sync>>(pub Handle<ChartAsset<D>>);

impl_type_path!(ChartHandle);

impl<D: Chart<Name: Send + Sync>> Clone for ChartHandle<D> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<D: Chart<Name: Send + Sync>> Debug for ChartHandle<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ChartHandle").field(&self.0).finish()
    }
}

impl<D: Chart<Name: Send + Sync>> AsAssetId for ChartHandle<D> {
    type Asset = ChartAsset<D>;

    fn as_asset_id(&self) -> AssetId<Self::Asset> {
        self.0.id()
    }
}

impl<L, A, W, E> ChartPlugin<Built<L, Ecs<A, W, E>>>
where
    L: Lifecycle,
    A: IterQueryData + 'static,
    W: SystemParam + 'static,
    E: Debug + Send + Sync + 'static,
{
    /// The plugin for any number of chart files, whose hooks are in `registry`. Add it after Bevy's
    /// `AssetPlugin`, and give entities a [`ChartHandle`].
    ///
    /// A marker applies to each file that has its state.
    pub fn from_files(registry: Registry<L, Ecs<A, W, E>>, rule: impl LifeRule<L> + Clone) -> Self {
        let mut plugin = Self::create(None);
        plugin.files = Some(FileSettings {
            build_chart: Arc::new(move |file| file.chart(&registry, rule.clone())),
            migrate: |machine, cx, chart| machine.migrate(cx, chart),
            scopes: Vec::new(),
        });
        plugin
    }

    /// Makes the markers from here to the next `for_file` apply to the file at `path` alone.
    ///
    /// # Panics
    ///
    /// If the plugin is not from [`from_files`](Self::from_files).
    #[track_caller]
    pub fn for_file(mut self, path: impl Into<AssetPath<'static>>) -> Self {
        let files = self.files.as_mut().expect("`for_file` needs a plugin from `from_files`");
        files.scopes.push((self.markers.len(), path.into()));
        self
    }
}

pub(crate) struct FileSettings<D: EcsChart> {
    build_chart: BuildChart<D>,
    migrate: Migrate<D>,
    /// For each `for_file`, the index of its first marker and its path.
    scopes: Vec<(usize, AssetPath<'static>)>,
}

impl<D: EcsChart> FileSettings<D> {
    pub fn install(&self, app: &mut App, settings: &ChartSettings) {
        assert!(
            app.world().contains_resource::<AssetServer>(),
            "add `AssetPlugin` before the `ChartPlugin` for files of the type `{}`",
            type_name::<D>()
        );
        let failed_charts = FailedCharts::get_or_install(app);
        app.init_asset::<ChartAsset<D>>().register_asset_loader(ChartLoader::<D>::new(
            Arc::clone(&self.build_chart),
            failed_charts,
        ));
        #[cfg(feature = "reflect")]
        app.register_type::<ChartHandle<D>>()
            .register_type_data::<Handle<ChartAsset<D>>, bevy_asset::ReflectHandle>();

        let (settings, scopes, migrate) = (settings.clone(), self.scopes.clone(), self.migrate);
        let system = (move || (settings.clone(), scopes.clone()))
            .pipe(update_entries::<D>)
            .run_if(resource_changed::<Assets<ChartAsset<D>>>)
            .after(AssetTrackingSystems);
        add_system::<D, _>(app, PreUpdate, Stage::UpdateCharts, system);

        let builder = (ParamBuilder, QueryParamBuilder::new(allow_disabled), ParamBuilder);
        let system = (move || migrate).pipe(builder.build_system(follow_handles::<D>));
        add_system::<D, _>(app, PreUpdate, Stage::UpdateMachines, system);
    }
}

/// Gives each loaded file an entry with its current chart.
fn update_entries<D: EcsChart>(
    In((settings, scopes)): In<(ChartSettings, Vec<(usize, AssetPath<'static>)>)>,
    assets: Res<Assets<ChartAsset<D>>>,
    mut charts: ResMut<Charts<D>>,
    mut commands: Commands,
) {
    charts
        .entries
        .retain(|entry| entry.settings.asset.is_none_or(|id| assets.contains(id.typed())));
    for (id, asset) in assets.iter() {
        let id = Some(id.untyped());
        let index = charts.entries.iter().position(|entry| entry.settings.asset == id);
        if index.is_some_and(|index| charts.entries[index].is_for(asset)) {
            continue;
        }
        let markers = settings.markers.iter().enumerate().filter_map(|(index, marker)| {
            let scope = scopes.iter().rfind(|&&(start, _)| start <= index);
            (scope.is_none_or(|(_, path)| *path == asset.path))
                .then(|| MarkerRule { is_required: scope.is_some(), ..marker.clone() })
        });
        let mut settings = settings.clone();
        (settings.title, settings.markers) = (asset.path.to_string().into(), markers.collect());
        settings.asset = id;
        charts.set_entry(
            index,
            ChartEntry::new(Some(asset.chart.clone()), settings),
            &mut commands,
        );
    }
}

#[cfg(feature = "reflect")]
type NotFromScene<D> = Without<crate::scene::SavedMachine<D>>;
#[cfg(not(feature = "reflect"))]
type NotFromScene<D> = With<ChartHandle<D>>;

/// Checks every entity in every frame, which also catches a machine that was rolled back to an old chart.
#[expect(clippy::type_complexity, reason = "a query")]
fn follow_handles<D: EcsChart>(
    In(migrate): In<Migrate<D>>,
    assets: Res<Assets<ChartAsset<D>>>,
    entities: Query<(Entity, &ChartHandle<D>, Option<&StateMachine<D>>), NotFromScene<D>>,
    mut commands: Commands,
) {
    let mut moves = Vec::new();
    for (entity, ChartHandle(handle), machine) in &entities {
        let Some(ChartAsset { chart, .. }) = assets.get(handle) else { continue };
        let is_of_other_file = |machine: &StateMachine<D>| {
            let asset = machine.entry.as_ref().and_then(|entry| entry.settings.asset);
            asset.is_some_and(|id| id != handle.id())
        };
        match machine {
            Some(machine) if chart.is_same(machine.chart()) => {}
            Some(machine) if !is_of_other_file(machine) => moves.push((entity, machine, chart)),
            _ => _ = commands.entity(entity).try_insert(StateMachine::<D>::new(chart.clone())),
        }
    }
    queue_migrations::<D>(&mut commands, moves, migrate);
}
