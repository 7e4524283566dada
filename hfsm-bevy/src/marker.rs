//! Components that are present while a state is active.

use std::sync::Arc;

use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::*;
use hfsm_core::{Name, Named};

use crate::change::ChangeKind;
use crate::charts::{Charts, update_entry};
use crate::{EcsChart, StateMachine};

pub(crate) type InsertMarker = Arc<dyn Fn(&mut EntityWorldMut) + Send + Sync>;

/// One component, for one state.
#[derive(Clone)]
pub(crate) struct MarkerRule {
    pub component: ComponentId,
    pub type_name: &'static str,
    pub state: Name,
    pub insert: InsertMarker,
    /// Whether a file is reported if it lacks the state when it first loads.
    pub is_required: bool,
}

/// Updates the markers of one entity after another.
pub(crate) struct MarkerUpdater<D: EcsChart> {
    components: Arc<[ComponentId]>,
    /// The changes of the current entity that its markers do not reflect yet.
    changes: Vec<(ChangeKind, D::Name)>,
}

impl<D: EcsChart> MarkerUpdater<D> {
    pub fn new(world: &World) -> Self {
        let charts = world.get_resource::<Charts<D>>();
        let components = charts.map(|charts| Arc::clone(&charts.marker_components));
        Self { components: components.unwrap_or_default(), changes: Vec::new() }
    }

    /// Makes the markers of `entity` agree with its machine as it is now, or with its absence.
    pub fn update(&mut self, world: &mut World, entity: Entity) {
        let Ok(mut entity) = world.get_entity_mut(entity) else { return };
        update_entry::<D>(&mut entity);
        if self.components.is_empty() {
            return;
        }
        self.changes.clear();
        if let Some(mut component) = entity.get_mut::<StateMachine<D>>() {
            let journal = component.bypass_change_detection().machine.observer_mut();
            let changes = journal.take_unmarked_changes();
            self.changes.extend(changes.map(|change| (change.kind, change.state.clone())));
        }

        // Removals go first, so that the markers of siblings are never seen together. The machine is
        // fetched again after each step, since an observer of a marker may have done anything to it.
        for &component in &*self.components {
            if entity.is_spawned()
                && entity.contains_id(component)
                && !self.is_kept(&entity, component)
            {
                entity.remove_by_id(component);
            }
        }
        let mut start = 0;
        while let Some((index, insert)) = self.find_insertion(&entity, start) {
            insert(&mut entity);
            start = index + 1;
        }
    }

    /// Returns `true` if the first active state of `component` has not restarted.
    fn is_kept(&self, entity: &EntityWorldMut, component: ComponentId) -> bool {
        let Some((machine, rules)) = get_rules::<D>(entity) else { return false };
        let mut rules = rules.iter().filter(|rule| rule.component == component);
        rules
            .find(|rule| machine.is_in(&rule.state))
            .is_some_and(|rule| !self.find_changes(rule).any(|kind| kind == ChangeKind::Exited))
    }

    /// Returns the first rule from `start` on whose marker is missing, or has the value of another state.
    fn find_insertion(
        &self,
        entity: &EntityWorldMut,
        start: usize,
    ) -> Option<(usize, InsertMarker)> {
        let (machine, rules) = get_rules::<D>(entity)?;
        rules.iter().enumerate().skip(start).find_map(|(index, rule)| {
            let earlier = rules[..index].iter().filter(|other| other.component == rule.component);
            let has_changed = |rule| self.find_changes(rule).next().is_some();
            let is_due = machine.is_in(&rule.state)
                && !earlier.clone().any(|other| machine.is_in(&other.state))
                && (!entity.contains_id(rule.component) || earlier.chain([rule]).any(has_changed));
            is_due.then(|| (index, Arc::clone(&rule.insert)))
        })
    }

    fn find_changes(&self, rule: &MarkerRule) -> impl Iterator<Item = ChangeKind> {
        let changes = self.changes.iter().filter(|(_, state)| state.name() == rule.state.as_str());
        changes.map(|&(kind, _)| kind)
    }
}

fn get_rules<'a, D: EcsChart>(
    entity: &'a EntityWorldMut,
) -> Option<(&'a StateMachine<D>, &'a [MarkerRule])> {
    let machine = entity.is_spawned().then(|| entity.get::<StateMachine<D>>())??;
    Some((machine, &machine.entry.as_ref()?.markers))
}
