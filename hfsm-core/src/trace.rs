//! A text record of a run, made for snapshot tests.

use alloc::collections::BTreeSet;
use alloc::string::{String, ToString};
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt::{self, Write};

use crate::program::Program;
use crate::{Call, Chart, Definition, Lifecycle, Observer, Outline, Record, StateId};

/// Records a run as text for `insta::assert_snapshot!`.
///
/// Each call is one line: the tick's number or the call's name, each phase as `State.Phase`, and
/// after a `#`, why the machine switched or did not.
///
/// ```text
/// 1 Ground.Enter Idle.Enter
/// 2 Ground.Update Idle.Update Ground.Exit Idle.Exit  # Idle -> Move (when holds_w)
/// send Jump: Ground.Enter Move.Enter  # Jump ignored
/// ```
#[derive(Clone, Default, Debug)]
pub struct Trace {
    lines: Vec<Line>,
    ticks: u64,
    format: Format,
    /// Nothing is recorded, while an exploration searches.
    is_disabled: bool,
    /// The latest call has reported more than an ignored event. Kept even while disabled.
    has_activity: bool,
}

#[derive(Clone, Default, Debug)]
struct Format {
    folds: bool,
    omits_payloads: bool,
    /// The phases to list, or `None` for all.
    hooks: Option<Arc<BTreeSet<(StateId, &'static str)>>>,
}

#[derive(Clone, Debug)]
struct Line {
    heading: Heading,
    phases: String,
    notes: String,
    /// The line has more than ignored events.
    has_effect: bool,
}

#[derive(Clone, Debug)]
enum Heading {
    /// The number of a tick.
    Tick(u64),
    /// How many ticks in a row were like this.
    Ticks(u64),
    Call(String),
    Remark(String),
}

impl Trace {
    /// An empty trace with a numbered line for each tick.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty trace in which a run of identical ticks is one line. Ticks are counted and not
    /// numbered, so a changed delay leaves the later lines of a snapshot alone.
    ///
    /// ```text
    /// 19 ticks: Patrol.Update Idle.Update
    /// tick: Patrol.Update Idle.Update Idle.Exit Walk.Enter  # Idle -> Walk (after 2s)
    /// ```
    pub fn folded() -> Self {
        Self { format: Format { folds: true, ..Format::default() }, ..Self::default() }
    }

    /// Lists only the phases for which a state of `chart` has a hook, and each edge's action as
    /// `Source.action`. Numbered ticks in which nothing happened are left out.
    ///
    /// A behavior is a hook for every phase. After a migration, every phase is listed again.
    ///
    /// ```
    /// use hfsm_core::{Life, Machine, Statechart, States, Trace};
    ///
    /// let mut states = States::<Life>::new();
    /// states.add("Off").after_ticks(3, "On");
    /// states.add("On").on(Life::Enter, |_, _| {});
    /// let chart = states.chart(Statechart)?;
    ///
    /// let mut lamp = Machine::new(chart.clone()).observed_by(Trace::new().hooks_only(&chart));
    /// (0..5).try_for_each(|_| lamp.tick(&mut (), Default::default()))?;
    /// assert_eq!(lamp.observer().to_string(), "3 On.Enter  # Off -> On (after 3 ticks)\n");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn hooks_only<T: Definition>(mut self, chart: &T) -> Self {
        let hooks = chart.outline().states().flat_map(|state| {
            (<T::Chart as Chart>::Life::ALL.iter())
                .filter(move |&&phase| chart.program().has_phase_hook(state, phase))
                .map(move |phase| (state, phase.name()))
        });
        self.format.hooks = Some(Arc::new(hooks.collect()));
        self
    }

    /// Shows an event by its name alone: `Hit` for `Hit { damage: 3 }`.
    #[must_use]
    pub fn without_payloads(mut self) -> Self {
        self.format.omits_payloads = true;
        self
    }

    /// Adds a line of your own, such as `-- the player appears`.
    pub fn note(&mut self, note: impl fmt::Display) {
        if !self.is_disabled {
            self.push(Heading::Remark(note.to_string()));
        }
    }

    /// Returns what has been recorded and forgets it. Ticks go on counting.
    pub fn take(&mut self) -> Self {
        Self { lines: core::mem::take(&mut self.lines), format: self.format.clone(), ..*self }
    }

    #[cfg(feature = "testing")]
    pub(crate) fn disabled() -> Self {
        Self { is_disabled: true, ..Self::default() }
    }

    #[cfg(feature = "testing")]
    #[inline]
    pub(crate) fn has_activity(&self) -> bool {
        self.has_activity
    }

    /// Removes all lines, and returns the phases and notes of those that have an effect.
    #[cfg(feature = "testing")]
    pub(crate) fn take_effects(&mut self) -> String {
        let lines = self.lines.drain(..).filter(|line| line.has_effect);
        Vec::from_iter(lines.map(|line| (line.phases + &line.notes).trim_start().to_string()))
            .join("; ")
    }

    #[inline(never)]
    fn add_record(&mut self, chart: &Outline, record: Record<'_>) {
        let name;
        let record = match record {
            Record::Call(Call::Send(event)) | Record::Raised(event) | Record::Ignored(event)
                if self.format.omits_payloads =>
            {
                name =
                    fmt::from_fn(move |f| f.write_str(strip_payload(&alloc::format!("{event:?}"))));
                match record {
                    Record::Raised(_) => Record::Raised(&name),
                    Record::Ignored(_) => Record::Ignored(&name),
                    _ => Record::Call(Call::Send(&name)),
                }
            }
            _ => record,
        };
        if let Record::Call(call) = record {
            self.begin(call);
        } else if let Some(line) = self.lines.last_mut() {
            line.add(chart, record, &self.format)
                .expect("an event's `Debug` failed while writing to a string");
        }
    }

    fn begin(&mut self, call: Call<'_>) {
        let heading = match call {
            Call::Tick(_) if self.format.folds => Heading::Ticks(1),
            Call::Tick(_) => {
                self.ticks += 1;
                Heading::Tick(self.ticks)
            }
            _ => Heading::Call(call.to_string()),
        };
        self.push(heading);
        if matches!(call, Call::Migrate) {
            // The ids in `hooks` belong to the old chart.
            self.format.hooks = None;
        }
    }

    /// The last line is complete only now. Folding it here keeps a long wait from taking up memory.
    fn push(&mut self, heading: Heading) {
        if let [.., before, last] = &mut self.lines[..]
            && before.is_repeated_by(last)
        {
            before.heading = Heading::Ticks(before.ticks() + last.ticks());
            self.lines.pop();
        }
        self.lines.pop_if(|last| last.is_hidden(&self.format));
        let (phases, notes) = (String::new(), String::new());
        self.lines.push(Line { heading, phases, notes, has_effect: false });
    }
}

/// The name at the start of the `Debug` text of an event. A string or a tuple is all payload, and is kept.
fn strip_payload(text: &str) -> &str {
    let is_name = |character: char| character.is_alphanumeric() || character == '_';
    let (name, rest) = text.split_at(text.find(|next| !is_name(next)).unwrap_or(text.len()));
    if !name.is_empty() && (rest.starts_with('(') || rest.starts_with(" {")) { name } else { text }
}

impl Line {
    fn add(&mut self, chart: &Outline, record: Record<'_>, format: &Format) -> fmt::Result {
        let text = record.explain(chart);
        match (record, &format.hooks) {
            (Record::Phase { state, phase }, Some(hooks)) if !hooks.contains(&(state, phase)) => {
                return Ok(());
            }
            (Record::Took(edge), Some(_)) if chart.edge(edge).acts => {
                write!(self.phases, " {}.action", chart.name(chart.edge(edge).source()))?;
            }
            _ => {}
        }
        self.has_effect |= !matches!(record, Record::Ignored(_));
        match record {
            Record::Phase { .. } => write!(self.phases, " {text}"),
            // The phases and the switch tell these.
            Record::Entered(_) | Record::Exited(_) => Ok(()),
            Record::Suspended(_) | Record::Resumed(_) => Ok(()),
            Record::Took(edge) if !chart.edge(edge).only_acts() => Ok(()),
            _ if self.notes.is_empty() => write!(self.notes, "  # {text}"),
            _ => write!(self.notes, "; {text}"),
        }
    }

    fn is_hidden(&self, format: &Format) -> bool {
        format.hooks.is_some()
            && matches!(self.heading, Heading::Tick(_))
            && self.phases.is_empty()
            && self.notes.is_empty()
    }

    fn ticks(&self) -> u64 {
        if let Heading::Ticks(count) = self.heading { count } else { 0 }
    }

    fn is_repeated_by(&self, next: &Self) -> bool {
        matches!((&self.heading, &next.heading), (Heading::Ticks(_), Heading::Ticks(_)))
            && (&self.phases, &self.notes) == (&next.phases, &next.notes)
    }
}

impl Observer for Trace {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn observe(&mut self, chart: &Outline, record: Record<'_>) {
        match record {
            Record::Call(_) => self.has_activity = false,
            Record::Ignored(_) => {}
            _ => self.has_activity = true,
        }
        if !self.is_disabled {
            self.add_record(chart, record);
        }
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let runs = self.lines.chunk_by(Line::is_repeated_by);
        runs.filter(|run| !run[0].is_hidden(&self.format)).try_for_each(|run| {
            let Line { heading, phases, notes, .. } = &run[0];
            match (heading, run.iter().map(Line::ticks).sum::<u64>()) {
                (Heading::Tick(number), _) => write!(f, "{number}"),
                (Heading::Ticks(_), 1) => f.write_str("tick:"),
                (Heading::Ticks(_), count) => write!(f, "{count} ticks:"),
                (Heading::Call(call), _) => write!(f, "{call}:"),
                (Heading::Remark(remark), _) => write!(f, "-- {remark}"),
            }?;
            writeln!(f, "{phases}{notes}")
        })
    }
}
