//! The Common Expression Language, in which rules and Confluent's identity filters are written.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use cel::{Context, Env};
use serde_json::Value;

pub const LONGEST_EXPRESSION: usize = 4096;
pub const DEEPEST_EXPRESSION: u16 = 32;

/// The standard definitions, and the string functions.
pub static LANGUAGE: LazyLock<Arc<Env>> = LazyLock::new(|| {
    let mut language = Env::stdlib();
    language.add_extension(cel::extensions::strings).expect("the string functions are added only once");
    Arc::new(language)
});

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
