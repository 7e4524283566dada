//! Mapping the `Entity` values inside state data and events.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::sync::{Arc, PoisonError, RwLock};

use bevy_ecs::entity::{EntityMapper, MapEntities};

type MapValue = fn(&mut dyn Any, &mut dyn EntityMapper);

/// Global, because `Component::map_entities` has no world. How a type maps is the same in every app.
static MAP_FUNCTIONS: RwLock<BTreeMap<TypeId, MapValue>> = RwLock::new(BTreeMap::new());

/// Registers `T`, and the `Arc<T>` in which an event is queued.
pub(crate) fn register_type<T: MapEntities + Clone + 'static>() {
    let map: MapValue = |value, mut mapper| {
        if let Some(shared) = value.downcast_mut::<Arc<T>>() {
            Arc::make_mut(shared).map_entities(&mut mapper);
        } else if let Some(value) = value.downcast_mut::<T>() {
            value.map_entities(&mut mapper);
        }
    };
    let mut functions = MAP_FUNCTIONS.write().unwrap_or_else(PoisonError::into_inner);
    functions.extend([(TypeId::of::<T>(), map), (TypeId::of::<Arc<T>>(), map)]);
}

/// Does nothing unless the type of `value` is registered.
pub(crate) fn map_value(value: &mut dyn Any, mapper: &mut dyn EntityMapper) {
    let functions = MAP_FUNCTIONS.read().unwrap_or_else(PoisonError::into_inner);
    let map = functions.get(&(*value).type_id()).copied();
    // The value may hold a machine, whose mapping takes the lock again.
    drop(functions);
    if let Some(map) = map {
        map(value, mapper);
    }
}
