//! Whom a grant is for: a `principal` written out, or a `service_account` by name.

use crate::resource::{FieldError, Parent};

pub const SERVICE_ACCOUNT: Parent = Parent { path: "service_account", kind: "ServiceAccount", output: "id" };

/// The account's name has been replaced by its id.
pub fn of(principal: Option<&str>, account: Option<&str>) -> String {
    principal.map_or_else(|| format!("User:{}", account.unwrap_or_default()), String::from)
}

pub fn check(principal: Option<&str>, account: Option<&str>) -> Option<FieldError> {
    match (principal, account) {
        (None, Some(account)) => FieldError::if_blank(SERVICE_ACCOUNT.path, account),
        (Some(principal), None) => {
            let (sort, name) = principal.split_once(':').unwrap_or_default();
            let malformed = sort.is_empty() || name.trim().is_empty() || sort == "UserV2";
            malformed.then(|| FieldError::new("principal", "a principal is written like `User:sa-abc123`"))
        }
        _ => Some(FieldError::new("principal", "give either `principal` or `service_account`")),
    }
}
