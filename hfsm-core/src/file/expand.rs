//! Makes one copy of an included file for each state that includes it, with its parameters replaced.

use alloc::borrow::Cow;
use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use super::include::resolve_path;
use super::report::{Report, advice};
use super::value::{Data, NOTHING, Value};
use super::{ChartFile, list_states};

const MAX_INCLUDE_DEPTH: usize = 32;
/// What a value adds to the size of an expansion, besides its text.
const VALUE_SIZE: usize = 8;

/// One use of a file.
pub(super) struct Instance<'a> {
    pub tree: Cow<'a, Value>,
    pub is_toml: bool,
    /// By the name of the state that includes it.
    pub included: BTreeMap<String, Self>,
}

type Arguments<'a> = BTreeMap<&'a str, Value>;

/// If this reports a mistake, the result lacks states.
pub(super) fn expand<'a>(file: &'a ChartFile, report: &mut Report) -> Instance<'a> {
    let mut expander = Expander { root: file, report, open_paths: Vec::new(), size: 0 };
    let tree = match file.tree.get("parameters") {
        Some(_) => Cow::Owned(expander.instantiate(file, 0, &NOTHING)),
        None => Cow::Borrowed(&file.tree),
    };
    expander.add_includes(file, tree)
}

struct Expander<'a, 'r> {
    root: &'a ChartFile,
    report: &'r mut Report,
    /// The files that are being expanded, the outermost first.
    open_paths: Vec<String>,
    /// The size of all copies so far, in bytes.
    size: usize,
}

impl<'a> Expander<'a, '_> {
    fn add_includes(&mut self, file: &ChartFile, tree: Cow<'a, Value>) -> Instance<'a> {
        let mut included = BTreeMap::new();
        for (name, table) in list_states(&tree) {
            match (table.get("include"), table.get("with")) {
                (Some(_), _) if self.is_too_large() => break,
                (Some(path), arguments) => {
                    let instance = self.include(path, arguments.unwrap_or(&NOTHING));
                    included.extend(instance.map(|instance| (name.into(), instance)));
                }
                (None, Some(arguments)) => self.report.add(
                    arguments.at,
                    "`with` gives the parameters of an included file; add `include`",
                ),
                (None, None) => {}
            }
        }
        Instance { tree, is_toml: file.is_toml, included }
    }

    fn include(&mut self, value: &Value, arguments: &Value) -> Option<Instance<'a>> {
        let includer = self.open_paths.last().map_or("", String::as_str);
        let path =
            resolve_path(includer, value).map_err(|cause| self.report.add(value.at, cause)).ok()?;
        if let Some(start) = self.open_paths.iter().position(|open| *open == path) {
            let cycle = self.open_paths[start..].join("` -> `");
            let message =
                format_args!("the includes form a cycle: `{cycle}` -> `{path}`; remove one");
            self.report.add(value.at, message);
            return None;
        }
        if self.open_paths.len() == MAX_INCLUDE_DEPTH {
            let message =
                format_args!("includes nest at most {MAX_INCLUDE_DEPTH} deep; merge some files");
            self.report.add(value.at, message);
            return None;
        }
        let Some((file, offset)) = self.root.find_included(&path) else {
            let help = "load the chart with `ChartFile::read`, or pass the file to `include`";
            self.report.add(value.at, format_args!("`{path}` has not been loaded; {help}"));
            return None;
        };
        let tree = self.instantiate(file, offset, arguments);
        if self.is_too_large() {
            let limit = ChartFile::MAX_BYTES >> 20;
            let message = format_args!(
                "the included files expand to more than {limit} MiB; include fewer copies"
            );
            self.report.add(value.at, message);
            return None;
        }
        self.open_paths.push(path);
        let instance = self.add_includes(file, Cow::Owned(tree));
        self.open_paths.pop();
        Some(instance)
    }

    /// A copy of `file` with `offset` added to its positions, and `given` or the defaults for its parameters.
    fn instantiate(&mut self, file: &ChartFile, offset: usize, given: &Value) -> Value {
        let shape = "a table such as `{ range = 2.0 }`";
        let declared = file.tree.get("parameters").map(|table| self.copy(table, offset, None));
        let mut arguments = Arguments::new();
        for (name, default) in self.report.entries(declared.as_ref().unwrap_or(&NOTHING), shape) {
            arguments.insert(name, default.clone());
        }
        for (name, value) in self.report.entries(given, shape) {
            match arguments.get_mut(name.as_str()) {
                Some(argument) => argument.clone_from(value),
                None => self.report_unknown_parameter(value.at, name, &arguments),
            }
        }
        self.copy(&file.tree, offset, declared.is_some().then_some(&arguments))
    }

    /// Without `arguments`, a `$` is ordinary text.
    fn copy(&mut self, value: &Value, offset: usize, arguments: Option<&Arguments<'_>>) -> Value {
        let at = value.at + offset;
        self.size += VALUE_SIZE + value.as_text().map_or(0, str::len);
        if self.is_too_large() {
            return Value { at, ..NOTHING.clone() };
        }
        let data = match &value.data {
            Data::Text(text)
                if let Some((name, arguments)) = text.strip_prefix('$').zip(arguments) =>
            {
                match arguments.get(name) {
                    // It keeps its position, so that a mistake in it is reported where it is written.
                    Some(argument) => return self.copy(argument, 0, None),
                    None if name.starts_with('$') => {}
                    None => self.report_unknown_parameter(at, name, arguments),
                }
                Data::Text(name.into())
            }
            Data::List(items) => {
                Data::List(items.iter().map(|item| self.copy(item, offset, arguments)).collect())
            }
            Data::Table(entries) => {
                self.size += entries.iter().map(|(key, _)| key.len()).sum::<usize>();
                let copy_entry = |(key, value): &(String, Value)| {
                    (key.clone(), self.copy(value, offset, arguments))
                };
                Data::Table(entries.iter().map(copy_entry).collect())
            }
            data => data.clone(),
        };
        Value { at, data }
    }

    fn is_too_large(&self) -> bool {
        self.size > ChartFile::MAX_BYTES
    }

    fn report_unknown_parameter(&mut self, at: usize, name: &str, arguments: &Arguments<'_>) {
        let help = advice(name, arguments.keys().copied());
        self.report.add(at, format_args!("`{name}` is not one of the file's `parameters`{help}"));
    }
}
