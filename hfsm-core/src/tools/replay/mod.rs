//! Recording a run, and turning it into a page that plays it back.

mod export;
mod item;
mod live;
mod page;

pub use page::ReplayPage;

use alloc::collections::VecDeque;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Write};
use core::time::Duration;

use crate::{Call, Observer, Outline, Record, StateId};
use item::{Item, Presence, Topic};

/// Records a run for a page that plays it back in a browser.
///
/// A *step* is one call on the machine, such as a tick, a trigger or an event. A page shows one
/// chart, so [`migrate`](crate::Machine::migrate) drops the steps before it.
///
/// ```
/// use core::time::Duration;
/// use hfsm_core::{Life, Machine, Recorder, Statechart, States};
///
/// let mut states = States::<Life>::new();
/// states.add("Off").after_ticks(30, "On");
/// states.add("On").after_ticks(30, "Off");
///
/// let mut lamp = Machine::new(states.chart(Statechart)?).observed_by(Recorder::last(600));
/// for _ in 0..1000 {
///     lamp.tick(&mut (), Duration::from_millis(16))?;
/// }
/// assert_eq!(lamp.observer().steps(), 600);
/// let page = lamp.observer().html(lamp.outline(), "The lamp");
/// assert!(page.starts_with("<!doctype html>"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Recorder {
    limit: usize,
    steps: usize,
    items: VecDeque<Item>,
    /// The UTF-8 of each [`Item::Text`], end to end.
    texts: VecDeque<u8>,
    names: Vec<&'static str>,
    forgotten: Elapsed,
    /// By the index of the state, where it was before the first step that is kept.
    before: Vec<Presence>,
}

#[derive(Clone, Copy, Default, Debug)]
struct Elapsed {
    steps: u64,
    ticks: u64,
    time: Duration,
}

impl Recorder {
    /// A recorder that keeps every step.
    pub fn new() -> Self {
        Self::last(usize::MAX)
    }

    /// A recorder that keeps the latest `steps`. Once it is full, it reuses its memory.
    pub fn last(steps: usize) -> Self {
        Self {
            limit: steps,
            steps: 0,
            items: VecDeque::new(),
            texts: VecDeque::new(),
            names: Vec::new(),
            forgotten: Elapsed::default(),
            before: Vec::new(),
        }
    }

    /// How many steps it holds.
    pub fn steps(&self) -> usize {
        self.steps
    }

    /// Adds a line of your own, such as the agent's health, to the latest step, if there is one.
    pub fn note(&mut self, note: impl fmt::Display) {
        if self.steps > 0 {
            let item = self.text(Topic::Note, format_args!("{note}"));
            self.items.push_back(item);
        }
    }

    /// The recording as one HTML file that needs nothing else. `chart` is the machine's outline.
    ///
    /// # Panics
    ///
    /// May panic if `chart` is not the one that was recorded.
    pub fn html(&self, chart: &Outline, title: &str) -> String {
        ReplayPage::from_json(&self.json(chart, title)).into_html()
    }

    fn begin(&mut self, call: Call<'_>) -> Item {
        if self.steps == self.limit {
            self.forget_oldest();
        }
        self.steps += 1;
        match call {
            Call::Tick(dt) => Item::tick(dt),
            Call::Trigger(phase) => Item::Trigger(self.intern_name(phase)),
            _ => self.text(Topic::Call, format_args!("{call}")),
        }
    }

    fn forget_oldest(&mut self) {
        let mut next = self.items.pop_front();
        while let Some(item) = next {
            self.texts.drain(..item.get_text_len());
            if let Some(dt) = item.dt() {
                self.forgotten.ticks += 1;
                self.forgotten.time = self.forgotten.time.saturating_add(dt);
            } else if let Some((state, presence)) = item.presence() {
                self.set_initial_presence(state, presence);
            }
            next = self.items.pop_front_if(|item| !item.begins_step());
        }
        self.steps -= 1;
        self.forgotten.steps += 1;
    }

    fn set_initial_presence(&mut self, state: StateId, presence: Presence) {
        let len = self.before.len().max(state.index() + 1);
        self.before.resize(len, Presence::Unknown);
        self.before[state.index()] = presence;
    }

    /// The ids in the steps so far would mean other states in the next chart.
    fn forget_chart(&mut self) {
        (0..self.steps).for_each(|_| self.forget_oldest());
        self.before.clear();
    }

    fn intern_name(&mut self, name: &'static str) -> u32 {
        let index = self.names.iter().position(|&known| known == name).unwrap_or_else(|| {
            self.names.push(name);
            self.names.len() - 1
        });
        index as u32
    }

    fn text(&mut self, topic: Topic, text: fmt::Arguments<'_>) -> Item {
        Item::Text(topic, self.append_text(text))
    }

    /// Returns the length of `text`.
    fn append_text(&mut self, text: fmt::Arguments<'_>) -> u32 {
        let start = self.texts.len();
        // If an event's `Debug` fails, what it wrote until then is kept.
        let _ = Appender(&mut self.texts).write_fmt(text);
        let len = u32::try_from(self.texts.len() - start).unwrap_or(u32::MAX);
        self.texts.truncate(start + len as usize);
        len
    }
}

struct Appender<'a>(&'a mut VecDeque<u8>);

impl Write for Appender<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.extend(text.as_bytes());
        Ok(())
    }
}

impl Observer for Recorder {
    fn observe(&mut self, chart: &Outline, record: Record<'_>) {
        match record {
            Record::Call(Call::Migrate) => return self.forget_chart(),
            Record::Call(_) if self.limit > 0 => {}
            _ if self.steps == 0 => return,
            _ => {}
        }
        let mut text = |topic| self.text(topic, format_args!("{}", record.explain(chart)));
        let item = match record {
            Record::Raised(_) => text(Topic::Raised),
            Record::Ignored(_) => text(Topic::Ignored),
            Record::Failed(_) => text(Topic::Failed),
            Record::Call(call) => self.begin(call),
            Record::Phase { state, phase } => Item::Phase(state, self.intern_name(phase)),
            Record::Entered(state) => Item::Entered(state),
            Record::Exited(state) => Item::Exited(state),
            Record::Suspended(state) => Item::Suspended(state),
            Record::Resumed(state) => Item::Resumed(state),
            Record::Switch { from, to, reason } => Item::Switch(from, to, reason),
            Record::Took(edge) => Item::Took(edge),
            Record::Vetoed { by, to, reason } => Item::Vetoed(by, to, reason),
            Record::Dropped { from, to } => Item::Dropped(from, to),
            Record::Considered { reason, result } => {
                let len = self.append_text(format_args!("{}", result.explain(chart)));
                Item::Considered(reason, self.intern_name(result.into()) as u16, len)
            }
        };
        self.items.push_back(item);
    }
}

impl Default for Recorder {
    fn default() -> Self {
        Self::new()
    }
}

impl Clone for Recorder {
    fn clone(&self) -> Self {
        let mut copy = Self::new();
        copy.clone_from(self);
        copy
    }

    /// Reuses this recorder's memory, as a machine does in a rollback.
    fn clone_from(&mut self, source: &Self) {
        (self.limit, self.steps, self.forgotten) = (source.limit, source.steps, source.forgotten);
        self.items.clone_from(&source.items);
        self.texts.clone_from(&source.texts);
        self.names.clone_from(&source.names);
        self.before.clone_from(&source.before);
    }
}
