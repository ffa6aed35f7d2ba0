//! The values that a provider's `delete` and the state's `remove` demand. Only the gate can make one.

/// Permission to delete one object, or to revoke some entries.
#[derive(Debug)]
pub struct DeletePermit {
    record: ForgetPermit,
    entries: Vec<String>,
}

/// Permission to drop one record from the state.
#[derive(Debug)]
pub struct ForgetPermit {
    kind: String,
    key: String,
}

impl DeletePermit {
    pub(super) fn new(record: ForgetPermit, entries: Vec<String>) -> Self {
        Self { record, entries }
    }

    /// Of an entry set, the entries that may be revoked.
    pub fn entries(&self) -> &[String] {
        &self.entries
    }

    /// The delete's own answer is proof that the object is gone.
    pub fn answered(&self) -> &ForgetPermit {
        &self.record
    }
}

impl ForgetPermit {
    pub(super) fn new(kind: String, key: String) -> Self {
        Self { kind, key }
    }

    pub fn covers(&self, kind: &str, key: &str) -> bool {
        self.kind == kind && self.key == key
    }
}
