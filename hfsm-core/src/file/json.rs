//! From JSON text to a tree of values with byte offsets, which serde_json does not provide.

use jsonc_parser::ast::Value as Json;
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};

use super::report::Report;
use super::value::{Data, Null, Value};

/// Returns `true` if `tree` has the shape of a chart file. In XState, `version` is a string and `states`
/// is an object.
pub(super) fn is_chart_file(tree: &Value) -> bool {
    tree.get("version").is_some_and(|version| version.data.to_integer().is_some())
        || tree.get("states").is_some_and(|states| matches!(states.data, Data::List(_)))
}

pub(super) fn parse(text: &str, report: &mut Report) -> Option<Value> {
    // Comments, trailing commas and unquoted keys are allowed, because machines are pasted from JavaScript.
    let options = ParseOptions { allow_missing_commas: false, ..ParseOptions::default() };
    match parse_to_ast(text, &CollectOptions::default(), &options).map(|parsed| parsed.value) {
        Ok(Some(json)) => return Some(convert(&json, json.start(), report)),
        Ok(None) => report.add(0, "the file is empty; expected a JSON object with `states`"),
        Err(error) => {
            report.add(error.range().start, format_args!("invalid JSON: {}", error.kind()))
        }
    }
    None
}

/// The parser's nesting limit of 512 bounds the recursion.
fn convert(json: &Json<'_>, at: usize, report: &mut Report) -> Value {
    let data = match json {
        Json::NullKeyword(_) => Data::Nothing(Null::Unit),
        Json::BooleanLit(literal) => Data::Bool(literal.value),
        Json::StringLit(literal) => Data::Text(literal.value.as_ref().into()),
        Json::NumberLit(literal) => parse_number(literal.value).unwrap_or_else(|message| {
            report.add(at, message);
            Data::Nothing(Null::Unit)
        }),
        Json::Array(array) => Data::List(
            array.elements.iter().map(|item| convert(item, item.start(), report)).collect(),
        ),
        Json::Object(object) => Data::Table(
            (object.properties.iter())
                .map(|entry| {
                    (entry.name.as_str().into(), convert(&entry.value, entry.start(), report))
                })
                .collect(),
        ),
    };
    Value { at, data }
}

fn parse_number(literal: &str) -> Result<Data, &'static str> {
    (literal.parse().map(Data::Unsigned))
        .or_else(|_| literal.parse().map(Data::Signed))
        .or_else(|_| Data::parse_float(literal))
}
