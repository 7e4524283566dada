//! Carrying timers over to a state whose edges may have been added, reordered or retuned.

use alloc::collections::BTreeMap;
use alloc::string::ToString;
use alloc::vec::Vec;
use core::fmt;
use core::time::Duration;

#[cfg(feature = "serde")]
use serde::{Deserialize, Serialize};

use super::Loss;
use super::snapshot::{Deadline, Phase, Visit};
use crate::chart::{Countdown, CountdownKind, EdgeId, Effect, Outline, StateId, Trigger};
#[cfg(feature = "serde")]
use crate::codec::portable::{decimal, deserialize_u32};
use crate::name::Name;
use crate::runtime::{self, MAX_NANOS, Word, to_nanos};

/// An `after` or `every` edge, or a countdown. Edges have no names, so it is identified by its declaration.
///
/// With the `serde` feature it is part of save format 2, whose fields cannot change.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize))]
pub(crate) struct Timer {
    pub delay: Delay,
    /// `None` if it comes from format 1, which does not record it.
    pub effect: Option<TimerEffect>,
    /// For a cooldown, the choice or the source of the edge comes first.
    pub targets: Vec<Name>,
    pub label: Option<Name>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize))]
pub(crate) enum Delay {
    After(#[cfg_attr(feature = "serde", serde(with = "decimal"))] u64),
    Ticks(#[cfg_attr(feature = "serde", serde(deserialize_with = "deserialize_u32"))] u32),
    Computed,
    Every(#[cfg_attr(feature = "serde", serde(with = "decimal"))] u64),
    Cooldown(#[cfg_attr(feature = "serde", serde(with = "decimal"))] u64),
    HeldFor(#[cfg_attr(feature = "serde", serde(with = "decimal"))] u64),
    /// Whether the event of a `wait_for` has come.
    Received,
}

/// An [`Effect`] as it is saved.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize))]
pub(crate) enum TimerEffect {
    Switch,
    Push,
    Pop,
    Revert,
}

impl Timer {
    /// The timers that `state` declares, in the order of their edges, and then its countdowns.
    pub(super) fn describe_all(outline: &Outline, state: StateId) -> Vec<Self> {
        let timers =
            outline.node(state).timer_range().map(|id| Self::describe(outline, EdgeId(id)));
        let countdowns = outline.get_owned_countdowns(state);
        timers
            .chain(countdowns.map(|countdown| Self::describe_countdown(outline, countdown)))
            .collect()
    }

    fn describe_countdown(outline: &Outline, countdown: &Countdown) -> Self {
        let delay = match countdown.kind {
            CountdownKind::Cooldown => Delay::Cooldown(to_nanos(countdown.duration)),
            CountdownKind::Hold => Delay::HeldFor(to_nanos(countdown.duration)),
            CountdownKind::Latch => Delay::Received,
        };
        let mut timer = match countdown.edge {
            Some(edge) => Self { delay, ..Self::describe(outline, edge) },
            None => {
                Self { delay, effect: Some(TimerEffect::Switch), targets: Vec::new(), label: None }
            }
        };
        if countdown.kind == CountdownKind::Cooldown {
            timer.targets.insert(0, outline.name(countdown.state).clone());
        }
        timer
    }

    /// How many of `targets` are not targets.
    fn count_sources(&self) -> usize {
        usize::from(matches!(self.delay, Delay::Cooldown(_))).min(self.targets.len())
    }

    fn describe(outline: &Outline, edge: EdgeId) -> Self {
        let delay = match outline.edge(edge).trigger {
            Trigger::After(span) => Delay::After(to_nanos(span)),
            Trigger::AfterTicks(ticks) => Delay::Ticks(ticks),
            Trigger::Every(period) => Delay::Every(to_nanos(period)),
            _ => Delay::Computed,
        };
        let effect = match outline.edge(edge).effect {
            Effect::Switch => TimerEffect::Switch,
            Effect::Push => TimerEffect::Push,
            Effect::Pop => TimerEffect::Pop,
            Effect::Revert => TimerEffect::Revert,
        };
        Self {
            delay,
            effect: Some(effect),
            targets: outline.targets(edge).iter().map(|&id| outline.name(id).clone()).collect(),
            label: outline.label(edge).map(Name::copied),
        }
    }
}

impl fmt::Display for Timer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.delay {
            Delay::After(nanos) => write!(f, "after {:?}", Duration::from_nanos(nanos)),
            Delay::Ticks(tick_count) => write!(f, "after_ticks {tick_count}"),
            Delay::Computed => f.write_str("after_with"),
            Delay::Every(nanos) => write!(f, "every {:?}", Duration::from_nanos(nanos)),
            Delay::Cooldown(nanos) => write!(f, "cooldown {:?}", Duration::from_nanos(nanos)),
            Delay::HeldFor(nanos) => write!(f, "held_for {:?}", Duration::from_nanos(nanos)),
            Delay::Received => f.write_str("wait_for"),
        }?;
        let (source, targets) = self.targets.split_at(self.count_sources());
        source.iter().try_for_each(|source| write!(f, " of {source}"))?;
        self.label.iter().try_for_each(|label| write!(f, " [{label}]"))?;
        f.write_str(match self.effect {
            Some(TimerEffect::Push) => ", push",
            Some(TimerEffect::Pop) => ", pop",
            Some(TimerEffect::Revert) => ", revert",
            _ if targets.is_empty() => "",
            _ => " to",
        })?;
        targets.iter().try_for_each(|target| write!(f, " {target}"))
    }
}

/// How the deadlines of a state's old timers become those of its new ones.
#[derive(Default)]
pub(super) struct TimerMapping {
    timers: Vec<NewTimer>,
    /// The timers that are on one side only, except new computed delays.
    pub edits: Vec<Loss>,
}

struct NewTimer {
    slot: Slot,
    delay: Delay,
    /// The index and the delay of the old timer that it continues.
    source: Option<(usize, Delay)>,
}

#[derive(Clone, Copy)]
enum Slot {
    Timer(EdgeId),
    Countdown(u32),
}

impl TimerMapping {
    /// Maps `old` to the timers that `state` has in `outline`.
    pub fn new(old: &[Timer], outline: &Outline, state: StateId) -> Self {
        let new = Timer::describe_all(outline, state);
        let sources = pair_timers(old, &new, outline, state);
        let (mut mapping, mut is_paired) = (Self::default(), alloc::vec![false; old.len()]);
        sources.iter().flatten().for_each(|&index| is_paired[index] = true);

        let name = outline.name(state);
        for (timer, _) in old.iter().zip(is_paired).filter(|(_, is_paired)| !is_paired) {
            mapping
                .edits
                .push(Loss::TimerRemoved { state: name.clone(), timer: timer.to_string() });
        }
        let timers = outline.node(state).timer_range().map(|id| Slot::Timer(EdgeId(id)));
        let slots = timers.chain((0..).map(Slot::Countdown));
        for ((slot, timer), source) in slots.zip(&new).zip(sources) {
            if source.is_none() && timer.delay != Delay::Computed {
                mapping
                    .edits
                    .push(Loss::TimerAdded { state: name.clone(), timer: timer.to_string() });
            }
            let source = source.map(|index| (index, old[index].delay));
            mapping.timers.push(NewTimer { slot, delay: timer.delay, source });
        }
        mapping
    }

    /// Returns `true` if the state has timers in neither chart.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.timers.is_empty() && self.edits.is_empty()
    }

    /// Writes the deadlines of the new timers to `target`, from those of `visit`. Returns `false` if
    /// one cannot run, because only a hook could compute its delay.
    #[inline]
    pub fn write_deadlines<'a>(
        &self,
        visit: &Visit,
        target: &mut runtime::Visit<'a, &'a mut [Word]>,
    ) -> bool {
        let mut can_all_run = true;
        for &NewTimer { slot, delay, source } in &self.timers {
            let old = source.and_then(|(index, delay)| Some((delay, *visit.deadlines.get(index)?)));
            let deadline = match old {
                Some((_, Deadline::Disarmed)) => None,
                Some((old, Deadline::Due(due))) => {
                    Some(retune_deadline(old, delay, due, target.age()))
                }
                None => compute_first_deadline(delay, target.age()),
            };
            can_all_run &=
                old.is_some() || delay != Delay::Computed || visit.phase == Phase::EntryPending;
            match slot {
                Slot::Timer(edge) => target.set_deadline(edge, deadline),
                Slot::Countdown(index) => target.set_countdown_end(index, deadline),
            }
        }
        can_all_run
    }
}

/// For each of `new`, the index in `old` of the same edge: one with the same kind of trigger, effect,
/// targets and label. Those with the same delay are paired first, and the rest in declared order.
fn pair_timers(
    old: &[Timer],
    new: &[Timer],
    outline: &Outline,
    state: StateId,
) -> Vec<Option<usize>> {
    if old == new {
        return (0..old.len()).map(Some).collect();
    }
    let has_effects = old.iter().all(|timer| timer.effect.is_some());
    let get_key = |timer: &Timer, delay| {
        let find_state = |name: &Name| {
            outline.find_full_name(name, 0).or_else(|| outline.find_renamed(state, name))
        };
        let mut targets = Vec::from_iter(timer.targets.iter().map(find_state));
        targets[timer.count_sources()..].sort_unstable();
        (delay, timer.effect.filter(|_| has_effects), targets, timer.label.clone())
    };
    let (mut sources, mut is_paired) =
        (alloc::vec![None; new.len()], alloc::vec![false; old.len()]);
    for get_delay in [core::convert::identity, Delay::erase_length] {
        let mut unpaired = BTreeMap::<_, Vec<usize>>::new();
        for (index, timer) in old.iter().enumerate().rev().filter(|&(index, _)| !is_paired[index]) {
            unpaired.entry(get_key(timer, get_delay(timer.delay))).or_default().push(index);
        }
        for (timer, source) in new.iter().zip(&mut sources).filter(|(_, source)| source.is_none()) {
            *source = unpaired.get_mut(&get_key(timer, get_delay(timer.delay))).and_then(Vec::pop);
            source.iter().for_each(|&index| is_paired[index] = true);
        }
    }
    sources
}

impl Delay {
    /// The same for all delays of one variant.
    fn erase_length(self) -> Self {
        match self {
            Self::After(_) => Self::After(0),
            Self::Ticks(_) => Self::Ticks(0),
            Self::Computed | Self::Received => self,
            Self::Cooldown(_) => Self::Cooldown(0),
            Self::HeldFor(_) => Self::HeldFor(0),
            Self::Every(_) => Self::Every(0),
        }
    }

    fn get_length(self) -> i64 {
        match self {
            Self::After(nanos)
            | Self::Every(nanos)
            | Self::Cooldown(nanos)
            | Self::HeldFor(nanos) => nanos.min(MAX_NANOS) as i64,
            Self::Ticks(ticks) => ticks.into(),
            Self::Computed | Self::Received => 0,
        }
    }
}

/// A new delay counts from where the old one began.
fn retune_deadline(old: Delay, new: Delay, due: i64, age: u64) -> i64 {
    let due = due.saturating_add(new.get_length() - old.get_length());
    // A shorter period must not make up for repeats that it would have had.
    if old != new && matches!(new, Delay::Every(_)) { due.max(age as i64) } else { due }
}

/// A new timer counts from the start of the visit, except in ticks, which no state keeps count of.
fn compute_first_deadline(delay: Delay, age: u64) -> Option<i64> {
    match delay {
        Delay::After(_) | Delay::Ticks(_) => Some(delay.get_length()),
        Delay::Every(period) => ((age / period + 1) * period).try_into().ok(),
        Delay::Computed | Delay::Cooldown(_) | Delay::HeldFor(_) | Delay::Received => None,
    }
}
