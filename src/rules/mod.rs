//! Checks resources and planned changes by the `Rule` documents.

mod facts;
mod lookup;

use std::cell::LazyCell;
use std::collections::HashSet;
use std::sync::Arc;

use cel::{Context, ExecutionError, IdedExpr};
use serde_json::Value;

use self::lookup::{Lookups, free_names};
use crate::address::Address;
use crate::expression::{LANGUAGE, to_cel};
use crate::resource::{Change, Desired};
use crate::secret::redact;
use crate::spec::{CHANGE, Resource, Rule, Severity, Specs};
use crate::state::Record;
use crate::yaml::{Diagnostic, Offline, Span};

/// One resource or change that does not pass one rule.
pub struct Violation {
    pub rule: String,
    pub address: Address,
    pub severity: Severity,
    pub message: String,
    /// In the resource's document or, if it has none any more, in the rule's.
    pub span: Span,
    /// The reason, if the resource waives the rule. It is then only a note.
    pub waived: Option<String>,
    rule_span: Span,
}

impl Violation {
    pub fn to_note(&self) -> Option<String> {
        Some(format!("the rule `{}` is waived: {}", self.rule, redact(self.waived.as_ref()?)))
    }

    pub fn to_problem(&self) -> Diagnostic {
        let problem = Diagnostic::at(&self.span, format!("{}: {}", self.address, self.message));
        problem.help(format!("this is the rule `{}`, at {}", self.rule, self.rule_span))
    }
}

/// One step of a plan, as a rule sees it.
pub struct PlannedChange<'a> {
    pub address: &'a Address,
    pub document: Option<&'a Resource>,
    pub desired: Option<&'a Desired>,
    pub record: Option<&'a Record>,
    pub action: &'static str,
    pub risky: bool,
    pub changes: &'a [Change],
}

pub struct Rules<'a> {
    specs: &'a Specs,
    /// For each rule, its `when` and its `check` as they are evaluated.
    expressions: Vec<(Option<IdedExpr>, IdedExpr)>,
    /// The variables that any of them reads. No other is worked out.
    variables: HashSet<String>,
    /// What is the same for every resource.
    shared: Context<'static, 'static>,
}

impl<'a> Rules<'a> {
    pub fn new(specs: &'a Specs, environment: Option<&'a str>) -> Self {
        let mut shared = Context::with_env(Arc::clone(&LANGUAGE));
        shared.add_variable_from_value("env", environment.unwrap_or_default());
        let mut expressions: Vec<_> = specs.rules.iter().map(|rule| (rule.when.clone(), rule.check.clone())).collect();
        let mut all: Vec<_> = expressions.iter_mut().flat_map(|(when, check)| when.iter_mut().chain([check])).collect();
        let variables = all.iter_mut().flat_map(|expression| free_names(expression)).collect();
        if specs.rules.iter().any(|rule| rule.sees_all) {
            let facts = |it: &Resource| to_cel(&facts::of_neighbour(it, it.desire(&Offline).ok().as_deref()));
            let declared = specs.resources.iter().filter(|resource| !resource.implied);
            let mut lookups = Lookups::new(&mut shared, declared.map(facts).collect());
            all.into_iter().for_each(|expression| lookups.speed_up(expression));
        }
        Self { specs, expressions, variables, shared }
    }

    /// The rules that need no plan, over every resource.
    pub fn specs(&self) -> Vec<Violation> {
        let resources = self.specs.resources.iter();
        sorted(resources.flat_map(|resource| self.declared(resource)).collect())
    }

    /// The rules about changes.
    pub fn planned(&self, change: &PlannedChange) -> Vec<Violation> {
        let remote = match change.document {
            Some(document) => document.remote_address(),
            None => change.record.map(|record| change.address.named(&record.name)),
        };
        self.check(change.address, remote, change.document, true, |name| match change.document {
            _ if name == CHANGE => Some(facts::of_change(change)),
            Some(document) => facts::of_resource(document, change.desired, name),
            None => facts::of_record(change.address, change.record, name),
        })
    }

    /// The rules that need no plan.
    pub fn declared(&self, resource: &Resource) -> Vec<Violation> {
        if resource.external {
            return Vec::new();
        }
        // Offline in a plan too, so that `validate` and `plan` always agree.
        let desired = LazyCell::new(|| resource.desire(&Offline).ok());
        let fact = |name: &str| facts::of_resource(resource, desired.as_deref(), name);
        self.check(&resource.address, resource.remote_address(), Some(resource), false, fact)
    }

    fn check(
        &self,
        address: &Address,
        remote: Option<Address>,
        resource: Option<&Resource>,
        about_changes: bool,
        fact: impl Fn(&str) -> Option<Value>,
    ) -> Vec<Violation> {
        let fitting = |rule: &Rule| {
            rule.about_changes == about_changes && remote.iter().chain([address]).any(|it| rule.covers(it))
        };
        let rules: Vec<_> = self.specs.rules.iter().zip(&self.expressions).filter(|(rule, _)| fitting(rule)).collect();
        if rules.is_empty() {
            return Vec::new();
        }
        let mut context = self.shared.new_inner_scope();
        for (name, value) in self.variables.iter().filter_map(|name| Some((name, fact(name)?))) {
            context.add_variable_from_value(name, to_cel(&value));
        }
        let violation = |(rule, (when, check)): (&Rule, &(Option<IdedExpr>, IdedExpr))| {
            let message = match passes(when.as_ref(), check, &context) {
                Ok(true) => return None,
                Ok(false) => rule.message.clone(),
                // A rule that cannot be worked out has not been passed.
                Err(reason) => format!("the rule cannot be evaluated: {}", redact(&reason)),
            };
            Some(Violation {
                rule: rule.name.clone(),
                address: address.clone(),
                severity: rule.severity,
                message,
                span: resource.map_or(&rule.span, |resource| place(rule, resource)).clone(),
                waived: resource.and_then(|it| it.waive.get(&rule.name)).filter(|_| rule.waivable).cloned(),
                rule_span: rule.span.clone(),
            })
        };
        rules.into_iter().filter_map(violation).collect()
    }
}

pub fn sorted(mut violations: Vec<Violation>) -> Vec<Violation> {
    violations.sort_by(|a, b| (a.severity, &a.address, &a.rule).cmp(&(b.severity, &b.address, &b.rule)));
    violations
}

fn place<'r>(rule: &Rule, resource: &'r Resource) -> &'r Span {
    match rule.field.as_deref().map(|field| resource.spec.locate(field)) {
        Some((node, true)) => &node.span,
        _ => &resource.span,
    }
}

fn passes(when: Option<&IdedExpr>, check: &IdedExpr, context: &Context) -> Result<bool, String> {
    let holds = |expression: &IdedExpr| match context.resolve(expression) {
        Ok(cel::Value::Bool(holds)) => Ok(holds),
        Ok(other) => Err(format!("it gives a value of type {}, not true or false", other.type_of())),
        Err(ExecutionError::NoSuchKey(key)) => {
            Err(format!("there is no key `{key}`; test for it first, with has() or `in`"))
        }
        Err(error) => Err(error.to_string()),
    };
    Ok(!when.map_or(Ok(true), holds)? || holds(check)?)
}
