use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::document::{Document, declared_twice};
use super::labels::{self, Files};
use super::overlay::Overlay;
use super::wait::{Policies, Wait};
use super::{ConnectionSpec, locate_errors, noting};
use crate::address::Address;
use crate::resource::{AnyKind, Desired, Identity, Registry};
use crate::selector::Labels;
use crate::yaml::{Diagnostic, Lookup, Node, Offline, OtherPlaceholder, Span, Value, decode, decode_with};

/// One declared resource.
pub struct Resource {
    pub address: Address,
    pub kind: &'static dyn AnyKind,
    /// Where its `name` is written.
    pub span: Span,
    /// Its `spec`, without `spec.name`.
    pub spec: Node,
    pub remote_name: Node,
    /// The resources whose outputs its spec or its connection uses.
    pub references: Vec<Address>,
    /// Those, and the ones in `depends_on`.
    pub depends_on: Vec<Address>,
    pub wait: Wait,
    pub protect: Option<bool>,
    pub previously: Vec<Address>,
    /// It is managed elsewhere: read for its outputs, and never recorded or changed.
    pub external: bool,
    /// No document declares it: it is external because a field names it.
    pub implied: bool,
    pub labels: Labels,
    /// Its file, from the project's folder and with `/`.
    pub file: Arc<str>,
    /// By a rule's name, why it need not pass.
    pub waive: BTreeMap<String, String>,
    pub allow_restart: bool,
    /// Raising it rotates the resource.
    pub generation: u32,
    /// What is set on the object and not declared is reset.
    pub exclusive: bool,
    pub overlays: Vec<Arc<Overlay>>,
    /// The envelope's optional keys as written.
    pub(super) envelope: Node,
    /// Its desired state, if that needs no secret and no output.
    fixed: Option<Arc<Desired>>,
}

impl Resource {
    /// One that only the field at `name` speaks of.
    pub(super) fn external(address: Address, kind: &'static dyn AnyKind, name: &Node) -> Self {
        let empty = || Node::new(&name.span, Value::Map(Vec::new()));
        Self {
            address,
            kind,
            span: name.span.clone(),
            spec: empty(),
            remote_name: name.clone(),
            references: Vec::new(),
            depends_on: Vec::new(),
            wait: Wait::ByDefault,
            protect: None,
            previously: Vec::new(),
            external: true,
            implied: true,
            labels: Labels::new(),
            file: Arc::default(),
            waive: BTreeMap::new(),
            allow_restart: false,
            generation: 0,
            exclusive: false,
            overlays: Vec::new(),
            envelope: empty(),
            fixed: None,
        }
    }

    pub fn desire(&self, lookup: &dyn Lookup) -> Result<Arc<Desired>, Vec<Diagnostic>> {
        if let Some(desired) = &self.fixed {
            return Ok(Arc::clone(desired));
        }
        let spec = self.with_stand_ins();
        let under = |lookup| {
            let name: String = decode_with(&self.remote_name, lookup, &[])?;
            if self.external {
                self.kind.desire_external(&name, &spec, lookup)
            } else {
                self.kind.desire(&name, &spec, lookup)
            }
        };
        let (mut desired, other) = (under(lookup)?, OtherPlaceholder(lookup));
        if [&self.spec, &self.remote_name].iter().any(|node| node.any(&mut |node| lookup.lacks_output_for(node))) {
            desired = desired.unknown_where_unlike(&under(&other)?);
        }
        desired.exclusive = self.exclusive && !self.external;
        let problems = locate_errors(self.kind.check(&desired), &self.spec, &self.remote_name, lookup);
        if problems.is_empty() { Ok(Arc::new(desired)) } else { Err(problems) }
    }

    /// What is managed elsewhere need not be described.
    fn with_stand_ins(&self) -> Cow<'_, Node> {
        let mut spec = Cow::Borrowed(&self.spec);
        for (keys, value) in self.kind.info().stand_ins.iter().filter(|_| self.external) {
            spec.to_mut().fill_in(keys, value);
        }
        spec
    }

    /// Its address, and those in `previously`.
    pub fn addresses(&self) -> impl Iterator<Item = &Address> {
        [&self.address].into_iter().chain(&self.previously)
    }

    /// Its address under its remote name, if that is another.
    pub fn remote_address(&self) -> Option<Address> {
        self.remote_name.as_str().filter(|name| *name != self.address.name).map(|name| self.address.named(name))
    }

    /// Two documents that cannot both stay. `how` ends the sentence "A and B …".
    pub fn clash_with(&self, other: &Self, how: &str) -> Diagnostic {
        Diagnostic::at(&self.span, format!("{} and {} {how}", self.address, other.address))
            .help(format!("the other is at {}; remove one, or give it another name", other.span))
    }
}

/// Resources whose references are not resolved and whose specs are not checked yet.
pub fn draft_all(
    documents: Vec<Document>,
    connections: &BTreeMap<String, ConnectionSpec>,
    all_connections_read: bool,
    policies: &Policies,
    registry: &Registry,
    problems: &mut Vec<Diagnostic>,
) -> Vec<Resource> {
    let (mut unconnected, mut files) = (HashSet::new(), Files::default());
    let mut drafts = Vec::with_capacity(documents.len());
    for Document { kind, name, name_node, mut spec, rest, overlays } in documents {
        let Some(kind) = registry.kind(&kind) else { continue };
        let connection =
            choose_connection(kind, &name_node, rest.get("connection"), connections).unwrap_or_else(|found| {
                // A connection with a mistake of its own would otherwise be missed by every resource.
                let news = |problem: &Diagnostic| all_connections_read && unconnected.insert(problem.message.clone());
                problems.extend(found.into_iter().filter(news));
                problems
                    .is_empty()
                    .then(|| problems.push(Diagnostic::at(&name_node.span, "this resource has no connection")));
                String::new()
            });
        let address = Address { kind: kind.info().name.to_owned(), name, connection };
        drafts.push(Resource {
            kind,
            span: name_node.span.clone(),
            file: files.of(&name_node.span),
            remote_name: spec.take("name").unwrap_or(name_node),
            spec,
            references: Vec::new(),
            depends_on: Vec::new(),
            wait: rest.get("wait").and_then(|node| noting(policies.resolve(node), problems)).unwrap_or(Wait::ByDefault),
            protect: rest.get("protect").and_then(|node| noting(decode(node), problems)),
            external: rest.get("external").and_then(|node| noting(decode(node), problems)).unwrap_or(false),
            previously: listed(rest.get("previously"), problems)
                .into_iter()
                .map(|(text, _)| earlier(&text, &address))
                .collect(),
            address,
            implied: false,
            labels: labels::read(rest.get("labels"), problems),
            waive: waivers(rest.get("waive"), problems),
            allow_restart: rest.get("allow_restart").and_then(|node| noting(decode(node), problems)).unwrap_or(false),
            generation: rest.get("generation").and_then(|node| noting(generation(node, kind), problems)).unwrap_or(0),
            exclusive: rest.get("exclusive").and_then(|node| noting(exclusive(node, kind), problems)).unwrap_or(false),
            overlays,
            envelope: rest,
            fixed: None,
        });
    }
    without_repeats(drafts, problems)
}

fn waivers(node: Option<&Node>, problems: &mut Vec<Diagnostic>) -> BTreeMap<String, String> {
    let waivers: BTreeMap<String, String> = node.and_then(|node| noting(decode(node), problems)).unwrap_or_default();
    let entries = node.map(Node::entries).unwrap_or_default().iter();
    let unexplained = entries.filter(|entry| waivers.get(&entry.key).is_some_and(|reason| reason.trim().is_empty()));
    problems.extend(unexplained.map(|entry| Diagnostic::at(&entry.key_span, "a waiver needs its reason")));
    waivers
}

fn generation(node: &Node, kind: &dyn AnyKind) -> Result<u32, Vec<Diagnostic>> {
    if !kind.info().rotates && kind.info().generated_secret.is_none() {
        let message = format!("{} is not rotated, so it has no `generation`", kind.info().with_article());
        return Err(vec![Diagnostic::at(&node.span, message).help("remove it")]);
    }
    decode(node)
}

fn exclusive(node: &Node, kind: &dyn AnyKind) -> Result<bool, Vec<Diagnostic>> {
    let exclusive = decode(node)?;
    if exclusive && !kind.info().can_be_exclusive() {
        let name = kind.info().with_article();
        let message = format!("{name} has no settings besides its fields, so `exclusive` means nothing for it");
        return Err(vec![Diagnostic::at(&node.span, message).help("remove it, or give it only to the other kinds")]);
    }
    Ok(exclusive)
}

/// Keeps the first resource at each address.
fn without_repeats(mut drafts: Vec<Resource>, problems: &mut Vec<Diagnostic>) -> Vec<Resource> {
    let mut seen = HashMap::with_capacity(drafts.len());
    let mut is_first = Vec::with_capacity(drafts.len());
    for Resource { address, span, .. } in &drafts {
        let earlier = seen.insert(address, span);
        problems.extend(earlier.map(|earlier| declared_twice(&address.short(), span, earlier)));
        is_first.push(earlier.is_none());
    }
    let mut is_first = is_first.into_iter();
    drafts.retain(|_| is_first.next() == Some(true));
    drafts
}

pub(super) fn choose_connection(
    kind: &dyn AnyKind,
    name_node: &Node,
    given: Option<&Node>,
    connections: &BTreeMap<String, ConnectionSpec>,
) -> Result<String, Vec<Diagnostic>> {
    let (kind_name, types) = (kind.info().name, kind.info().connections);
    let serving = connections.values().filter(|connection| types.contains(&connection.connection_type.name()));
    let serving: Vec<&str> = serving.map(|connection| connection.name.as_str()).collect();
    let needed = || format!("{kind_name} needs a Connection of type {}", types.join(" or "));
    let problem = match (given, serving.as_slice()) {
        (None, [only]) => return Ok((*only).to_owned()),
        (None, []) => Diagnostic::at(&name_node.span, needed()).help("declare one in any spec file"),
        (None, several) => Diagnostic::at(&name_node.span, format!("several connections could serve this {kind_name}"))
            .help(format!("add `connection:` with one of {}", several.join(", "))),
        (Some(node), _) => match decode::<String>(node)? {
            name if serving.contains(&name.as_str()) => return Ok(name),
            name if connections.contains_key(&name) => {
                Diagnostic::at(&node.span, format!("{}, and `{name}` is not one", needed()))
            }
            name => {
                Diagnostic::at(&node.span, format!("there is no Connection named `{name}`")).suggesting(&name, serving)
            }
        },
    };
    Err(vec![problem])
}

/// The texts of a list, or of a single value that stands for one.
pub fn listed(node: Option<&Node>, problems: &mut Vec<Diagnostic>) -> Vec<(String, Span)> {
    let items = match node.map(|node| (node, &node.value)) {
        None | Some((_, Value::Null)) => &[],
        Some((_, Value::List(items))) => items.as_slice(),
        Some((node, _)) => std::slice::from_ref(node),
    };
    items.iter().filter_map(|item| Some((noting(decode(item), problems)?, item.span.clone()))).collect()
}

/// An earlier address, with what it leaves out taken from the current one.
fn earlier(text: &str, current: &Address) -> Address {
    let (kind, name, connection) = Address::split(text).unwrap_or((&current.kind, text, None));
    Address {
        kind: kind.to_owned(),
        name: name.to_owned(),
        connection: connection.unwrap_or(&current.connection).to_owned(),
    }
}

/// Checks each spec against its kind, and that no two resources are one object.
pub fn finish_all(
    mut drafts: Vec<Resource>,
    connections: &BTreeMap<String, ConnectionSpec>,
    problems: &mut Vec<Diagnostic>,
    warnings: &mut Vec<Diagnostic>,
) -> Vec<Resource> {
    let desires: Vec<_> = drafts.iter().map(|resource| noting(resource.desire(&Offline), problems)).collect();
    let mut identities = HashMap::with_capacity(drafts.len());
    for (resource, desired) in drafts.iter().zip(&desires) {
        let Some(key) = desired.as_ref().and_then(|desired| desired.known_key()) else { continue };
        let connection = resource.address.connection.as_str();
        let scope = connections.get(connection).and_then(|connection| connection.offline_scope.as_deref());
        // Where the scope is not known yet, the connection stands for it.
        let identity = (scope.ok_or(connection), resource.kind.info().family, key);
        problems.extend(identities.insert(identity, resource).map(|other| same_object(resource, other)));
    }
    for (resource, desired) in drafts.iter_mut().zip(desires) {
        if let Some(desired) = desired.as_ref().filter(|_| !resource.external) {
            warnings.extend(locate_errors(
                resource.kind.cautions(desired),
                &resource.spec,
                &resource.remote_name,
                &Offline,
            ));
        }
        let mut is_template = |node: &Node| matches!(node.value, Value::Template(_));
        if !resource.spec.any(&mut is_template) && !is_template(&resource.remote_name) {
            resource.fixed = desired;
        }
    }
    drafts
}

fn same_object(resource: &Resource, other: &Resource) -> Diagnostic {
    let how = match resource.kind.info().identity {
        Identity::Entries => "have one name on one cluster",
        _ => "are the same object",
    };
    resource.clash_with(other, how)
}
