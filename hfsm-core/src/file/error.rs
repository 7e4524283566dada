//! What can be wrong with a chart file.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use super::ChartFile;

/// Why a [`ChartFile`] gave no chart. It prints one `file:line:column: message` per mistake.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum FileError {
    /// The file could not be opened or read.
    #[error("{file}: cannot be read: {cause}")]
    Unreadable {
        /// Its path.
        file: String,
        /// What the system said.
        cause: std::io::Error,
    },
    /// The file, with those that it includes, has more than [`ChartFile::MAX_BYTES`].
    #[error(
        "{file}: a chart file can have at most {} MiB; split it into several machines",
        ChartFile::MAX_BYTES >> 20
    )]
    TooLarge {
        /// Its path or name.
        file: String,
    },
    /// The file's content is wrong.
    #[error("{}", list(file, mistakes, *omitted))]
    Mistakes {
        /// Its path or name.
        file: String,
        /// From 1 to 1,000 mistakes, in the order of the file.
        mistakes: Vec<FileMistake>,
        /// How many more there are.
        omitted: usize,
    },
}

debug_as_display!(FileError);

/// One thing that is wrong in a chart file.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct FileMistake {
    /// The name of the file, if it is not the outermost.
    pub included_file: Option<String>,
    /// Where it is.
    pub location: Location,
    /// What is wrong and what to try, on one line.
    pub message: String,
}

/// A place in a chart file.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Location {
    /// In a file that was parsed from text.
    Line {
        /// Counted from 1.
        line: usize,
        /// In characters, counted from 1.
        column: usize,
    },
    /// In a deserialized file: a path such as `states[2].edges[0].to`, empty for the whole file.
    Keys(String),
}

fn list(file: &str, mistakes: &[FileMistake], omitted: usize) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        for (index, FileMistake { included_file, location, message }) in mistakes.iter().enumerate()
        {
            let file = included_file.as_deref().unwrap_or(file);
            f.write_str(if index == 0 { "" } else { "\n" })?;
            match location {
                Location::Line { line, column } => write!(f, "{file}:{line}:{column}: {message}"),
                Location::Keys(path) if path.is_empty() => write!(f, "{file}: {message}"),
                Location::Keys(path) => write!(f, "{file}: {path}: {message}"),
            }?;
        }
        if omitted > 0 { write!(f, "\n{file}: and {omitted} more") } else { Ok(()) }
    })
}
