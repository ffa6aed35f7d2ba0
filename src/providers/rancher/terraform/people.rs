//! Users, roles and global role bindings.

use serde_json::json;

use super::attributes::has_declarable_keys;
use super::{convert, draft, metadata};
use crate::providers::rancher::global_binding::RancherGlobalRoleBinding;
use crate::providers::rancher::role::{self, RancherRole};
use crate::providers::rancher::user::RancherUser;
use crate::resource::{
    Conversion, Convertible, Draft, Import, Instance, Instances, Placeholder, Released, TerraformType, Unsupported,
};

const USER: TerraformType = TerraformType {
    names: &["rancher2_user"],
    carried: &["id", "username", "name", "password", "enabled", "must_change_password", "labels", "annotations"],
    computed: &["principal_ids"],
    unsupported: &[Unsupported::TIMEOUTS],
};

const ROLE: TerraformType = TerraformType {
    names: &["rancher2_role_template"],
    carried: &[
        "id",
        "name",
        "description",
        "labels",
        "annotations",
        "context",
        "default_role",
        "hidden",
        "locked",
        "role_template_ids",
        "rules.api_groups",
        "rules.non_resource_urls",
        "rules.resource_names",
        "rules.resources",
        "rules.verbs",
    ],
    computed: &["builtin"],
    unsupported: &[
        Unsupported::TIMEOUTS,
        Unsupported::minor(&["administrative"]),
        Unsupported::vital(&["external", "external_rules"]),
    ],
};

const GLOBAL_BINDING: TerraformType = TerraformType {
    names: &["rancher2_global_role_binding"],
    carried: &["id", "name", "global_role_id", "user_id", "group_principal_id"],
    computed: &[],
    unsupported: &[
        Unsupported::TIMEOUTS,
        Unsupported::minor(&["labels", "annotations"]).when(|_, map| has_declarable_keys(map)),
    ],
};

fn user(instance: &Instance) -> Result<Draft, String> {
    let mut spec = metadata(instance);
    spec["display_name"] = instance.text("name").into();
    spec["enabled"] = instance.get("enabled").clone();
    spec["must_change_password"] = instance.is_on("must_change_password").then_some(true).into();
    spec["password"] = instance.text("password").map(|password| Placeholder::secret(Some(password))).into();
    Ok(Draft::new(instance.require("username")?, spec).with_id(instance.require("id")?))
}

fn role(instance: &Instance) -> Result<Draft, String> {
    let mut spec = metadata(instance);
    let settings = role::settings(instance.require("context")?).spec(&|row| instance.get(row.path).clone());
    settings.as_object().into_iter().flatten().for_each(|(key, value)| spec[key] = value.clone());
    // Terraform writes a list's empty text, which is the core group, as null.
    for rule in spec["rules"].as_array_mut().into_iter().flatten() {
        let groups = rule.get_mut("api_groups").and_then(|groups| groups.as_array_mut());
        groups.into_iter().flatten().filter(|group| group.is_null()).for_each(|group| *group = "".into());
    }
    draft(instance, spec)
}

fn global_binding(instance: &Instance) -> Result<Draft, String> {
    let (user, group) = (instance.text("user_id"), instance.text("group_principal_id"));
    draft(instance, json!({ "role": instance.require("global_role_id")?, "user": user, "group": group }))
}

impl Convertible for RancherUser {
    const TYPES: &'static [TerraformType] = &[USER];

    fn convert(&self, instances: &Instances<'_>) -> Vec<Conversion> {
        convert(instances, user)
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        Ok(vec![Import::new(USER.names[0], released.known_id()?)])
    }
}

impl Convertible for RancherRole {
    const TYPES: &'static [TerraformType] = &[ROLE];

    fn convert(&self, instances: &Instances<'_>) -> Vec<Conversion> {
        convert(instances, role)
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        Ok(vec![Import::new(ROLE.names[0], released.known_id()?)])
    }
}

impl Convertible for RancherGlobalRoleBinding {
    const TYPES: &'static [TerraformType] = &[GLOBAL_BINDING];

    fn convert(&self, instances: &Instances<'_>) -> Vec<Conversion> {
        convert(instances, global_binding)
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        Ok(vec![Import::new(GLOBAL_BINDING.names[0], released.name)])
    }
}
