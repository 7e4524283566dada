//! The charts of one type that an app knows, each with the settings of its plugin.

use std::sync::Arc;

use bevy_ecs::component::ComponentId;
use bevy_ecs::error::Severity;
use bevy_ecs::prelude::*;
use hfsm_core::{Chart, Definition};

use crate::marker::MarkerRule;
use crate::{MarkerError, StateMachine};

/// What stays the same when a chart is replaced.
#[derive(Clone)]
pub(crate) struct ChartSettings {
    /// What reports call the chart.
    pub title: Box<str>,
    pub markers: Vec<MarkerRule>,
    /// What scenes call the chart. `None` if its machines cannot be in one.
    #[cfg(feature = "reflect")]
    pub scene_name: Option<Box<str>>,
    #[cfg(feature = "asset")]
    pub asset: Option<bevy_asset::UntypedAssetId>,
}

pub(crate) struct ChartEntry<D: Chart> {
    /// `None` in the entry of a plugin for files, each of which gets an entry when it has loaded.
    pub chart: Option<D::Definition>,
    pub settings: ChartSettings,
    /// The markers of `settings`, with each state under its current name.
    pub markers: Vec<MarkerRule>,
}

impl<D: Chart> ChartEntry<D> {
    pub fn new(chart: Option<D::Definition>, settings: ChartSettings) -> Arc<Self> {
        let mut markers = settings.markers.clone();
        for marker in &mut markers {
            if let Some(outline) = chart.as_ref().map(Definition::outline)
                && let Some(state) = outline.find_current_or_former(&marker.state)
            {
                marker.state = outline.name(state).clone();
            }
        }
        Arc::new(Self { chart, settings, markers })
    }

    pub fn is_for(&self, chart: &D::Definition) -> bool {
        self.chart.as_ref().is_some_and(|own| own.is_same(chart))
    }

    fn has_state_of(&self, marker: &MarkerRule) -> bool {
        let outline = self.chart.as_ref().map(Definition::outline);
        outline.and_then(|outline| outline.find_current_or_former(&marker.state)).is_some()
    }
}

#[derive(Resource)]
pub(crate) struct Charts<D: Chart> {
    /// The first is that of the first plugin.
    pub entries: Vec<Arc<ChartEntry<D>>>,
    /// The marker components of all plugins.
    pub marker_components: Arc<[ComponentId]>,
    /// Whether an observer of `Entered` or its kin has been added.
    pub is_observed: bool,
}

impl<D: Chart<Name: Send + Sync>> Charts<D> {
    pub fn new() -> Self {
        Self { entries: Vec::new(), marker_components: Arc::default(), is_observed: false }
    }

    pub fn add_plugin_entry(&mut self, entry: Arc<ChartEntry<D>>) {
        let mut components = self.marker_components.to_vec();
        components.extend(entry.markers.iter().map(|marker| marker.component));
        components.sort_unstable();
        components.dedup();
        self.marker_components = components.into();
        self.entries.push(entry);
    }

    /// Whether a switch has to be announced.
    pub fn is_watched(&self) -> bool {
        self.is_observed || !self.marker_components.is_empty()
    }

    /// Returns the entry of `component`'s chart. A machine of a chart that has none keeps the entry that it
    /// has, or else gets the first plugin's.
    pub fn find_entry<'a>(&'a self, component: &'a StateMachine<D>) -> &'a Arc<ChartEntry<D>> {
        let own = self.entries.iter().find(|entry| entry.is_for(component.chart()));
        own.or(component.entry.as_ref()).unwrap_or(&self.entries[0])
    }

    /// Puts `entry` in the place of the one at `index`, or adds it. Warns of each marked state that the old
    /// chart had or that was named for this file, and that the new chart lacks.
    pub fn set_entry(
        &mut self,
        index: Option<usize>,
        entry: Arc<ChartEntry<D>>,
        commands: &mut Commands,
    ) {
        let was_expected = |marker: &MarkerRule| match index {
            Some(index) => self.entries[index].has_state_of(marker),
            None => marker.is_required,
        };
        for marker in &entry.settings.markers {
            if was_expected(marker) && !entry.has_state_of(marker) {
                let (chart, state) = (entry.settings.title.clone(), marker.state.clone());
                let error = MarkerError { chart, state, marker: marker.type_name };
                commands.queue(|_: &mut World| -> Result {
                    Err(BevyError::new(Severity::Warning, error))
                });
            }
        }
        match index {
            Some(index) => self.entries[index] = entry,
            None => self.entries.push(entry),
        }
    }
}

/// Gives the machine of `entity` the entry of its chart, unless it has it.
pub(crate) fn update_entry<D: Chart<Name: Send + Sync>>(entity: &mut EntityWorldMut) {
    if let Some(component) = entity.get::<StateMachine<D>>()
        && !component.entry.as_ref().is_some_and(|entry| entry.is_for(component.chart()))
        && let Some(charts) = entity.get_resource::<Charts<D>>()
    {
        let entry = Arc::clone(charts.find_entry(component));
        if let Some(mut component) = entity.get_mut::<StateMachine<D>>() {
            component.bypass_change_detection().entry = Some(entry);
        }
    }
}
