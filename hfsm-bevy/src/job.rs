//! What a system does to each machine, and by which clock.

use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_time::{Time, Virtual};
use hfsm_core::{ContextOf, Machine};

use crate::charts::Charts;
use crate::{EcsChart, Fault, Journal};

/// Multiplies the `dt` of the entity's machines: `0.5` is slow motion, and `0.0` is hit-stop.
///
/// At zero they behave as in a pause: they do not tick, events arrive, and phases get a `dt` of zero.
#[derive(Component, Clone, Copy, PartialEq, Debug)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component))]
pub struct TimeScale(pub f32);

/// What a system does to each machine, after delivering its events.
#[derive(Clone, Copy)]
pub(crate) enum Job<L> {
    Tick,
    Phase(L),
    DeliverEvents,
}

impl<L> Job<L> {
    /// Even with a `dt` of zero a tick would run `Update` hooks and count towards `after_ticks`.
    fn skip_tick_if(self, is_paused: bool) -> Self {
        match self {
            Self::Tick if is_paused => Self::DeliverEvents,
            job => job,
        }
    }
}

/// One run of a system. A system of its own reads it, so that the hooks may write the clocks.
#[derive(Clone, Copy)]
pub(crate) struct Frame<L> {
    pub job: Job<L>,
    pub dt: Duration,
    /// Whether a switch has to be announced.
    pub is_watched: bool,
}

pub(crate) fn create_frame_reader<D: EcsChart>(
    job: Job<D::Life>,
) -> impl System<In = (), Out = Frame<D::Life>> {
    IntoSystem::into_system(
        move |time: Res<Time>, virtual_time: Res<Time<Virtual>>, charts: Res<Charts<D>>| Frame {
            // Not `is_paused`: the frame in which the pause is asked for has its `dt` already.
            job: job.skip_tick_if(virtual_time.was_paused()),
            dt: time.delta(),
            is_watched: charts.is_watched(),
        },
    )
}

impl<L> Frame<L> {
    /// Does the job on `machine`, by the clock of its entity.
    #[inline]
    pub fn apply<D: EcsChart<Life = L>>(
        self,
        machine: &mut Machine<D, Journal<D>>,
        cx: &mut ContextOf<D>,
        time_scale: Option<TimeScale>,
    ) -> Result<(), Fault> {
        let (job, dt) = match time_scale {
            None => (self.job, self.dt),
            Some(TimeScale(scale)) => (
                self.job.skip_tick_if(scale == 0.0),
                Duration::try_from_secs_f64(self.dt.as_secs_f64() * f64::from(scale))
                    .map_err(|_| Fault::InvalidTimeScale(scale.to_string().into()))?,
            ),
        };
        Ok(match job {
            Job::Tick => machine.tick(cx, dt),
            Job::Phase(phase) => machine.trigger(cx, phase, dt),
            Job::DeliverEvents => Ok(()),
        }?)
    }
}
