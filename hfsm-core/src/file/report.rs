//! Collects a file's mistakes, and turns their positions into lines or paths.

use alloc::collections::BTreeSet;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Display, Write};

use super::value::Value;
use super::{FileError, FileMistake, Location};
use crate::name::{DidYouMean, closest};

/// Messages repeat names and search for suggestions, so these limits keep a report's cost linear.
const MAX_MISTAKES: usize = 1000;
const MAX_MESSAGE_BYTES: usize = 1000;
const MAX_SUGGESTIONS: usize = 20;

#[derive(Clone, Default, PartialEq, Debug)]
pub(super) struct Report {
    mistakes: Vec<(usize, String)>,
    omitted: usize,
}

impl Report {
    /// Notes a mistake at the position `at`. `message` is formatted only if it is kept.
    pub fn add(&mut self, at: usize, message: impl Display) {
        if self.mistakes.len() < MAX_MISTAKES {
            self.mistakes.push((at, one_line(message)));
        } else {
            self.omitted += 1;
        }
    }

    /// Notes that `unknown` is not one of `known`, which can be all states of a chart. Only the first
    /// mistakes get [`advice`], because each search reads every name.
    pub fn add_unknown_name<'a>(
        &mut self,
        at: usize,
        message: impl Display,
        unknown: &'a str,
        known: impl Iterator<Item = &'a str> + Clone,
    ) {
        if self.count() < MAX_SUGGESTIONS {
            self.add(at, format_args!("{message}{}", advice(unknown, known)));
        } else {
            self.add(at, message);
        }
    }

    /// Notes that `found` should have been `wanted`.
    pub fn expected(&mut self, wanted: impl Display, found: &Value) {
        self.add(found.at, format_args!("expected {wanted}, found {}", found.described()));
    }

    pub fn count(&self) -> usize {
        self.mistakes.len() + self.omitted
    }

    /// Removes the mistakes at `offset` and beyond, and returns them with `offset` subtracted.
    pub fn split_off(&mut self, offset: usize) -> Self {
        let mistakes = self.mistakes.extract_if(.., |(at, _)| *at >= offset);
        Self {
            mistakes: mistakes.map(|(at, message)| (at - offset, message)).collect(),
            omitted: 0,
        }
    }

    /// Returns the mistakes in the order of the file.
    pub fn into_mistakes(mut self, mut locator: Locator<'_>) -> Vec<FileMistake> {
        self.mistakes.sort_by_key(|&(at, _)| at);
        // Each use of an included file repeats its mistakes.
        let mut known = BTreeSet::new();
        self.mistakes.retain(|mistake| known.insert(mistake.clone()));
        (self.mistakes.into_iter())
            .map(|(at, message)| FileMistake {
                included_file: None,
                location: locator.locate(at),
                message,
            })
            .collect()
    }

    pub fn into_error(self, file: &str, locator: Locator<'_>) -> FileError {
        let omitted = self.omitted;
        FileError::Mistakes { file: file.into(), mistakes: self.into_mistakes(locator), omitted }
    }
}

pub(super) enum Locator<'a> {
    /// Positions are byte offsets. They are asked for in rising order, so the text is read once.
    Lines { text: &'a str, offset: usize, line: usize, column: usize },
    /// Positions are those of [`Value::number`].
    Keys(&'a Value),
}

impl<'a> Locator<'a> {
    pub fn lines(text: &'a str) -> Self {
        Self::Lines { text, offset: 0, line: 1, column: 1 }
    }

    pub fn locate(&mut self, at: usize) -> Location {
        match self {
            Self::Keys(tree) => Location::Keys(one_line(tree.path_to(at))),
            Self::Lines { text, offset, line, column } => {
                let at = text.floor_char_boundary(at);
                for character in text[*offset..at].chars() {
                    (*line, *column) =
                        if character == '\n' { (*line + 1, 1) } else { (*line, *column + 1) };
                }
                *offset = at;
                Location::Line { line: *line, column: *column }
            }
        }
    }
}

/// Ends a message about the name `unknown` with the closest of `known`, or else with all of them.
pub(super) fn advice<'a>(
    unknown: &'a str,
    known: impl Iterator<Item = &'a str> + Clone,
) -> impl Display {
    fmt::from_fn(move |f| match closest(unknown, known.clone()) {
        None if known.clone().next().is_none() => f.write_str("; there are none to choose from"),
        None => write!(f, "; use one of {}", quoted(known.clone())),
        suggestion => write!(f, "{}", DidYouMean(&suggestion)),
    })
}

/// Shows names as `` `a`, `b` ``.
pub(super) fn quoted<'a>(names: impl Iterator<Item = &'a str> + Clone) -> impl Display {
    fmt::from_fn(move |f| {
        let separator = |index| if index == 0 { "" } else { ", " };
        names.clone().enumerate().try_for_each(|(i, name)| write!(f, "{}`{name}`", separator(i)))
    })
}

/// Whether `character` is a special space, such as text copied from a web page brings along.
pub(super) fn is_invisible(character: char) -> bool {
    !character.is_ascii()
        && (character.is_whitespace() || matches!(character, '\u{200b}' | '\u{feff}'))
}

/// `message`, cut short if it is very long, with escapes for what a terminal would hide or act on.
fn one_line(message: impl Display) -> String {
    struct Line(String);

    impl Write for Line {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            for character in text.chars() {
                match character {
                    _ if self.0.len() >= MAX_MESSAGE_BYTES => return Err(fmt::Error),
                    _ if character.is_control() || is_invisible(character) => {
                        self.0.extend(character.escape_default())
                    }
                    _ => self.0.push(character),
                }
            }
            Ok(())
        }
    }

    let mut line = Line(String::new());
    if write!(line, "{message}").is_err() {
        line.0.push_str("...");
    }
    line.0
}
