//! A token of whoever has run `az login`.

use std::process::Stdio;
use std::time::Duration;

use serde_json::Value;

use crate::environment;
use crate::http::Token;
use crate::resource::{Cause, ProviderError};
use crate::units::{format_duration, minutes, seconds};

pub async fn ask(scope: &str, tenant: Option<&str>, timeout: Duration) -> Result<Token, ProviderError> {
    let mut command = tokio::process::Command::new(environment::program("az"));
    command.args(["account", "get-access-token", "--scope", scope, "-o", "json"]);
    command.args(tenant.into_iter().flat_map(|tenant| ["--tenant", tenant]));
    let output = tokio::time::timeout(timeout, command.stdin(Stdio::null()).kill_on_drop(true).output())
        .await
        .map_err(|_| {
            ProviderError::new(Cause::Unreachable, format!("`az` gave no token in {}", format_duration(timeout)))
        })?
        .map_err(|error| {
            ProviderError::refused(format!("cannot run `az`: {error}"))
                .advising("install the Azure CLI, or set ARM_CLIENT_ID and a credential, or ARM_USE_MSI=true")
        })?;
    let answer: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    let Some(token) = answer["accessToken"].as_str().filter(|_| output.status.success()) else {
        let said = String::from_utf8_lossy(&output.stderr);
        let said = said.lines().find(|line| !line.trim().is_empty()).unwrap_or("nothing");
        return Err(ProviderError::refused(format!("`az` gave no token, and said {said}")).advising("run `az login`"));
    };
    // Old versions give only a local time. What they hand out has five minutes left at least.
    let left = answer["expires_on"].as_i64().map(|expiry| expiry.saturating_sub(jiff::Timestamp::now().as_second()));
    let lifetime = left.map_or(minutes(5), |left| seconds(left.try_into().unwrap_or(0)));
    Ok(Token { value: token.to_owned(), lifetime })
}
