use super::Engine;
use crate::resource::{Address, Pattern};
use crate::spec::Specs;
use crate::yaml::Diagnostic;

/// `--target` and `--exclude`.
#[derive(Clone, Default)]
pub struct Selection {
    pub targets: Vec<Pattern>,
    pub excludes: Vec<Pattern>,
    /// Leaves out what the targets depend on, as a command that deletes or only reads must.
    pub exact: bool,
}

impl Selection {
    pub fn includes(&self, address: &Address) -> bool {
        (self.targets.is_empty() || Pattern::any_matches(&self.targets, address))
            && !Pattern::any_matches(&self.excludes, address)
    }

    /// For each resource, whether it is selected.
    pub(super) fn over(&self, specs: &Specs) -> Vec<bool> {
        let mut selected: Vec<bool> = specs.resources.iter().map(|resource| self.includes(&resource.address)).collect();
        for (at, resource) in specs.resources.iter().enumerate().rev() {
            if selected[at] && !self.exact {
                let needed =
                    resource.depends_on.iter().filter(|address| !Pattern::any_matches(&self.excludes, address));
                needed.filter_map(|address| specs.position(address)).for_each(|dependency| selected[dependency] = true);
            }
        }
        selected
    }

    /// A mistyped target must not pass for "nothing to do", nor a mistyped exclusion for protection.
    pub(super) fn check(&self, engine: &Engine) -> Result<(), Vec<Diagnostic>> {
        let declared = engine.specs.resources.iter().map(|resource| &resource.address);
        let known = declared.chain(engine.state.records.values().map(|record| &record.address));
        let strict = self.targets.iter().chain(self.excludes.iter().filter(|pattern| pattern.is_exact()));
        let unmatched = strict.filter(|pattern| !known.clone().any(|address| pattern.matches(address)));
        let problem = |pattern: &Pattern| {
            let names: Vec<_> = known.clone().map(Address::short).collect();
            Diagnostic::general(format!("`{pattern}` matches nothing in the specs or the state"))
                .suggesting(&pattern.to_string(), names.iter().map(String::as_str))
        };
        let problems: Vec<_> = unmatched.map(problem).collect();
        if problems.is_empty() { Ok(()) } else { Err(problems) }
    }
}
