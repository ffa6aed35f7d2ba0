use std::fmt;

use serde_json::Value;

/// A finished command.
pub struct Run {
    pub arguments: String,
    /// `None` if it was killed.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    /// The lines of the sandbox's traffic log.
    pub traffic: Vec<Value>,
}

impl Run {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self}");
        self
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        self.exits(0)
    }

    /// The text is on stdout or on stderr.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stdout.contains(text) || self.stderr.contains(text), "expected `{text}` from {self}");
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(!self.stdout.contains(text) && !self.stderr.contains(text), "did not expect `{text}` from {self}");
        self
    }

    #[track_caller]
    pub fn changes_nothing(self) -> Self {
        assert_eq!(self.writes(), Vec::<String>::new(), "{self}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self}"))
    }

    /// `METHOD path` of each request that changed something.
    pub fn writes(&self) -> Vec<String> {
        self.traffic.iter().filter(|line| line["acted"] == true).map(request_line).collect()
    }

    pub fn requests(&self) -> Vec<String> {
        self.traffic.iter().map(request_line).collect()
    }

    /// `action address` of each change in a JSON plan.
    #[track_caller]
    pub fn actions(&self) -> Vec<String> {
        let plan = self.json();
        let changes = plan["changes"].as_array().unwrap_or_else(|| panic!("no plan in {self}"));
        changes
            .iter()
            .map(|change| format!("{} {}", change["action"].as_str().unwrap(), change["address"].as_str().unwrap()))
            .collect()
    }
}

fn request_line(line: &Value) -> String {
    format!("{} {}", line["method"].as_str().unwrap(), line["path"].as_str().unwrap())
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "`reconcile {}`, exit {:?}\n--- stdout\n{}--- stderr\n{}",
            self.arguments, self.code, self.stdout, self.stderr
        )
    }
}
