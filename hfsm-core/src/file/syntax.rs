//! From the text of a TOML file to a tree of values.

use alloc::vec;
use alloc::vec::Vec;
use core::mem::take;

use toml::de::{DeTable, DeValue};
use toml_parser::Source;
use toml_parser::lexer::TokenKind;

use super::report::{Report, is_invisible};
use super::value::{Data, Null, Value};

/// How deep lists and tables can lie. The parser's own limit lets through trees that overflow the
/// stack when they are dropped, since it counts brackets and the dots in keys separately.
const MAX_NESTING: usize = 64;

/// How many tables and other list items a file can have. Each can cost a kilobyte while the file
/// loads, and be written in two bytes.
const MAX_PARTS: usize = 1_000_000;

/// The largest text in which all syntax errors are collected. Each byte can be one.
const MAX_RECOVERED_BYTES: usize = 1 << 20;

pub(super) fn parse(text: &str, report: &mut Report) -> Option<Value> {
    parse_table(text, report).map(|table| convert(&DeValue::Table(table), 0, report))
}

fn parse_table<'a>(text: &'a str, report: &mut Report) -> Option<DeTable<'a>> {
    check_bulk(text).map_err(|(at, message)| report.add(at, message)).ok()?;
    let errors = match DeTable::parse(text) {
        Ok(table) => return Some(table.into_inner()),
        Err(first) if text.len() > MAX_RECOVERED_BYTES => vec![first],
        Err(_) => DeTable::parse_recoverable(text).1,
    };
    report_syntax(text, errors, report);
    None
}

/// Refuses what would cost the parser too much stack or memory. Both counts err on the high side.
fn check_bulk(text: &str) -> Result<(), (usize, &'static str)> {
    use TokenKind::*;

    // For each open bracket, the token that closes it and the depth inside it.
    let mut open = Vec::new();
    let (mut depth, mut dots, mut parts, mut after_table) = (0, 0, 0, false);
    for token in Source::new(text).lex() {
        let kind = token.kind();
        let closes = open.pop_if(|(closer, _)| *closer == kind).is_some();
        depth += matches!(kind, Dot | LeftCurlyBracket | LeftSquareBracket) as usize;
        match kind {
            LeftCurlyBracket => open.push((RightCurlyBracket, depth)),
            LeftSquareBracket => open.push((RightSquareBracket, depth)),
            _ if closes || kind == Comma || (kind == Newline && open.is_empty()) => {
                depth = open.last().map_or(0, |&(_, inside)| inside);
            }
            _ => {}
        }
        // A dot opens a table in a key or a heading, but not in a number.
        match kind {
            Dot => dots += 1,
            Newline => dots = 0,
            Comma => {
                let in_list = matches!(open.last(), Some((RightSquareBracket, _)));
                parts += (in_list && !after_table) as usize;
                dots = 0;
            }
            LeftCurlyBracket => parts += 1,
            Equals => parts += take(&mut dots),
            RightSquareBracket if open.is_empty() => parts += take(&mut dots).max(1),
            _ => {}
        }
        after_table = kind == RightCurlyBracket || (after_table && kind == Whitespace);

        let at = token.span().start();
        if depth > MAX_NESTING {
            return Err((at, "this is nested too deeply; flatten it, or close the brackets above"));
        } else if parts > MAX_PARTS {
            return Err((
                at,
                "the file has over a million tables and list items; split it into several machines",
            ));
        }
    }
    Ok(())
}

/// Reports the first error of each line, since the others mostly follow from it.
fn report_syntax(text: &str, mut errors: Vec<toml::de::Error>, report: &mut Report) {
    let span = |error: &toml::de::Error| error.span().unwrap_or_default();
    errors.sort_by_key(|error| span(error).start);
    let mut next_line = 0;
    for error in &errors {
        let start = text.floor_char_boundary(span(error).start);
        if start < next_line {
            continue;
        }
        let rest = text[start..].split('\n').next().unwrap_or_default();
        next_line = start + rest.len() + 1;
        let message = error.message();
        let cure = match message {
            _ if rest.starts_with(is_invisible) => "; delete the invisible character",
            _ if message.starts_with("invalid unquoted key") => "; put any other name in quotes",
            _ if message.starts_with("duplicate key") => "; rename or remove one of the two",
            _ => "",
        };
        match rest[..rest.floor_char_boundary(40)].trim_ascii_end() {
            "" => report.add(start, format_args!("{message}{cure}")),
            found => report.add(start, format_args!("at `{found}`: {message}{cure}")),
        }
    }
}

/// It copies and does not consume. Reusing the parser's memory piece by piece would scatter the tree over
/// many times its size, and reading a large one would miss the cache at every turn.
fn convert(value: &DeValue<'_>, at: usize, report: &mut Report) -> Value {
    let data = match value {
        DeValue::String(text) => Ok(Data::Text(text.as_ref().into())),
        DeValue::Boolean(value) => Ok(Data::Bool(*value)),
        DeValue::Integer(number) => {
            let (digits, radix) = (number.as_str(), number.radix());
            (u64::from_str_radix(digits, radix).map(Data::Unsigned))
                .or_else(|_| i64::from_str_radix(digits, radix).map(Data::Signed))
                .map_err(|_| "this number does not fit into 64 bits; use a smaller one")
        }
        DeValue::Float(number) => Data::parse_float(number.as_str()),
        DeValue::Datetime(_) => {
            Err("a chart has no dates or times of day; write a delay such as \"1m 30s\"")
        }
        DeValue::Array(items) => {
            let items = items.iter().map(|item| convert(item.get_ref(), item.span().start, report));
            Ok(Data::List(items.collect()))
        }
        DeValue::Table(table) => {
            // The parser sorts by key. Its `preserve_order` would change that for the whole program.
            let mut entries = Vec::from_iter(table);
            entries.sort_by_key(|(key, _)| key.span().start);
            let entries = entries.iter().map(|(key, value)| {
                (key.get_ref().as_ref().into(), convert(value.get_ref(), key.span().start, report))
            });
            Ok(Data::Table(entries.collect()))
        }
    };
    let data = data.unwrap_or_else(|message| {
        report.add(at, message);
        Data::Nothing(Null::Unit)
    });
    Value { at, data }
}
