//! Reads a chart file of any format.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use hfsm_core::{ChartFile, FileError};

use crate::diagnostic::{Finding, SourceErrors};

/// Reads `path` and applies `process`. The mistakes of either become [`SourceErrors`].
pub fn process_file<T>(
    path: &Path,
    process: impl FnOnce(&ChartFile) -> Result<T, FileError>,
) -> Result<T> {
    let file = if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron")) {
        read_ron(path)?
    } else {
        // A file that does not parse has no `source`, so its text is read again.
        ChartFile::read(path).map_err(|error| {
            attach_source(error, |file| read_text(file.as_ref()).unwrap_or_default())
        })?
    };
    process(&file)
        .map_err(|error| attach_source(error, |_| file.source().unwrap_or_default().into()))
}

/// The title of an HTML page about `path`.
pub fn get_title(path: &Path) -> String {
    path.file_name().unwrap_or_default().display().to_string()
}

fn attach_source(error: FileError, get_source: impl FnOnce(&str) -> String) -> anyhow::Error {
    match error {
        FileError::Mistakes { file, mistakes, omitted } => {
            let findings = mistakes.into_iter().map(Finding::from).collect();
            SourceErrors { source: get_source(&file), file, findings, omitted_count: omitted }
                .into()
        }
        other => other.into(),
    }
}

fn read_ron(path: &Path) -> Result<ChartFile> {
    let name = path.display().to_string();
    let source = read_text(path).with_context(|| format!("{name}: cannot be read"))?;
    match ron::from_str::<ChartFile>(&source) {
        Ok(file) => {
            let mut file = file.named(name);
            file.read_includes(path.parent().unwrap_or(Path::new("")))?;
            Ok(file)
        }
        Err(error) => {
            let location = hfsm_core::Location::Line {
                line: error.span.start.line,
                column: error.span.start.col,
            };
            let findings = vec![Finding {
                included_file: None,
                location,
                message: format!("invalid RON: {}", error.code),
            }];
            Err(SourceErrors { file: name, source, findings, omitted_count: 0 }.into())
        }
    }
}

pub fn read_text(path: &Path) -> Result<String> {
    let mut text = String::new();
    File::open(path)?.take(ChartFile::MAX_BYTES as u64 + 1).read_to_string(&mut text)?;
    ensure!(
        text.len() <= ChartFile::MAX_BYTES,
        "a chart file can have at most {} MiB",
        ChartFile::MAX_BYTES >> 20
    );
    Ok(text.trim_start_matches('\u{feff}').into())
}
