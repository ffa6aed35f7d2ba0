//! The ids of any type of resource.

/// An id, taken apart.
pub struct ResourceId {
    /// What it is a child or an extension of, or else its group or its subscription.
    pub parent: String,
    /// Such as `Microsoft.Network/virtualNetworks/subnets`.
    pub resource_type: String,
    /// From the top-level resource of its type down to its own.
    pub names: Vec<String>,
    /// What that top-level resource is under.
    pub scope: String,
}

impl ResourceId {
    /// `None` for a group or a subscription, too.
    pub fn parse(id: &str) -> Option<Self> {
        let segments: Vec<_> = id.strip_prefix('/')?.split('/').collect();
        if segments.len() % 2 == 1 || segments.contains(&"") {
            return None;
        }
        let pairs: Vec<_> = segments.chunks(2).collect();
        let provider = pairs.iter().rposition(|pair| pair[0].eq_ignore_ascii_case("providers"))?;
        let own = pairs.get(provider + 1..).filter(|own| !own.is_empty())?;
        let before = |end: usize| format!("/{}", segments[..2 * end].join("/"));
        let types = [pairs[provider][1]].into_iter().chain(own.iter().map(|pair| pair[0]));
        Some(Self {
            parent: before(if own.len() == 1 { provider } else { pairs.len() - 1 }),
            resource_type: Vec::from_iter(types).join("/"),
            names: own.iter().map(|pair| pair[1].to_owned()).collect(),
            scope: before(provider),
        })
    }

    pub fn name(&self) -> &str {
        self.names.last().map_or("", String::as_str)
    }

    pub fn is(&self, resource_type: &str) -> bool {
        self.resource_type.eq_ignore_ascii_case(resource_type)
    }

    /// Whether it is attached to another resource, as a lock can be.
    pub fn extends_a_resource(&self) -> bool {
        Self::parse(&self.scope).is_some()
    }
}

/// The type that a child type is under.
pub fn parent_type(resource_type: &str) -> Option<&str> {
    resource_type.rsplit_once('/').map(|(above, _)| above).filter(|above| above.contains('/'))
}

/// Where the resources of a type are listed.
pub fn collection(parent: &str, resource_type: &str) -> String {
    match parent_type(resource_type) {
        Some(above) => format!("{parent}{}", &resource_type[above.len()..]),
        None => format!("{parent}/providers/{resource_type}"),
    }
}

/// Its subscription, and the rest.
pub fn split_subscription(id: &str) -> Option<(&str, &str)> {
    let (word, rest) = id.strip_prefix('/')?.split_once('/')?;
    word.eq_ignore_ascii_case("subscriptions").then(|| rest.split_at(rest.find('/').unwrap_or(rest.len())))
}

/// The name of the group that an id is, and not merely is in.
pub fn group_name(id: &str) -> Option<&str> {
    let (word, name) = split_subscription(id)?.1.strip_prefix('/')?.split_once('/')?;
    (word.eq_ignore_ascii_case("resourceGroups") && !name.is_empty() && !name.contains('/')).then_some(name)
}

/// The id of the group that it is or is in, or else that of its subscription.
pub fn group_or_subscription(id: &str) -> &str {
    let before = |slash: usize| id.match_indices('/').nth(slash).map_or(id, |(at, _)| &id[..at]);
    if group_name(before(4)).is_some() { before(4) } else { before(2) }
}

/// What tells it from all else in its subscription.
pub fn key(id: &str) -> String {
    split_subscription(id).map_or(id, |(_, rest)| rest).to_lowercase()
}

/// Whether it is that, or anywhere under it.
pub fn is_within(id: &str, outer: &str) -> bool {
    format!("{id}/").to_lowercase().starts_with(&format!("{outer}/").to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_is_put_together_as_it_is_taken_apart() {
        let group = "/subscriptions/1/resourceGroups/providers";
        let network = format!("{group}/providers/A.B/networks/n");
        for (parent, resource_type, names, extends) in [
            ("/subscriptions/1", "A.B/locks", "x", false),
            (group, "A.B/networks", "x", false),
            (&*network, "A.B/networks/subnets", "n/x", false),
            (&*network, "C.D/locks", "x", true),
        ] {
            let id = ResourceId::parse(&format!("{}/x", collection(parent, resource_type))).unwrap();
            assert_eq!((&*id.parent, &*id.resource_type), (parent, resource_type));
            assert_eq!((&*id.names.join("/"), id.extends_a_resource()), (names, extends));
        }
        for other in ["", "/", group, "/subscriptions/1/providers/A.B", "/subscriptions//providers/A.B/c/d", "a/b"] {
            assert!(ResourceId::parse(other).is_none(), "{other}");
        }
    }
}
