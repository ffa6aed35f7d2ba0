//! The part of the conformance suite that holds every kind to the rules on deleting, forgetting and success.

use serde_json::{Value, json};

use super::Project;
use super::conformance::Case;

const ALL: &str = "apply --yes --prune --allow-data-loss *";
const STATE: &str = ".reconcile/sandbox/state.json";

impl Case {
    fn declare(&self, project: &Project, edit: impl FnOnce(&mut Value)) {
        let mut document: Value = serde_yaml::from_str(self.document).unwrap();
        edit(&mut document);
        project.specs(&format!("{}\n---\n{document}", self.base));
    }

    fn kind(&self) -> &str {
        self.address.split('/').next().unwrap()
    }

    pub fn is_released_when_external(&self) {
        let project = self.applied();
        self.declare(&project, |document| (document["external"], document["protect"]) = (json!(true), json!(true)));
        let destroyed = project.fork();
        destroyed
            .run(&format!("destroy --yes --allow-data-loss * --target {}", self.address))
            .succeeds()
            .changes_nothing();
        assert_eq!(destroyed.record(self.address), None);

        let run = project.run(&format!("{ALL} -o json")).succeeds().changes_nothing();
        assert_eq!((run.actions(), project.record(self.address)), (vec![format!("update {}", self.address)], None));
        project.specs(self.base);
        project.run(ALL).succeeds().changes_nothing();
        assert_eq!((self.count)(&project), 1);
    }

    pub fn is_kept_when_protected_or_excluded(&self) {
        let project = self.applied();
        let destroy = format!("destroy --yes --allow-data-loss * --target {}/renamed", self.kind());
        let rename = |document: &mut Value| {
            if document["spec"]["name"].is_null() {
                document["spec"]["name"] = document["name"].clone();
            }
            document["previously"] = json!([document["name"]]);
            document["name"] = json!("renamed");
        };
        self.declare(&project, rename);
        project.run(&format!("{destroy} --exclude {}", self.address)).succeeds().changes_nothing();
        assert!(project.record(self.address).is_some());

        self.declare(&project, |document| {
            rename(document);
            document["protect"] = json!(true);
        });
        project.run(&destroy).exits(1).says("it is protected").changes_nothing();
        project.run(ALL).succeeds();
        project.specs(self.base);
        project.run(ALL).exits(1).says("it is protected").changes_nothing();
        assert_eq!((self.count)(&project), 1);
    }

    /// Ours is deleted behind the state's back, and another is made under its name.
    pub fn spares_its_namesake(&self) {
        let project = self.applied();
        let (ours, state) = (project.record(self.address).unwrap(), project.read(STATE));
        project.specs(self.base);
        project.run(&self.prune()).succeeds();
        self.declare(&project, |_| {});
        project.apply();
        let theirs = project.record(self.address).unwrap();
        project.write(STATE, state);
        if ours["id"] == theirs["id"] {
            // The server offers nothing to tell the two apart by.
            return project.assert_converged();
        }

        let pruned = project.fork();
        pruned.specs(self.base);
        pruned.run(ALL).succeeds().changes_nothing();
        assert_eq!(((self.count)(&pruned), pruned.record(self.address)), (1, None));

        project.run(&format!("apply --yes --allow-data-loss * --target {}", self.address)).exits(1).changes_nothing();
        // Keys may share a name, so none is taken for another.
        if ours["sealed"].is_null() {
            project.run(&format!("apply --yes --replace {}", self.address)).exits(1).says("--adopt").changes_nothing();
            project.run("adopt").succeeds().changes_nothing();
            assert_eq!(project.record(self.address).unwrap()["id"], theirs["id"]);
            self.assert_settled(&project, 1);
        }
    }

    pub fn keeps_its_record_through_bad_reads(&self) {
        let project = self.applied();
        project.specs(self.base);
        let empty_list = "reply: { data: [], value: [], metadata: {} }, times: 1";
        for reply in [empty_list, "reply: {}, times: 1", "reply: {}", "reply: []", "html: true"] {
            let project = project.fork();
            let scenario = format!(
                "{{ speed: 1000, faults: [{{ path: '{}', writes: false, status: 200, {reply} }}] }}",
                self.reads
            );
            let run = project.run_under(&scenario, &self.prune());
            assert!(
                (self.count)(&project) == 0 || project.record(self.address).is_some(),
                "forgotten under {reply}: {run}"
            );
        }
    }

    /// The write never reaches the server.
    pub fn doubts_a_write_that_a_proxy_answered(&self) {
        for reply in ["html: true", "reply: {}"] {
            let scenario = format!("{{ speed: 1000, faults: [{{ writes: true, status: 200, {reply}, times: 1 }}] }}");
            let project = self.declared();
            let finish = |command: &str, count| {
                if project.run_under(&scenario, command).code != Some(0) {
                    project.run(command).succeeds();
                }
                self.assert_settled(&project, count);
            };
            finish("apply --yes", 1);
            if let Some((from, to)) = self.update {
                project.specs(&format!("{}\n---\n{}", self.base, self.document.replace(from, to)));
                finish("apply --yes", 1);
            }
            project.specs(self.base);
            finish(&self.prune(), 0);
        }
    }
}
