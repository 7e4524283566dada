//! From a path or bytes to a [`ChartFile`].

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::report::{Locator, Report};
use super::value::Value;
use super::{ChartFile, FileError, syntax};

/// What a parser reports besides the tree.
#[derive(Default)]
pub(super) struct Diagnostics {
    pub errors: Report,
    pub warnings: Report,
}

impl ChartFile {
    /// The size of the largest file: 16 MiB.
    pub const MAX_BYTES: usize = 16 << 20;

    /// Reads a file and those that it includes, and stops as soon as they prove to be too large.
    ///
    /// With the feature `scxml`, a name that ends in `.scxml` or `.xml` is read by `from_scxml`. With
    /// `xstate`, one that ends in `.json` is read by `from_json`. Any other file is TOML.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let mut file = Self::read_alone(path.as_ref())?;
        file.read_includes(path.as_ref().parent().unwrap_or(Path::new("")))?;
        Ok(file)
    }

    pub(super) fn read_alone(path: &Path) -> Result<Self, FileError> {
        let (name, mut bytes) = (path.display().to_string(), Vec::new());
        File::open(path)
            .and_then(|file| file.take(Self::MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(|cause| FileError::Unreadable { file: name.clone(), cause })?;
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            #[cfg(feature = "scxml")]
            Some("scxml" | "xml") => Self::from_scxml(name, bytes),
            #[cfg(feature = "xstate")]
            Some("json") => Self::from_json(name, bytes),
            _ => Self::from_toml(name, bytes),
        }
    }

    /// Parses TOML from a string or from bytes, and calls it `name` in errors. Only the syntax is checked.
    pub fn from_toml(name: impl Into<String>, toml: impl AsRef<[u8]>) -> Result<Self, FileError> {
        let file = Self::parse(name.into(), toml.as_ref(), "TOML", |text, diagnostics| {
            syntax::parse(text, &mut diagnostics.errors)
        });
        Ok(Self { is_toml: true, ..file? })
    }

    /// Imports an SCXML document, and calls it `name` in errors. What a chart cannot represent is an error.
    ///
    /// ```
    /// use hfsm_core::{ChartFile, Life, Machine, Own, Registry, Statechart};
    ///
    /// let file = ChartFile::from_scxml("door.scxml", r#"
    ///     <scxml xmlns="http://www.w3.org/2005/07/scxml" version="1.0">
    ///       <state id="Shut"><transition event="push" cond="keys > 0" target="Open"/></state>
    ///       <state id="Open"/>
    ///     </scxml>"#)?;
    ///
    /// let mut hooks = Registry::<Life, Own<u32, String>>::new();
    /// hooks.named_events().condition("keys > 0", |keys, _, ()| *keys > 0);
    ///
    /// let mut door = Machine::new(file.chart(&hooks, Statechart)?);
    /// door.send(&mut 1, "push.hard".to_string())?;
    /// assert!(door.is_in("Open"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[cfg(feature = "scxml")]
    pub fn from_scxml(name: impl Into<String>, xml: impl AsRef<[u8]>) -> Result<Self, FileError> {
        Self::parse(name.into(), xml.as_ref(), "the SCXML importer", super::import::import_scxml)
    }

    /// Parses JSON, and calls it `name` in errors, which have lines.
    ///
    /// If `version` is a number or `states` is a list, the text has the keys of a chart file. Otherwise
    /// it is imported as an XState 5 machine, in which what a chart cannot represent is an error.
    #[cfg(feature = "xstate")]
    pub fn from_json(name: impl Into<String>, json: impl AsRef<[u8]>) -> Result<Self, FileError> {
        Self::parse(name.into(), json.as_ref(), "JSON", |text, diagnostics| {
            let tree = super::json::parse(text, &mut diagnostics.errors)?;
            if super::json::is_chart_file(&tree) {
                return Some(tree);
            }
            super::import::import_xstate(&tree, diagnostics)
        })
    }

    /// `parse_text` must report an error if it returns `None`.
    fn parse(
        name: String,
        bytes: &[u8],
        format: &str,
        parse_text: impl FnOnce(&str, &mut Diagnostics) -> Option<Value>,
    ) -> Result<Self, FileError> {
        if bytes.len() > Self::MAX_BYTES {
            return Err(FileError::TooLarge { file: name });
        }
        let (valid, invalid) = bytes
            .utf8_chunks()
            .next()
            .map_or(("", &[][..]), |chunk| (chunk.valid(), chunk.invalid()));
        // Editors do not count a byte-order mark as a column.
        let text = valid.trim_start_matches('\u{feff}');
        let mut diagnostics = Diagnostics::default();
        let tree = if invalid.is_empty() {
            parse_text(text, &mut diagnostics)
        } else {
            let message =
                format_args!("this is not UTF-8, which {format} requires; save the file as UTF-8");
            diagnostics.errors.add(text.len(), message);
            None
        };
        let Diagnostics { errors, warnings } = diagnostics;
        match tree.filter(|_| errors.count() == 0) {
            Some(tree) => Ok(Self {
                name,
                text: Some(text.into()),
                is_toml: false,
                tree,
                warnings,
                includes: Vec::new(),
            }),
            None => Err(errors.into_error(&name, Locator::lines(text))),
        }
    }
}
