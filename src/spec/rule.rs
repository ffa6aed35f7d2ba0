//! `Rule` documents: a team's own checks, in the Common Expression Language.

use cel::IdedExpr;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::document::Document;
use super::noting;
use crate::address::{Address, Pattern};
use crate::expression::{DEEPEST_EXPRESSION, LANGUAGE, LONGEST_EXPRESSION};
use crate::resource::Registry;
use crate::yaml::{Diagnostic, Node, Span, decode};

/// The variable that makes a rule one about planned changes.
pub const CHANGE: &str = "change";

/// The variable that lists every declared resource.
pub const RESOURCES: &str = "resources";

#[derive(Deserialize, JsonSchema)]
pub(super) struct Spec {
    /// The kinds that the rule checks, or globs over addresses such as `KafkaTopic/payments.*@prod`. A glob also
    /// matches the object's name on the server. The default is every resource. You get a warning if a glob, or the
    /// whole list, matches no resource.
    applies_to: Option<Vec<String>>,
    /// A CEL expression. If you give it, the rule applies only where it is true.
    when: Option<String>,
    /// A CEL expression that must be true. Put it in quotes if it starts with `!` or contains `: `, which YAML would
    /// otherwise interpret.
    check: String,
    /// The text that is shown to whoever breaks the rule.
    message: String,
    /// How serious a violation is. The default is `error`.
    #[serde(default)]
    severity: Severity,
    /// The key of the spec that a violation points at, such as `config.retention.ms`. By default it points at the
    /// resource's name.
    field: Option<String>,
    /// With `false`, no resource can waive the rule.
    waivable: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    #[default]
    Error,
    Warning,
}

impl Severity {
    pub fn word(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

pub struct Rule {
    pub name: String,
    /// Where its `check` is written.
    pub span: Span,
    pub when: Option<IdedExpr>,
    pub check: IdedExpr,
    pub message: String,
    pub severity: Severity,
    pub field: Option<String>,
    pub waivable: bool,
    /// It looks at the other resources.
    pub sees_all: bool,
    /// It needs a plan, and so cannot run offline.
    pub about_changes: bool,
    /// Each pattern, and where it is written.
    pub(super) applies_to: Option<Vec<(Pattern, Span)>>,
}

impl Rule {
    pub fn covers(&self, address: &Address) -> bool {
        self.applies_to.as_ref().is_none_or(|patterns| patterns.iter().any(|(pattern, _)| pattern.matches(address)))
    }
}

pub(super) fn collect<'a>(
    documents: impl Iterator<Item = &'a Document>,
    registry: &Registry,
    problems: &mut Vec<Diagnostic>,
) -> Vec<Rule> {
    documents.filter_map(|document| read(document, registry, problems)).collect()
}

fn read(document: &Document, registry: &Registry, problems: &mut Vec<Diagnostic>) -> Option<Rule> {
    let spec: Spec = noting(decode(&document.spec), problems)?;
    let at = |path: &str| document.spec.locate(path).0;
    if spec.applies_to.as_ref().is_some_and(Vec::is_empty) {
        problems.push(Diagnostic::at(&at("applies_to").span, "this rule applies to nothing").help("name a kind"));
    }
    let applies_to = spec.applies_to.map(|texts| {
        let nodes = texts.iter().enumerate().map(|(n, text)| (text, at(&format!("applies_to.{n}"))));
        let located = |(text, node): (&String, &Node)| {
            Some((noting(pattern(text, node, registry), problems)?, node.span.clone()))
        };
        nodes.filter_map(located).collect()
    });
    let when = spec.when.and_then(|text| noting(compile(&text, at("when")), problems));
    let check = noting(compile(&spec.check, at("check")), problems)?;
    let uses = |name: &str| when.iter().chain([&check]).any(|expression| expression.references().has_variable(name));
    let (about_changes, sees_all) = (uses(CHANGE), uses(RESOURCES));
    Some(Rule {
        name: document.name.clone(),
        span: at("check").span.clone(),
        about_changes,
        sees_all,
        waivable: spec.waivable.unwrap_or(true),
        when,
        check,
        message: spec.message.trim().to_owned(),
        severity: spec.severity,
        field: spec.field,
        applies_to,
    })
}

/// A mistyped kind must not switch a rule off.
pub(super) fn pattern(text: &str, node: &Node, registry: &Registry) -> Result<Pattern, Vec<Diagnostic>> {
    let (kind, name) = text.split_once('/').unwrap_or((text, "*"));
    let glob = wildmatch::WildMatch::new(kind);
    if !registry.kind_names().any(|known| glob.matches(known)) {
        let problem = Diagnostic::at(&node.span, format!("unknown kind `{kind}`"));
        return Err(vec![problem.suggesting(kind, registry.kind_names())]);
    }
    format!("{kind}/{name}").parse().map_err(|reason: String| vec![Diagnostic::at(&node.span, reason)])
}

fn compile(text: &str, node: &Node) -> Result<IdedExpr, Vec<Diagnostic>> {
    if text.len() > LONGEST_EXPRESSION {
        let problem = Diagnostic::at(&node.span, format!("this expression is longer than {LONGEST_EXPRESSION} bytes"));
        return Err(vec![problem.help("split it into several rules")]);
    }
    LANGUAGE.parser().max_recursion_depth(DEEPEST_EXPRESSION).parse(text).map_err(|failure| {
        let reason = failure.errors.first().map_or("", |error| error.msg.as_str());
        // The list of tokens that could have come next helps nobody.
        let reason = reason.split(" expecting {").next().unwrap_or(reason);
        vec![Diagnostic::at(&node.span, format!("this is not a CEL expression: {reason}"))]
    })
}
