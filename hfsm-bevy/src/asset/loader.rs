//! Reading a chart file through Bevy's asset server.

use std::collections::HashSet;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use bevy_asset::io::Reader;
use bevy_asset::{AssetLoader, AssetPath, LoadContext};
use bevy_ecs::error::BevyError;
use hfsm_core::{Chart, ChartFile, FileError};

use super::ChartAsset;
use super::retry::FailedCharts;
use crate::type_path::impl_type_path;

/// The last line of a complete file. A truncated TOML file can be a valid chart, which nothing else
/// distinguishes from an edit.
const END_MARKER: &str = "# end of chart";

pub(super) type BuildChart<D> =
    Arc<dyn Fn(&ChartFile) -> Result<<D as Chart>::Definition, FileError> + Send + Sync>;

pub(super) struct ChartLoader<D: Chart> {
    build_chart: BuildChart<D>,
    /// The files that have been read with [`END_MARKER`], and so must keep it.
    marked_paths: Mutex<HashSet<AssetPath<'static>>>,
    failed_charts: FailedCharts,
}

impl_type_path!(ChartLoader);

#[derive(Debug, thiserror::Error)]
#[error(
    "{path}:{line}: the file ends without its last line `{END_MARKER}`, so it may be truncated"
)]
struct TruncationError {
    path: AssetPath<'static>,
    line: usize,
}

impl<D: Chart> ChartLoader<D> {
    pub fn new(build_chart: BuildChart<D>, failed_charts: FailedCharts) -> Self {
        Self { build_chart, marked_paths: Mutex::default(), failed_charts }
    }

    /// Builds the chart in `bytes`. Adds each file that it tries to read to `included_paths`.
    async fn read_chart(
        &self,
        bytes: Vec<u8>,
        context: &mut LoadContext<'_>,
        included_paths: &mut Vec<AssetPath<'static>>,
    ) -> Result<D::Definition, BevyError> {
        let mut file = self.parse_file(context.path(), bytes)?;
        while let Some(name) = file.missing_includes().into_iter().next() {
            let path = context.path().resolve_embed(&AssetPath::from_path(Path::new(&name)));
            included_paths.push(path.clone());
            match context.read_asset_bytes(&path).await {
                Ok(bytes) => file.include(name, self.parse_file(&path, bytes)?)?,
                Err(error) => return Err(file.report_unreadable_include(&name, error).into()),
            }
        }
        Ok((self.build_chart)(&file)?)
    }

    fn parse_file(
        &self,
        path: &AssetPath<'static>,
        bytes: Vec<u8>,
    ) -> Result<ChartFile, BevyError> {
        self.check_complete(path, &bytes)?;
        Ok(ChartFile::from_toml(path.to_string(), bytes)?)
    }

    fn check_complete(
        &self,
        path: &AssetPath<'static>,
        bytes: &[u8],
    ) -> Result<(), TruncationError> {
        let mut marked_paths = self.marked_paths.lock().unwrap_or_else(PoisonError::into_inner);
        let text = bytes.trim_ascii_end();
        if text.ends_with(END_MARKER.as_bytes()) {
            marked_paths.insert(path.clone());
        } else if marked_paths.contains(path) {
            let line = text.split(|&byte| byte == b'\n').count();
            return Err(TruncationError { path: path.clone(), line });
        }
        Ok(())
    }
}

impl<D: Chart<Name: Send + Sync>> AssetLoader for ChartLoader<D> {
    type Asset = ChartAsset<D>;
    type Settings = ();
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        context: &mut LoadContext<'_>,
    ) -> Result<Self::Asset, BevyError> {
        let (path, mut bytes) = (context.path().clone(), Vec::new());
        reader.read_to_end(&mut bytes).await?;
        let mut included_paths = Vec::new();
        let chart = self.read_chart(bytes, context, &mut included_paths).await;
        match chart {
            Ok(_) => self.failed_charts.remove(&path),
            Err(_) => self.failed_charts.insert(context, included_paths),
        }
        Ok(ChartAsset { chart: chart?, path })
    }
}
