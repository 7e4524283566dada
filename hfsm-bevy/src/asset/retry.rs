//! Loading a chart again when a file that it failed to include changes.
//!
//! Bevy watches the files that a loader has read only if the load succeeded. So after a failure each
//! included file is loaded as an empty asset, for the sake of its events.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bevy_app::{App, PreUpdate};
use bevy_asset::io::Reader;
use bevy_asset::{
    Asset, AssetApp, AssetEvent, AssetLoader, AssetPath, AssetServer, Handle, LoadContext,
};
use bevy_ecs::prelude::*;
use bevy_reflect::TypePath;

#[derive(Asset, TypePath)]
struct IncludedFile;

impl AssetLoader for IncludedFile {
    type Asset = Self;
    type Settings = ();
    type Error = Infallible;

    async fn load(
        &self,
        _: &mut dyn Reader,
        (): &(),
        _: &mut LoadContext<'_>,
    ) -> Result<Self, Infallible> {
        Ok(Self)
    }
}

type IncludesByChart = HashMap<AssetPath<'static>, Vec<Handle<IncludedFile>>>;

/// The charts whose last load failed, with the files that they include.
#[derive(Resource, Clone, Default)]
pub(super) struct FailedCharts(Arc<Mutex<IncludesByChart>>);

impl FailedCharts {
    /// Returns the app's instance, which the plugins of all chart types share.
    pub fn get_or_install(app: &mut App) -> Self {
        if !app.world().contains_resource::<Self>() {
            app.init_resource::<Self>()
                .init_asset::<IncludedFile>()
                .register_asset_loader(IncludedFile)
                .add_systems(PreUpdate, reload_failed_charts);
        }
        app.world().resource::<Self>().clone()
    }

    /// Notes that the chart of `context` has failed, having tried to read `included_paths`.
    pub fn insert(&self, context: &mut LoadContext, included_paths: Vec<AssetPath<'static>>) {
        let handles = included_paths.into_iter().map(|path| context.load(path)).collect();
        self.lock().insert(context.path().clone(), handles);
    }

    pub fn remove(&self, chart_path: &AssetPath<'static>) {
        self.lock().remove(chart_path);
    }

    fn lock(&self) -> MutexGuard<'_, IncludesByChart> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn reload_failed_charts(
    mut events: MessageReader<AssetEvent<IncludedFile>>,
    failed_charts: Res<FailedCharts>,
    server: Res<AssetServer>,
) {
    let events = Vec::from_iter(events.read());
    // A file that has just loaded may have changed since the chart read it.
    let has_changed = |handle: &Handle<IncludedFile>| {
        events.iter().any(|event| event.is_added(handle) || event.is_modified(handle))
    };
    // The lock is released first, since a single-threaded task pool runs the loader within `reload`.
    let paths = Vec::from_iter(
        (failed_charts.lock().iter())
            .filter(|(_, handles)| handles.iter().any(has_changed))
            .map(|(path, _)| path.clone()),
    );
    paths.into_iter().for_each(|path| server.reload(path));
}
