//! Writes a chart file as TOML, in the layout of the manual.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use toml_writer::{ToTomlKey, ToTomlValue, TomlStringBuilder};

use crate::file::report::Report;
use crate::file::value::{Data, Value};
use crate::file::{ChartFile, FileError};

impl ChartFile {
    /// Validates the file as [`outline`](Self::outline) does, and writes it as TOML. Comments are lost.
    ///
    /// TOML has no `null`, so a key with that value is left out, and one in a list is an error.
    pub fn to_toml(&self) -> Result<String, FileError> {
        self.outline()?;
        let mut writer = Writer::default();
        writer.write_entries(&self.tree, &["root", "states", "$schema"]);
        if let Some(root) = self.tree.get("root") {
            writer.text.push_str("\n[root]\n");
            writer.write_entries(root, &[]);
        }
        for (name, table) in self.list_states() {
            writer.text.push_str(&format!("\n[states.{}]\n", name.to_toml_key()));
            writer.write_entries(table, &["name"]);
        }
        if writer.report.count() > 0 {
            return Err(self.error(writer.report));
        }
        // The limits of a TOML file differ from those of the source.
        Self::from_toml(format!("{} as TOML", self.name), &writer.text)?;
        Ok(writer.text)
    }
}

#[derive(Default)]
struct Writer {
    text: String,
    report: Report,
}

/// Decides the meaning of a table with one key whose value is `null`.
#[derive(Clone, Copy, PartialEq)]
enum Position {
    /// A table of the format itself, such as an edge.
    Structure,
    /// A hook is named here, so such a table is a hook without a parameter.
    Call,
    Parameter,
}

impl Position {
    /// The position of the value under `key`.
    fn enter(self, key: &str) -> Self {
        match (self, key) {
            (Self::Structure, "edges" | "start" | "limits" | "steps")
            | (Self::Call, "@if" | "@send") => Self::Structure,
            (Self::Structure, _) | (Self::Call, "not" | "any") => Self::Call,
            _ => Self::Parameter,
        }
    }
}

fn get_present_entries(table: &Value) -> impl Iterator<Item = &(String, Value)> {
    table.entries().iter().filter(|(_, value)| !matches!(value.data, Data::Nothing(_)))
}

impl Writer {
    fn write_entries(&mut self, table: &Value, skipped_keys: &[&str]) {
        for (key, value) in
            get_present_entries(table).filter(|(key, _)| !skipped_keys.contains(&key.as_str()))
        {
            match key.as_str() {
                "on" => {
                    for (phase, actions) in get_present_entries(value) {
                        let actions = self.format_value(actions, Position::Call);
                        self.text.push_str(&format!("on.{} = {actions}\n", phase.to_toml_key()));
                    }
                }
                "edges" if value.items().len() > 1 => {
                    self.text.push_str("edges = [\n");
                    for edge in value.items() {
                        let edge = self.format_value(edge, Position::Structure);
                        self.text.push_str(&format!("  {edge},\n"));
                    }
                    self.text.push_str("]\n");
                }
                _ => {
                    let value = self.format_value(value, Position::Structure.enter(key));
                    self.text.push_str(&format!("{key} = {value}\n"));
                }
            }
        }
    }

    fn format_value(&mut self, value: &Value, position: Position) -> String {
        match &value.data {
            Data::Nothing(_) => {
                self.report.add(value.at, "TOML cannot hold this `null`; replace it");
                String::new()
            }
            Data::Bool(value) => value.to_toml_value(),
            Data::Unsigned(number) => number.to_toml_value(),
            Data::Signed(number) => number.to_toml_value(),
            Data::Float(number) => number.to_toml_value(),
            Data::Text(text) => format_text(text),
            Data::List(items) => {
                let items =
                    Vec::from_iter(items.iter().map(|item| self.format_value(item, position)));
                format!("[{}]", items.join(", "))
            }
            Data::Table(entries) => match &entries[..] {
                [(name, Value { data: Data::Nothing(_), .. })] if position == Position::Call => {
                    format_text(name)
                }
                _ => {
                    let entries = Vec::from_iter(get_present_entries(value).map(|(key, value)| {
                        format!(
                            "{} = {}",
                            key.to_toml_key(),
                            self.format_value(value, position.enter(key))
                        )
                    }));
                    if entries.is_empty() {
                        "{}".into()
                    } else {
                        format!("{{ {} }}", entries.join(", "))
                    }
                }
            },
        }
    }
}

fn format_text(text: &str) -> String {
    TomlStringBuilder::new(text).as_basic().to_toml_value()
}
