//! Charts that are written in a file.
//!
//! Every format becomes one tree of values, and one reader declares that tree through the builder.
//! Derived `Deserialize` impls would stop at the first mistake.

mod builtin;
mod call;
mod duration;
mod edge;
mod error;
mod event;
mod expand;
mod export;
#[cfg(any(feature = "scxml", feature = "xstate"))]
mod import;
mod include;
#[cfg(feature = "xstate")]
mod json;
mod keys;
mod load;
mod names;
mod parameter;
mod reader;
mod registry;
mod report;
mod sequence;
mod syntax;
mod value;

pub use error::{FileError, FileMistake, Location};
pub use registry::{HookKind, Registry};

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use self::include::FILE_STRIDE;
use self::reader::Reader;
use self::report::{Locator, Report};
use self::value::{Data, NOTHING, Value};
use crate::{Built, Context, Life, LifeRule, Lifecycle, Outline, Own, Statechart, States};

/// A chart as a designer wrote it: states, edges, and the names of hooks in a [`Registry`].
///
/// ```
/// use core::time::Duration;
/// use hfsm_core::{ChartFile, Life, Machine, Own, Registry, Statechart};
///
/// let file = ChartFile::from_toml("lamp.toml", r#"
///     version = 1
///
///     [states.Off]
///     edges = [{ after = "1.5s", to = "On" }]
///
///     [states.On]
///     on.Enter = { shine = 60 }
/// "#)?;
///
/// let mut hooks = Registry::<Life, Own<u32>>::new();
/// hooks.action("shine", |watts, _, level: &u32| *watts = *level);
///
/// let (mut lamp, mut watts) = (Machine::new(file.chart(&hooks, Statechart)?), 0);
/// lamp.tick(&mut watts, Duration::from_secs(2))?;
/// assert_eq!(watts, 60);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// It also goes through JSON, RON or any other self-describing serde format, with the same keys.
/// There `states` is a list of tables with a `name`, and mistakes have a path of keys and no line.
#[derive(Clone, PartialEq, Debug)]
pub struct ChartFile {
    name: String,
    /// The source into which the tree's positions point, unless the file was deserialized.
    text: Option<String>,
    is_toml: bool,
    tree: Value,
    warnings: Report,
    /// The files that it includes, directly or not, by their paths.
    includes: Vec<(String, Self)>,
}

impl ChartFile {
    /// Sets what errors call this file, which a deserializer cannot know.
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Looks up the hooks, validates the states, and makes them a chart that runs under `rule`.
    pub fn chart<L: Lifecycle, C: Context>(
        &self,
        registry: &Registry<L, C>,
        rule: impl LifeRule<L>,
    ) -> Result<Built<L, C>, FileError> {
        Reader::new(&self.expand()?, Some(registry))
            .chart(rule)
            .map_err(|report| self.error(report))
    }

    /// Looks up the hooks and returns the builder's list, for code to add to. Targets and the tree
    /// are validated only by [`States::chart`], whose mistakes have no lines.
    pub fn states<L: Lifecycle, C: Context>(
        &self,
        registry: &Registry<L, C>,
    ) -> Result<States<L, C>, FileError> {
        Reader::new(&self.expand()?, Some(registry)).states().map_err(|report| self.error(report))
    }

    /// The states and edges, for tools that lack the program's hooks. Everything is validated but
    /// the names of phases and hooks, and their parameters.
    pub fn outline(&self) -> Result<Outline, FileError> {
        let chart = Reader::<Life, Own<()>>::new(&self.expand()?, None).chart(Statechart);
        chart.map(|chart| chart.outline().clone()).map_err(|report| self.error(report))
    }

    /// The hooks that a [`Registry`] must supply for this file, by kind and name. An event's name can be
    /// a wildcard.
    pub fn hooks(&self) -> BTreeSet<(HookKind, String)> {
        Reader::<Life, Own<()>>::new(&expand::expand(self, &mut Report::default()), None)
            .collect_hooks()
    }

    /// What is suspect in an imported file, but runs as it does in the file's own tool: a key that
    /// XState ignores, for example.
    pub fn warnings(&self) -> Vec<FileMistake> {
        self.warnings.clone().into_mistakes(self.create_locator())
    }

    /// Where each state of this file, and not of an included one, is declared, by its name.
    pub fn locate_states(&self) -> BTreeMap<String, Location> {
        let mut states = self.list_states();
        states.sort_by_key(|(_, table)| table.at);
        let mut locator = self.create_locator();
        states.into_iter().map(|(name, table)| (name.into(), locator.locate(table.at))).collect()
    }

    /// The text to which a [`Location::Line`] refers. `None` for a deserialized file.
    pub fn source(&self) -> Option<&str> {
        self.text.as_deref()
    }

    fn list_states(&self) -> Vec<(&str, &Value)> {
        list_states(&self.tree)
    }

    fn expand(&self) -> Result<expand::Instance<'_>, FileError> {
        let mut report = Report::default();
        let instance = expand::expand(self, &mut report);
        if report.count() == 0 { Ok(instance) } else { Err(self.error(report)) }
    }

    fn create_locator(&self) -> Locator<'_> {
        self.text.as_deref().map_or(Locator::Keys(&self.tree), Locator::lines)
    }

    fn error(&self, mut report: Report) -> FileError {
        let mut included = Vec::new();
        for (index, (_, file)) in self.includes.iter().enumerate().rev() {
            let mistakes =
                report.split_off((index + 1) * FILE_STRIDE).into_mistakes(file.create_locator());
            let name_file =
                |mistake| FileMistake { included_file: Some(file.name.clone()), ..mistake };
            included.splice(..0, mistakes.into_iter().map(name_file));
        }
        let mut error = report.into_error(&self.name, self.create_locator());
        if let FileError::Mistakes { mistakes, .. } = &mut error {
            mistakes.append(&mut included);
        }
        error
    }
}

/// Returns the name and the table of each state in `tree` that has a name, as declared.
fn list_states(tree: &Value) -> Vec<(&str, &Value)> {
    let states = tree.get("states").unwrap_or(&NOTHING);
    match &states.data {
        Data::List(tables) => {
            tables.iter().filter_map(|table| Some((table.get("name")?.as_text()?, table))).collect()
        }
        _ => states.entries().iter().map(|(name, table)| (name.as_str(), table)).collect(),
    }
}

impl Serialize for ChartFile {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut tree = self.tree.clone();
        if let Data::Table(sections) = &mut tree.data
            && let Some((_, states)) = sections.iter_mut().find(|(key, _)| key == "states")
            && let Data::Table(named) = &mut states.data
        {
            states.data = Data::List(named.drain(..).map(with_name).collect());
        }
        tree.serialize(serializer)
    }
}

fn with_name((name, mut state): (String, Value)) -> Value {
    if let Data::Table(keys) = &mut state.data {
        keys.insert(0, ("name".into(), Value { at: state.at, data: Data::Text(name) }));
    }
    state
}

impl<'de> Deserialize<'de> for ChartFile {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        /// RON hands the names in `walk(2.0)` and `Idle` only to the buffer of an untagged enum.
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Buffered {
            Tree(#[serde(deserialize_with = "capture_error")] Result<Value, String>),
        }

        /// Returns the error as a value, because an untagged enum discards its variants' errors.
        fn capture_error<'de, D: Deserializer<'de>>(
            buffer: D,
        ) -> Result<Result<Value, String>, D::Error> {
            Ok(Value::deserialize(buffer).map_err(|error| error.to_string()))
        }

        let Buffered::Tree(tree) = Buffered::deserialize(deserializer)?;
        let mut tree = tree.map_err(serde::de::Error::custom)?;
        tree.number(&mut 0);
        Ok(Self {
            name: "chart".into(),
            text: None,
            is_toml: false,
            tree,
            warnings: Report::default(),
            includes: Vec::new(),
        })
    }
}
