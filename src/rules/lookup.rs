//! Keeps a rule over `resources` from reading the whole list for each resource.
//!
//! What is the same for every resource is worked out once. A loop that wants only the items with a certain name, or
//! with one that starts a certain way, is given just those.

use std::collections::HashSet;
use std::sync::Arc;

use cel::common::ast::{CallExpr, ComprehensionExpr, EntryExpr, Expr, ListExpr, operators};
use cel::objects::Key;
use cel::{Context, ExecutionError, IdedExpr, Value};

use crate::spec::RESOURCES;

/// Rewrites expressions, and puts what they then need into the context.
pub struct Lookups<'c> {
    context: &'c mut Context<'static, 'static>,
    resources: Arc<Vec<Value>>,
    has_resources: bool,
    count: usize,
}

impl<'c> Lookups<'c> {
    pub fn new(context: &'c mut Context<'static, 'static>, resources: Vec<Value>) -> Self {
        Self { context, resources: Arc::new(resources), has_resources: false, count: 0 }
    }

    pub fn speed_up(&mut self, expression: &mut IdedExpr) {
        // A loop may give its own variable that name.
        if !binds(expression, RESOURCES) {
            self.rewrite(expression);
        }
        self.provide_for(expression);
    }

    fn rewrite(&mut self, expression: &mut IdedExpr) {
        let is_constant = is_over_resources_alone(expression);
        if let Expr::Comprehension(each) = &mut expression.expr {
            self.narrow(each);
        }
        children(expression).into_iter().for_each(|child| self.rewrite(child));
        let is_a_loop = matches!(expression.expr, Expr::Comprehension(_));
        if let Some(value) = (is_constant && is_a_loop).then(|| self.evaluate(expression)).flatten() {
            let name = self.fresh_name();
            self.context.add_variable_from_value(&name, value);
            expression.expr = Expr::Ident(name);
        }
    }

    fn narrow(&mut self, each: &mut ComprehensionExpr) -> Option<()> {
        let (test, wanted) = test_of(each).filter(|_| each.iter_var2.is_none())?;
        let (mut searches, mut guards) = (Vec::new(), Vec::new());
        conditions(test, wanted, &each.iter_var, &mut searches, &mut guards);
        if searches.is_empty() || !is_over_resources_alone(&mut each.iter_range) {
            return None;
        }
        let Value::List(items) = self.evaluate(&mut each.iter_range)? else { return None };
        let indexed = searches.into_iter().map(|search| (Index::new(&items, &search), search.key));
        let (index, key) = indexed.max_by_key(|(index, _)| index.distinct_keys())?;
        let name = self.fresh_name();
        self.context.add_function(&name, move |key: Value| Ok::<_, ExecutionError>(index.find(&key))).ok()?;
        each.iter_range = guards.into_iter().fold(call(&name, vec![key]), |range, (guard, wanted)| {
            let nothing = IdedExpr { id: 0, expr: Expr::List(ListExpr::default()) };
            let [then, otherwise] = if wanted { [range, nothing] } else { [nothing, range] };
            call(operators::CONDITIONAL, vec![guard, then, otherwise])
        });
        Some(())
    }

    /// An error is left for the rule to meet and report.
    fn evaluate(&mut self, expression: &mut IdedExpr) -> Option<Value> {
        if matches!(&expression.expr, Expr::Ident(name) if name == RESOURCES) {
            return Some(Value::List(Arc::clone(&self.resources)));
        }
        self.provide_for(expression);
        self.context.resolve(expression).ok()
    }

    /// The context copies the whole list, so it gets it only if that is needed.
    fn provide_for(&mut self, expression: &mut IdedExpr) {
        if !self.has_resources && free_names(expression).contains(RESOURCES) {
            self.context.add_variable_from_value(RESOURCES, Value::List(Arc::clone(&self.resources)));
            self.has_resources = true;
        }
    }

    /// No expression can spell it.
    fn fresh_name(&mut self) -> String {
        self.count += 1;
        format!("@lookup{}", self.count)
    }
}

/// Asks for the items whose text at `path` is `key`, or starts with it.
struct Search {
    path: Vec<String>,
    key: IdedExpr,
    by_prefix: bool,
}

struct Index {
    items: Arc<Vec<Value>>,
    sorted: Vec<(Arc<String>, usize)>,
    /// The items without a text there. The rule itself has to judge them.
    lacking: Vec<usize>,
    by_prefix: bool,
}

impl Index {
    fn new(items: &Arc<Vec<Value>>, Search { path, by_prefix, .. }: &Search) -> Self {
        let keys: Vec<Key> = path.iter().map(|field| field.as_str().into()).collect();
        let (mut sorted, mut lacking) = (Vec::new(), Vec::new());
        for (at, item) in items.iter().enumerate() {
            let found = keys.iter().try_fold(item, |value, key| match value {
                Value::Map(fields) => fields.map.get(key),
                _ => None,
            });
            match found {
                Some(Value::String(text)) => sorted.push((Arc::clone(text), at)),
                _ => lacking.push(at),
            }
        }
        sorted.sort();
        Self { items: Arc::clone(items), sorted, lacking, by_prefix: *by_prefix }
    }

    fn distinct_keys(&self) -> usize {
        self.sorted.chunk_by(|one, other| one.0 == other.0).count()
    }

    fn find(&self, key: &Value) -> Value {
        let mut found = self.lacking.clone();
        match key {
            Value::String(key) => {
                let rest = self.sorted[self.sorted.partition_point(|(text, _)| text < key)..].iter();
                let fits = |text: &String| if self.by_prefix { text.starts_with(&**key) } else { text == &**key };
                found.extend(rest.take_while(|(text, _)| fits(text)).map(|(_, at)| at));
            }
            _ if self.by_prefix => return Value::List(Arc::clone(&self.items)),
            _ => {}
        }
        found.sort();
        found.into_iter().map(|at| self.items[at].clone()).collect::<Vec<_>>().into()
    }
}

/// The test of a loop, and the result without which an item makes no difference.
fn test_of(each: &ComprehensionExpr) -> Option<(&IdedExpr, bool)> {
    let Expr::Call(step) = &each.loop_step.expr else { return None };
    let is_result = |it: &IdedExpr| matches!(&it.expr, Expr::Ident(name) if *name == each.accu_var);
    match (step.func_name.as_str(), &step.args[..]) {
        (operators::LOGICAL_OR, [result, test]) if is_result(result) => Some((test, true)),
        (operators::LOGICAL_AND, [result, test]) if is_result(result) => Some((test, false)),
        (operators::CONDITIONAL, [test, _, result]) if is_result(result) => Some((test, true)),
        _ => None,
    }
}

/// What must hold for `test` to give `wanted`. A guard is a part that does not look at the item.
fn conditions(
    test: &IdedExpr,
    wanted: bool,
    item: &str,
    searches: &mut Vec<Search>,
    guards: &mut Vec<(IdedExpr, bool)>,
) {
    let ignores_item = |it: &IdedExpr| !it.references().has_variable(item);
    let search = |field: &IdedExpr, key: &IdedExpr, by_prefix| {
        Some(Search { path: path_in(field, item).filter(|_| ignores_item(key))?, key: key.clone(), by_prefix })
    };
    if ignores_item(test) {
        return guards.push((test.clone(), wanted));
    }
    let Expr::Call(CallExpr { func_name, target, args }) = &test.expr else { return };
    match (func_name.as_str(), wanted, target, &args[..]) {
        (operators::LOGICAL_AND, true, ..) | (operators::LOGICAL_OR, false, ..) => {
            args.iter().for_each(|part| conditions(part, wanted, item, searches, guards))
        }
        (operators::LOGICAL_NOT, _, _, [inner]) => conditions(inner, !wanted, item, searches, guards),
        (operators::EQUALS, true, _, [one, other]) | (operators::NOT_EQUALS, false, _, [one, other]) => {
            searches.extend(search(one, other, false).or_else(|| search(other, one, false)))
        }
        ("startsWith", true, Some(field), [prefix]) => searches.extend(search(field, prefix, true)),
        _ => {}
    }
}

/// The fields of `item.a.b`.
fn path_in(expression: &IdedExpr, item: &str) -> Option<Vec<String>> {
    match &expression.expr {
        Expr::Ident(name) => (name == item).then(Vec::new),
        Expr::Select(select) if !select.test => {
            Some([path_in(&select.operand, item)?, vec![select.field.clone()]].concat())
        }
        _ => None,
    }
}

fn call(name: &str, args: Vec<IdedExpr>) -> IdedExpr {
    IdedExpr { id: 0, expr: Expr::Call(CallExpr { func_name: name.to_owned(), target: None, args }) }
}

fn is_over_resources_alone(expression: &mut IdedExpr) -> bool {
    let names = free_names(expression);
    names.len() == 1 && names.contains(RESOURCES)
}

fn binds(expression: &mut IdedExpr, name: &str) -> bool {
    matches!(&expression.expr, Expr::Comprehension(each) if each.iter_var == name)
        || children(expression).into_iter().any(|child| binds(child, name))
}

/// The variables that it takes from outside.
pub fn free_names(expression: &mut IdedExpr) -> HashSet<String> {
    match &mut expression.expr {
        Expr::Ident(name) => HashSet::from([name.clone()]),
        Expr::Comprehension(each) => {
            let inner = [&mut each.loop_cond, &mut each.loop_step, &mut each.result].into_iter().flat_map(free_names);
            let inner = inner.filter(|name| *name != each.iter_var && *name != each.accu_var);
            inner.chain([&mut each.iter_range, &mut each.accu_init].into_iter().flat_map(free_names)).collect()
        }
        _ => children(expression).into_iter().flat_map(free_names).collect(),
    }
}

fn children(expression: &mut IdedExpr) -> Vec<&mut IdedExpr> {
    let entries = match &mut expression.expr {
        Expr::Call(call) => return call.target.as_deref_mut().into_iter().chain(&mut call.args).collect(),
        Expr::Comprehension(each) => {
            let ComprehensionExpr { iter_range, accu_init, loop_cond, loop_step, result, .. } = &mut **each;
            return vec![iter_range, accu_init, loop_cond, loop_step, result];
        }
        Expr::List(list) => return list.elements.iter_mut().collect(),
        Expr::Select(select) => return vec![&mut select.operand],
        Expr::Map(map) => &mut map.entries,
        Expr::Struct(fields) => &mut fields.entries,
        Expr::Ident(_) | Expr::Literal(_) | Expr::Unspecified => return Vec::new(),
    };
    let parts = entries.iter_mut().flat_map(|entry| match &mut entry.expr {
        EntryExpr::MapEntry(entry) => vec![&mut entry.key, &mut entry.value],
        EntryExpr::StructField(field) => vec![&mut field.value],
    });
    parts.collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::expression::{LANGUAGE, to_cel};

    /// The result for each of a few names, and whether the list is still read for each.
    fn results(text: &str, sped_up: bool) -> (Vec<Option<Value>>, bool) {
        let resources =
            [("Topic", "b.x", Some("b")), ("Acl", "a", None), ("Topic", "a.y", Some("a")), ("Topic", "a", None)];
        let resources = resources.map(|(kind, name, team)| {
            to_cel(&json!({ "kind": kind, "name": name, "labels": team.map_or(json!({}), |it| json!({ "team": it })) }))
        });
        let mut expression = LANGUAGE.parser().parse(text).unwrap();
        let mut context = Context::with_env(Arc::clone(&LANGUAGE));
        match sped_up {
            true => Lookups::new(&mut context, resources.into()).speed_up(&mut expression),
            false => context.add_variable_from_value(RESOURCES, Vec::from(resources)),
        }
        let result = |it: serde_json::Value| {
            let mut context = context.new_inner_scope();
            context.add_variable_from_value("it", to_cel(&it));
            context.resolve(&expression).ok()
        };
        let names = [json!("a"), json!("a."), json!("b"), json!("b.x"), json!(""), json!("z"), json!(1)];
        let results = names.into_iter().map(|name| json!({ "name": name })).chain([json!({})]).map(result).collect();
        (results, free_names(&mut expression).contains(RESOURCES))
    }

    #[test]
    fn a_lookup_gives_what_the_whole_loop_would() {
        for (text, reads_all) in [
            ("resources.exists(t, t.kind == 'Topic' && t.name == it.name)", false),
            ("resources.exists(t, has(it.name) && it.name == t.name)", false),
            ("resources.exists_one(t, t.name == it.name)", false),
            ("resources.all(t, !has(it.name) || t.name != it.name || t.kind == 'Acl')", false),
            ("resources.all(t, !(t.name == it.name && t.kind == 'Acl'))", false),
            ("resources.filter(t, t.name.startsWith(it.name)).map(t, t.kind + t.name)", false),
            ("resources.map(t, t.name == it.name, t.kind)", false),
            ("resources.exists(t, t.labels.team == it.name)", false),
            ("resources.exists(t, has(t.labels.team) && t.labels.team == it.name)", false),
            ("resources.filter(t, t.kind == 'Topic').exists(t, t.name == it.name)", false),
            ("resources.map(t, t.name).exists(n, n == it.name)", false),
            ("it.name in resources.map(t, t.name)", false),
            ("resources.all(a, resources.exists(b, b.name == a.name && b.kind == 'Topic'))", false),
            ("['a', it.name].all(n, resources.exists(t, t.name == n))", false),
            ("resources.exists(t, t.name == it.name || t.kind == 'Acl')", true),
            ("resources.all(t, t.name == it.name)", true),
            ("resources.exists(t, t.name == t.kind + it.name)", true),
            ("resources.exists(t, t.missing.x > 1)", true),
            ("[[{'name': 'z'}]].exists(resources, resources.exists(t, t.name == it.name))", false),
        ] {
            assert_eq!(results(text, true), (results(text, false).0, reads_all), "{text}");
        }
    }
}
