use clap::Args;
use serde_json::json;

use super::exit::{Exit, Failure};
use super::state::Scope;
use super::workspace::Workspace;
use crate::address::Pattern;
use crate::engine::Selection;
use crate::report::json::document;
use crate::resource::ProviderError;
use crate::secret::Text;
use crate::state::{Record, State, Vault};
use crate::yaml::Diagnostic;

#[derive(Args)]
pub struct Arguments {
    /// The resource's address and the output's name, such as Connector/orders-to-s3.id
    #[arg(value_name = "ADDRESS.NAME")]
    wanted: String,

    #[command(flatten)]
    scope: Scope,
}

pub async fn run(workspace: &Workspace<'_>, arguments: &Arguments) -> Result<Exit, Failure> {
    let malformed = || {
        Diagnostic::general(format!("`{}` names no output", arguments.wanted))
            .help("write ADDRESS.NAME, such as Connector/sink.id")
    };
    let (address, name) = arguments.wanted.rsplit_once('.').ok_or_else(malformed)?;
    let pattern: Pattern = address.parse().map_err(|_| malformed())?;
    let state = workspace.read_state().await?;
    let record = workspace.named_records(&state, arguments.scope.scope.as_deref()).one(&pattern)?;
    let fetched = workspace.registry.kind(&record.address.kind).map_or(&[][..], |kind| kind.info().fetched_secrets);

    let id = record.id().map(|id| ("id", id));
    let plain = || {
        record
            .outputs
            .iter()
            .map(|(name, value)| (name.as_str(), value.as_str()))
            .chain(id)
            .chain([("name", record.name.as_str())])
    };
    let value = if let Some((_, value)) = plain().find(|(known, _)| *known == name) {
        Ok(Text::from(value))
    } else if let Some(sealed) = record.sealed.get(name) {
        Ok(Vault::new(&state, workspace.flags.sandbox).open(sealed))
    } else if fetched.contains(&name) {
        fetch(workspace, &state, &record, pattern, name).await?
    } else {
        let known = plain()
            .map(|(name, _)| name)
            .chain(record.sealed.keys().map(String::as_str))
            .chain(fetched.iter().copied());
        return Err(Diagnostic::general(format!("{} has no output `{name}`", record.address))
            .suggesting(name, known)
            .into());
    };
    let unreadable =
        |error: ProviderError| Diagnostic::general(format!("cannot read {}.{name}: {error}", record.address));
    let value = value.map_err(unreadable)?;
    let value = value.reveal().map_err(|gap| unreadable(gap.into()))?;
    if workspace.wants_json() {
        workspace.ui.json(&document(json!({ "address": record.address, "name": name, "value": value })));
    } else {
        workspace.ui.raw_result(value);
    }
    Ok(Exit::Done)
}

async fn fetch(
    workspace: &Workspace<'_>,
    state: &State,
    record: &Record,
    pattern: Pattern,
    name: &str,
) -> Result<Result<Text, ProviderError>, Failure> {
    let specs = workspace.specs()?;
    let engine = workspace.engine(specs, state).await?;
    let resources = workspace
        .unless_interrupted(engine.observe(&Selection { targets: vec![pattern], ..Selection::default() }).await)?;
    Ok(match resources.iter().find(|resource| resource.record.as_deref() == Some(record)) {
        Some(resource) => engine.fetch_secret(resource, name).await,
        None => Err(ProviderError::refused("its address has changed in the specs; run `reconcile apply` first")),
    })
}
