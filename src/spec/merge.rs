//! Laying one YAML tree under or over another. Maps merge key by key, and anything else is taken whole.

use crate::yaml::{Node, Value};

/// Fills in what `own` leaves out.
pub fn lay_under(own: &mut Node, under: Node) {
    match (&mut own.value, under.value) {
        (Value::Map(own), Value::Map(inherited)) => {
            for entry in inherited {
                match own.iter_mut().find(|mine| mine.key == entry.key) {
                    Some(mine) => lay_under(&mut mine.node, entry.node),
                    None => own.push(entry),
                }
            }
        }
        (own @ Value::Null, inherited @ Value::Map(_)) | (own, inherited @ Value::Broken) => *own = inherited,
        _ => {}
    }
}

/// Overrides `own`. What is overridden takes the other's place in the files, so that errors point there.
pub fn lay_over(own: &mut Node, over: Node) {
    match (&mut own.value, over.value) {
        (Value::Map(own), Value::Map(given)) => {
            for entry in given {
                match own.iter_mut().find(|mine| mine.key == entry.key) {
                    Some(mine) => lay_over(&mut mine.node, entry.node),
                    None => own.push(entry),
                }
            }
        }
        (own @ Value::Null, given @ Value::Map(_)) => *own = given,
        (_, value) => *own = Node { span: over.span, value },
    }
}

/// The first path at which two trees have different values, with both.
pub fn disagreement<'n>(one: &'n Node, other: &'n Node) -> Option<(Vec<&'n str>, &'n Node, &'n Node)> {
    if !matches!((&one.value, &other.value), (Value::Map(_), Value::Map(_))) {
        return (one.to_json() != other.to_json()).then(|| (Vec::new(), one, other));
    }
    one.entries().iter().find_map(|entry| {
        let (mut path, one, other) = disagreement(&entry.node, other.get(&entry.key)?)?;
        path.insert(0, &entry.key);
        Some((path, one, other))
    })
}
