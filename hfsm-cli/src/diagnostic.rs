//! Prints errors and warnings to stderr, with the source line underlined.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use hfsm_core::{FileMistake, Location};

use crate::load::read_text;

/// Bounds the text that is rendered, because each finding in a minified file would repeat its one line.
const MAX_RENDERED_BYTES: usize = 16 << 20;

#[derive(Debug)]
pub struct Finding {
    /// The path of the file, if it is an included one.
    pub included_file: Option<String>,
    pub location: Location,
    /// The cause and, after a semicolon, what to try.
    pub message: String,
}

impl From<FileMistake> for Finding {
    fn from(FileMistake { included_file, location, message, .. }: FileMistake) -> Self {
        Self { included_file, location, message }
    }
}

/// The mistakes of a file, with its text.
#[derive(Debug)]
pub struct SourceErrors {
    pub file: String,
    pub source: String,
    pub findings: Vec<Finding>,
    pub omitted_count: usize,
}

impl fmt::Display for SourceErrors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} has {}",
            self.file,
            format_count(self.findings.len() + self.omitted_count, "mistake")
        )?;
        if self.omitted_count > 0 {
            write!(f, ", of which {} are not shown", self.omitted_count)?;
        }
        Ok(())
    }
}

impl std::error::Error for SourceErrors {}

/// `1 state`, `2 states`.
pub fn format_count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn print_error(error: &anyhow::Error) {
    if let Some(SourceErrors { file, source, findings, .. }) = error.downcast_ref() {
        for findings in findings.chunk_by(|first, next| first.included_file == next.included_file) {
            match &findings[0].included_file {
                Some(file) => print_findings(
                    &Level::ERROR,
                    file,
                    &read_text(file.as_ref()).unwrap_or_default(),
                    findings,
                ),
                None => print_findings(&Level::ERROR, file, source, findings),
            }
        }
    }
    print_title(Level::ERROR, &format!("{error:#}"));
}

pub fn print_warning(message: &str) {
    print_title(Level::WARNING, message);
}

fn print_title(level: Level<'_>, message: &str) {
    anstream::eprintln!(
        "{}",
        Renderer::styled().render(&[Group::with_title(level.primary_title(message))])
    );
}

pub fn print_findings(level: &Level<'_>, file: &str, source: &str, findings: &[Finding]) {
    let (lines, mut rendered_bytes) = (Vec::from_iter(source.split('\n')), 0);
    for Finding { location, message, .. } in findings {
        let (cause, help) = split_help(message);
        let mut group = Group::with_title(level.clone().primary_title(cause));
        group = match *location {
            Location::Line { line, column } => {
                let text = lines.get(line - 1).map_or("", |text| text.trim_end_matches('\r'));
                rendered_bytes += text.len();
                if source.is_empty() || rendered_bytes > MAX_RENDERED_BYTES {
                    group.element(Origin::path(file).line(line).char_column(column))
                } else {
                    let underline = AnnotationKind::Primary.span(find_token(text, column));
                    group.element(
                        Snippet::source(text).path(file).line_start(line).annotation(underline),
                    )
                }
            }
            Location::Keys(ref keys) if keys.is_empty() => group.element(Origin::path(file)),
            Location::Keys(ref keys) => group.element(Origin::path(format!("{file}: {keys}"))),
        };
        let group = group.elements(help.map(|help| Level::HELP.message(help)));
        anstream::eprintln!("{}\n", Renderer::styled().render(&[group]));
    }
}

/// Splits `message` at its first semicolon that is outside backticks.
fn split_help(message: &str) -> (&str, Option<&str>) {
    let mut is_quoted = false;
    let separator = message.char_indices().find(|&(index, character)| {
        is_quoted ^= character == '`';
        !is_quoted && message[index..].starts_with("; ")
    });
    separator.map_or((message, None), |(index, _)| (&message[..index], Some(&message[index + 2..])))
}

/// The byte range to underline from `column` on: a word or a string and, if that is a key, a string value.
fn find_token(line: &str, column: usize) -> Range<usize> {
    let start =
        line.char_indices().nth(column.saturating_sub(1)).map_or(line.len(), |(index, _)| index);
    let rest = &line[start..];
    let key_length = measure_string(rest).unwrap_or_else(|| {
        let is_delimiter =
            |character: char| character.is_whitespace() || "=:,[]{}/>".contains(character);
        rest.char_indices()
            .skip(1)
            .find(|&(_, character)| is_delimiter(character))
            .map_or(rest.len(), |(index, _)| index)
    });
    let value = rest[key_length..].trim_start().strip_prefix(['=', ':']).map(str::trim_start);
    let value_end = value.and_then(|value| Some(line.len() - value.len() + measure_string(value)?));
    start..value_end.unwrap_or(start + key_length)
}

/// The length of the quoted string with which `text` begins.
fn measure_string(text: &str) -> Option<usize> {
    let quote = text.chars().next().filter(|first| matches!(first, '"' | '\''))?;
    Some(text[1..].find(quote)? + 2)
}
