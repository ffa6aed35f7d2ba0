//! What every kind must do. A kind joins with `conformance!(name, Case { .. })`.

use super::crash::{KILLS, LOST_REPLIES, at_every_write};
use super::{Project, Run};

pub struct Case {
    /// Connections and parents. They are applied first.
    pub base: &'static str,
    pub document: &'static str,
    pub address: &'static str,
    /// An edit to the document that is made in place, unless the kind has none.
    pub update: Option<(&'static str, &'static str)>,
    /// A hand edit that the next apply undoes, unless no field of the kind can drift.
    pub drift: Option<fn(&Project)>,
    /// A glob over the paths that it is read from.
    pub reads: &'static str,
    /// How many such objects the simulated cloud holds.
    pub count: fn(&Project) -> usize,
}

macro_rules! conformance {
    ($name:ident, $case:expr) => {
        mod $name {
            use super::*;

            fn case() -> crate::harness::conformance::Case {
                $case
            }

            crate::harness::conformance::conformance!(@tests is_created_updated_and_deleted survives_lost_replies survives_kills is_unknown_while_unreadable is_adopted
                has_nothing_undeclared
                is_released_when_external is_kept_when_protected_or_excluded spares_its_namesake keeps_its_record_through_bad_reads doubts_a_write_that_a_proxy_answered);
        }
    };
    (@tests $($test:ident)*) => {$(
        #[test]
        fn $test() {
            case().$test();
        }
    )*};
}
pub(crate) use conformance;

impl Case {
    /// The base is applied, and the document is declared.
    pub(super) fn declared(&self) -> Project {
        let project = Project::with(self.base);
        project.apply();
        project.specs(&format!("{}\n---\n{}", self.base, self.document));
        project
    }

    pub(super) fn applied(&self) -> Project {
        let project = self.declared();
        project.apply();
        project
    }

    pub(super) fn prune(&self) -> String {
        format!("apply --yes --prune --allow-data-loss {}", self.address)
    }

    #[track_caller]
    fn planned(&self, project: &Project, action: &str) -> Run {
        let plan = project.run("plan -o json --detailed-exitcode").exits(2).changes_nothing();
        assert_eq!(plan.actions(), [format!("{action} {}", self.address)]);
        plan
    }

    #[track_caller]
    pub(super) fn assert_settled(&self, project: &Project, count: usize) {
        project.assert_converged();
        assert_eq!((self.count)(project), count, "objects in the cloud");
        let statuses: Vec<_> = project
            .records()
            .into_iter()
            .filter(|record| record["address"] == self.address)
            .map(|record| record["status"].clone())
            .collect();
        assert_eq!(statuses, vec!["ready"; count]);
    }

    pub fn is_created_updated_and_deleted(&self) {
        let project = self.declared();
        self.planned(&project, "create");
        project.apply();
        self.assert_settled(&project, 1);
        project.apply().changes_nothing();

        if let Some((from, to)) = self.update {
            project.specs(&format!("{}\n---\n{}", self.base, self.document.replace(from, to)));
            assert_eq!(self.planned(&project, "update").json()["changes"][0]["fields"][0]["drift"], false);
            project.apply();
            self.assert_settled(&project, 1);
        }
        if let Some(drift) = self.drift {
            drift(&project);
            let plan = project.run("plan -o json --detailed-exitcode --only-drift").exits(2).json();
            assert_eq!(plan["changes"][0]["address"], self.address);
            assert_eq!(plan["changes"][0]["fields"][0]["drift"], true);
            if plan["changes"][0]["action"] == "update" {
                let taken_in = project.fork();
                taken_in.run("adopt --write").succeeds().changes_nothing();
                taken_in.assert_converged();
            }
            project.apply();
            self.assert_settled(&project, 1);
        }
        project.specs(self.base);
        assert_eq!(
            project.run("apply --yes -o json").succeeds().changes_nothing().actions(),
            [format!("orphan {}", self.address)]
        );
        project.run(&self.prune()).succeeds();
        self.assert_settled(&project, 0);
    }

    fn survives(&self, faults: &[&str]) {
        let project = self.declared();
        at_every_write(&project, "apply --yes", faults, |project| self.assert_settled(project, 1));
        project.apply();
        if let Some((from, to)) = self.update {
            project.specs(&format!("{}\n---\n{}", self.base, self.document.replace(from, to)));
            at_every_write(&project, "apply --yes", faults, |project| self.assert_settled(project, 1));
        }
        project.specs(self.base);
        at_every_write(&project, &self.prune(), faults, |project| self.assert_settled(project, 0));
    }

    pub fn survives_lost_replies(&self) {
        self.survives(&LOST_REPLIES);
    }

    pub fn survives_kills(&self) {
        self.survives(&KILLS);
    }

    pub fn is_unknown_while_unreadable(&self) {
        let (new, existing) = (self.declared(), self.applied());
        let removed = existing.fork();
        removed.specs(self.base);
        for fault in ["status: 403", "status: 503, html: true", "effect: drop"] {
            let scenario = format!("{{ speed: 1000, faults: [{{ path: '{}', writes: false, {fault} }}] }}", self.reads);
            for (project, command) in
                [(&new, "apply --yes"), (&existing, "apply --yes"), (&removed, self.prune().as_str())]
            {
                let before = project.record(self.address);
                let run = project.run_under(&scenario, &format!("{command} -o json")).exits(3).changes_nothing();
                assert!(run.actions().contains(&format!("unknown {}", self.address)), "{run}");
                assert_eq!(project.record(self.address), before);
            }
        }
    }

    /// Nothing that the server sets by itself counts as undeclared.
    pub fn has_nothing_undeclared(&self) {
        let project = self.applied();
        let (short, kind) = (self.address.split('@').next().unwrap(), self.address.split('/').next().unwrap());
        let listed = || -> Vec<_> {
            let plan = project.run("plan --unmanaged -o json").succeeds().changes_nothing().json();
            let all = plan["unmanaged"].as_array().unwrap().iter();
            assert!(all.clone().all(|found| found["fields"][0].is_null()), "{plan:#}");
            all.filter(|found| found["address"].as_str().unwrap().starts_with(&format!("{kind}/"))).cloned().collect()
        };
        let before = listed().len();
        project.write(
            "specs/all.yaml",
            format!("{{ kind: Overlay, name: all, spec: {{ applies_to: ['{short}'], set: {{ exclusive: true }} }} }}"),
        );
        if !project.run("validate").stderr.contains("`exclusive` means nothing") {
            project.assert_converged();
        }
        project.write("specs/all.yaml", "");
        project.run(&format!("state forget {}", self.address)).succeeds();
        assert_eq!(listed().len(), before, "it is still declared");
    }

    pub fn is_adopted(&self) {
        let project = self.applied();
        let forget = || project.run(&format!("state forget {}", self.address)).succeeds();
        forget();
        self.planned(&project, "adopt");
        project.run("apply --yes").exits(1).says("--adopt").changes_nothing();
        project.run("adopt").succeeds().changes_nothing();
        self.assert_settled(&project, 1);

        forget();
        project.run("apply --yes --adopt").succeeds().changes_nothing();
        self.assert_settled(&project, 1);
    }
}
