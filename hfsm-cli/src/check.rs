//! `hfsm check`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use annotate_snippets::Level;
use anyhow::Result;
use hfsm_core::{ChartFile, FileError, Lint, Location, lint};

use crate::diagnostic::{Finding, format_count, print_error, print_findings};
use crate::load::process_file;

pub fn check_files(paths: &[PathBuf]) -> Result<ExitCode> {
    let mut exit_code = ExitCode::SUCCESS;
    for path in paths {
        match process_file(path, |file| check_file(path, file)) {
            Ok(summary) => io::stdout().write_all(summary.as_bytes())?,
            Err(error) => {
                print_error(&error);
                exit_code = ExitCode::FAILURE;
            }
        }
    }
    Ok(exit_code)
}

/// Prints the warnings of `file`, and returns its summary.
fn check_file(path: &Path, file: &ChartFile) -> Result<String, FileError> {
    let (name, outline, locations) =
        (path.display().to_string(), file.outline()?, file.locate_states());
    let lints = lint(&outline).into_iter().map(|lint| {
        let location = get_state(&lint).and_then(|state| locations.get(state)).cloned();
        Finding {
            included_file: None,
            location: location.unwrap_or(Location::Keys(String::new())),
            message: lint.to_string(),
        }
    });
    let warnings = Vec::from_iter(file.warnings().into_iter().map(Finding::from).chain(lints));
    print_findings(&Level::WARNING, &name, file.source().unwrap_or_default(), &warnings);

    let hooks = file.hooks();
    let mut summary = format!(
        "{name}: {}, {}, {}\n",
        format_count(outline.states().len() - 1, "state"),
        format_count(warnings.len(), "warning"),
        format_count(hooks.len(), "hook"),
    );
    for (kind, name) in hooks {
        // A line break or an escape code in a name must not reach the terminal.
        summary += &format!("  {kind:<9} {}\n", name.replace(char::is_control, "\u{fffd}"));
    }
    Ok(summary)
}

fn get_state(lint: &Lint) -> Option<&str> {
    match lint {
        Lint::Unreachable { state }
        | Lint::Shadowed { state, .. }
        | Lint::EndlessAlways { state, .. }
        | Lint::HiddenCondition { state, .. } => Some(state),
        _ => None,
    }
}
