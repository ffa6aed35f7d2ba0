//! Holds resources and planned changes against the `Rule` documents.

mod facts;

use std::sync::Arc;

use cel::{Context, ExecutionError, IdedExpr};
use serde_json::Value;

use crate::engine::{Action, Plan};
use crate::resource::Address;
use crate::secret::redact;
use crate::spec::{CHANGE, LANGUAGE, Resource, Rule, Severity, Specs};
use crate::yaml::{Diagnostic, Offline, Span};

/// One resource or change that does not pass one rule.
pub struct Violation {
    pub rule: String,
    pub address: Address,
    pub severity: Severity,
    pub message: String,
    /// In the resource's document or, if it has none any more, in the rule's.
    pub span: Span,
    rule_span: Span,
}

impl Violation {
    pub fn to_problem(&self) -> Diagnostic {
        let problem = Diagnostic::at(&self.span, format!("{}: {}", self.address, self.message));
        problem.help(format!("this is the rule `{}`, at {}", self.rule, self.rule_span))
    }
}

pub struct Rules<'a> {
    specs: &'a Specs,
    environment: &'a str,
}

impl<'a> Rules<'a> {
    pub fn new(specs: &'a Specs, environment: Option<&'a str>) -> Self {
        Self { specs, environment: environment.unwrap_or_default() }
    }

    /// The rules that need no plan, over every resource.
    pub fn specs(&self) -> Vec<Violation> {
        let resources = self.specs.resources.iter();
        sorted(resources.flat_map(|resource| self.declared(resource)).collect())
    }

    /// Every rule, over what the plan selects. A step with an error is blocked.
    pub fn plan(&self, plan: &mut Plan, destroying: bool) -> Vec<Violation> {
        let mut violations = Vec::new();
        for step in plan.steps.iter_mut().filter(|step| step.action != Action::Excluded) {
            let subject = &step.subject;
            let mut found = subject.resource.filter(|_| !destroying).map_or_else(Vec::new, |it| self.declared(it));
            if step.action.is_work() && step.action != Action::Wait {
                found.extend(self.judge(&subject.address, subject.resource, true, || {
                    let mut facts = facts::of_subject(subject);
                    facts[CHANGE] = facts::of_change(step);
                    facts
                }));
            }
            let errors = found.iter().filter(|violation| violation.severity == Severity::Error);
            let reasons: Vec<_> = errors.map(|error| format!("rule `{}`: {}", error.rule, error.message)).collect();
            if !reasons.is_empty() {
                let earlier = match step.action {
                    Action::Blocked => step.reason.take(),
                    Action::Delete => Some("it would be deleted".to_owned()),
                    Action::Replace => Some("it would be replaced".to_owned()),
                    _ => None,
                };
                step.reason = Some(earlier.into_iter().chain(reasons).collect::<Vec<_>>().join("; "));
                step.action = Action::Blocked;
            }
            violations.extend(found);
        }
        sorted(violations)
    }

    fn declared(&self, resource: &Resource) -> Vec<Violation> {
        if resource.external {
            return Vec::new();
        }
        // Offline in a plan too, so that `validate` and `plan` always agree.
        let facts = || facts::of_resource(resource, resource.desire(&Offline).ok().as_deref());
        self.judge(&resource.address, Some(resource), false, facts)
    }

    fn judge(
        &self,
        address: &Address,
        resource: Option<&Resource>,
        about_changes: bool,
        facts: impl FnOnce() -> Value,
    ) -> Vec<Violation> {
        let fitting = |rule: &&Rule| rule.about_changes == about_changes && rule.covers(address);
        let rules: Vec<_> = self.specs.rules.iter().filter(fitting).collect();
        if rules.is_empty() {
            return Vec::new();
        }
        let mut context = Context::with_env(Arc::clone(&LANGUAGE));
        context.add_variable_from_value("env", self.environment);
        for (name, value) in facts().as_object().into_iter().flatten() {
            context.add_variable_from_value(name, facts::to_cel(value));
        }
        let violation = |rule: &Rule| {
            let message = match passes(rule, &context) {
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
                rule_span: rule.span.clone(),
            })
        };
        rules.into_iter().filter_map(violation).collect()
    }
}

fn sorted(mut violations: Vec<Violation>) -> Vec<Violation> {
    violations.sort_by(|a, b| (a.severity, &a.address, &a.rule).cmp(&(b.severity, &b.address, &b.rule)));
    violations
}

fn place<'r>(rule: &Rule, resource: &'r Resource) -> &'r Span {
    match rule.field.as_deref().map(|field| resource.spec.locate(field)) {
        Some((node, true)) => &node.span,
        _ => &resource.span,
    }
}

fn passes(rule: &Rule, context: &Context) -> Result<bool, String> {
    let holds = |expression: &IdedExpr| match context.resolve(expression) {
        Ok(cel::Value::Bool(holds)) => Ok(holds),
        Ok(other) => Err(format!("it gives a value of type {}, not true or false", other.type_of())),
        Err(ExecutionError::NoSuchKey(key)) => {
            Err(format!("there is no key `{key}`; test for it first, with has() or `in`"))
        }
        Err(error) => Err(error.to_string()),
    };
    Ok(!rule.when.as_ref().map_or(Ok(true), holds)? || holds(&rule.check)?)
}
