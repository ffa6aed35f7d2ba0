//! The Common Expression Language, in which rules and Confluent's identity filters are written.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex};

use cel::common::types::{CelBool, CelString};
use cel::{Context, Env, ExecutionError};
use regex::Regex;
use serde_json::Value;

use crate::sync::locked;

pub const LONGEST_EXPRESSION: usize = 4096;
pub const DEEPEST_EXPRESSION: u16 = 32;
/// A rule may build a pattern from each resource, and a compiled one can take megabytes.
const MOST_KEPT_PATTERNS: usize = 256;

/// The standard definitions, and the string functions.
pub static LANGUAGE: LazyLock<Arc<Env>> = LazyLock::new(|| {
    let mut language = Env::stdlib();
    language.add_extension(cel::extensions::strings).expect("the string functions are added only once");
    cel::add_overload!(language, fn matches: (CelString, CelString) -> Result<CelBool>, id = "matches")
        .and_then(|()| cel::add_member_overload!(language, fn matches: (CelString, CelString) -> Result<CelBool>))
        .expect("the crate's own `matches` is turned off");
    Arc::new(language)
});

/// In place of the crate's own, which compiles the pattern at each call.
fn matches(text: &CelString<'_>, pattern: &CelString<'_>) -> Result<CelBool, ExecutionError> {
    static COMPILED: LazyLock<Mutex<HashMap<String, Regex>>> = LazyLock::new(Mutex::default);
    let (text, pattern, mut compiled) = (text.inner(), pattern.inner(), locked(&COMPILED));
    if !compiled.contains_key(pattern) {
        let invalid =
            |error| ExecutionError::function_error("matches", format!("'{pattern}' not a valid regex:\n{error}"));
        let regex = Regex::new(pattern).map_err(invalid)?;
        if compiled.len() == MOST_KEPT_PATTERNS {
            compiled.clear();
        }
        compiled.insert(pattern.to_owned(), regex);
    }
    Ok(compiled[pattern].is_match(text).into())
}

/// Whole numbers are `int`, as a literal in an expression is.
pub fn to_cel(value: &Value) -> cel::Value {
    match value {
        Value::Null => cel::Value::Null,
        Value::Bool(flag) => cel::Value::Bool(*flag),
        Value::Number(number) => number.as_i64().map_or(cel::Value::Null, cel::Value::Int),
        Value::String(text) => text.as_str().into(),
        Value::Array(items) => items.iter().map(to_cel).collect::<Vec<_>>().into(),
        Value::Object(fields) => {
            fields.iter().map(|(key, value)| (key.clone(), to_cel(value))).collect::<HashMap<_, _>>().into()
        }
    }
}

/// `None` if it is no expression, or cannot be worked out from these variables.
pub fn evaluate<'v>(text: &str, variables: impl IntoIterator<Item = (&'v str, &'v Value)>) -> Option<cel::Value> {
    let text = Some(text).filter(|text| text.len() <= LONGEST_EXPRESSION)?;
    let expression = LANGUAGE.parser().max_recursion_depth(DEEPEST_EXPRESSION).parse(text).ok()?;
    let mut context = Context::with_env(Arc::clone(&LANGUAGE));
    for (name, value) in variables {
        context.add_variable_from_value(name, to_cel(value));
    }
    context.resolve(&expression).ok()
}
