use std::fmt;

/// A piece of a string that is completed during a run.
#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Literal(String),
    Secret(String),
    Output(Reference),
}

/// `$(resource.output)`. The address is as typed until the specs are linked, and whole after.
#[derive(Clone, Debug, PartialEq)]
pub struct Reference {
    pub resource: String,
    pub output: String,
    pub secret: bool,
}

impl Part {
    pub(super) fn weight(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Literal(text) | Self::Secret(text) => text.len(),
                Self::Output(reference) => reference.resource.len() + reference.output.len(),
            }
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Literal(text) => f.write_str(&text.replace("$(", "$$(")),
            Self::Secret(name) => write!(f, "$(secret.{name})"),
            Self::Output(reference) => write!(f, "$({}.{})", reference.resource, reference.output),
        }
    }
}
