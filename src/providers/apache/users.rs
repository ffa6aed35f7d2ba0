//! Reading and changing SCRAM credentials.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use async_trait::async_trait;
use kafka_protocol::ResponseError as Code;
use kafka_protocol::messages::alter_user_scram_credentials_request::{
    ScramCredentialDeletion, ScramCredentialUpsertion,
};
use kafka_protocol::messages::{AlterUserScramCredentialsRequest, DescribeUserScramCredentialsRequest};

use super::batch::{Answers, Batcher, Item, in_order};
use super::calls::text;
use super::cluster::Cluster;
use super::cluster_wide::{self, ALTER, DESCRIBE};
use super::errors::{needing, of_read, of_write};
use super::sasl::SaslSpec;
use crate::gate::DeletePermit;
use crate::providers::kafka::admin::Mode;
use crate::providers::kafka::user_admin::{Login, Logins, Salted, Scram, SignIn, UserAdmin};
use crate::resource::ProviderError;

pub struct Users {
    cluster: Arc<Cluster>,
    sign_in: Option<SignIn>,
    listings: Batcher<Listing>,
    edits: Batcher<Edit>,
}

impl Users {
    pub fn new(cluster: &Arc<Cluster>, sign_in: Option<SignIn>) -> Self {
        let (listings, edits) = (Batcher::new(cluster, Mode::ValidateOnly), Batcher::new(cluster, Mode::Write));
        Self { cluster: Arc::clone(cluster), sign_in, listings, edits }
    }
}

/// `None` unless the mechanism is SCRAM.
pub fn sign_in(sasl: &SaslSpec) -> Option<SignIn> {
    let (user, password) = sasl.username.as_ref().zip(sasl.password.as_ref())?;
    let login = Login { user: user.reveal().ok()?.to_owned(), mechanism: Scram::named(sasl.mechanism.name())? };
    Some(SignIn { login, password: password.clone() })
}

#[async_trait]
impl UserAdmin for Users {
    fn sign_in(&self) -> Option<&SignIn> {
        self.sign_in.as_ref()
    }

    async fn has_users(&self) -> Result<bool, ProviderError> {
        cluster_wide::serves::<DescribeUserScramCredentialsRequest>(&self.cluster).await
    }

    async fn logins(&self, widely: bool) -> Result<Logins, ProviderError> {
        self.listings.submit(Listing { widely }).await
    }

    async fn set_password(&self, login: &Login, salted: Salted) -> Result<(), ProviderError> {
        self.edits.submit(Edit { login: login.clone(), salted: Some(salted) }).await
    }

    async fn delete_login(&self, login: &Login, _: &DeletePermit) -> Result<(), ProviderError> {
        match self.edits.submit(Edit { login: login.clone(), salted: None }).await {
            Err(error) if error.has_code(&Code::ResourceNotFound.to_string()) => Ok(()),
            answer => answer,
        }
    }
}

fn code(mechanism: Scram) -> i8 {
    match mechanism {
        Scram::Sha256 => 1,
        Scram::Sha512 => 2,
    }
}

/// Those that are asked for together share one reply.
struct Listing {
    widely: bool,
}

#[async_trait]
impl Item for Listing {
    type Answer = Logins;

    fn records(&self) -> usize {
        0
    }

    async fn send(cluster: &Cluster, asked: Vec<Self>, _: Mode) -> Result<Answers<Logins>, ProviderError> {
        // Null means everyone too, but a broker that denies such a request never answers it.
        let everyone = DescribeUserScramCredentialsRequest::default().with_users(Some(Vec::new()));
        let mut logins = BTreeMap::new();
        for reply in cluster_wide::read(cluster, &everyone, asked.iter().any(|it| it.widely)).await? {
            of_read(reply.error_code, reply.error_message.as_ref()).map_err(needing(DESCRIBE))?;
            for user in reply.results.iter().filter(|user| user.error_code != Code::ResourceNotFound.code()) {
                of_read(user.error_code, user.error_message.as_ref())?;
                for info in &user.credential_infos {
                    let Some(mechanism) = Scram::ALL.into_iter().find(|it| code(*it) == info.mechanism) else {
                        continue;
                    };
                    logins
                        .entry(Login { user: user.user.to_string(), mechanism })
                        .or_insert(info.iterations.unsigned_abs());
                }
            }
        }
        Ok(vec![Ok(Arc::new(logins)); asked.len()])
    }
}

struct Edit {
    login: Login,
    /// `None` deletes it.
    salted: Option<Salted>,
}

#[async_trait]
impl Item for Edit {
    type Answer = ();

    /// A request may name a user only once, even with two mechanisms.
    async fn send(cluster: &Cluster, edits: Vec<Self>, _: Mode) -> Result<Answers<()>, ProviderError> {
        let mut answers = BTreeMap::new();
        let mut waiting: Vec<_> = edits.iter().enumerate().collect();
        while !waiting.is_empty() {
            let mut users = HashSet::new();
            let (now, later): (Vec<_>, Vec<_>) = waiting.into_iter().partition(|(_, it)| users.insert(&it.login.user));
            let (positions, round): (Vec<_>, Vec<_>) = now.into_iter().unzip();
            let answered = alter(cluster, &round).await.unwrap_or_else(|error| vec![Err(error); round.len()]);
            answers.extend(positions.into_iter().zip(answered));
            waiting = later;
        }
        Ok(answers.into_values().collect())
    }
}

async fn alter(cluster: &Cluster, edits: &[&Edit]) -> Result<Answers<()>, ProviderError> {
    let mut request = AlterUserScramCredentialsRequest::default();
    for Edit { login, salted } in edits {
        let (name, mechanism) = (text(&login.user), code(login.mechanism));
        match salted {
            None => {
                request.deletions.push(ScramCredentialDeletion::default().with_name(name).with_mechanism(mechanism))
            }
            Some(salted) => request.upsertions.push(
                ScramCredentialUpsertion::default()
                    .with_name(name)
                    .with_mechanism(mechanism)
                    .with_iterations(salted.iterations.try_into().unwrap_or(i32::MAX))
                    .with_salt(salted.salt.to_vec().into())
                    .with_salted_password(salted.password.clone().into()),
            ),
        }
    }
    let results = cluster.change(&request, Mode::Write).await?.results;
    let answered = results.iter().map(|result| {
        (result.user.as_str(), of_write(result.error_code, result.error_message.as_ref()).map_err(needing(ALTER)))
    });
    Ok(in_order(edits.iter().map(|edit| edit.login.user.as_str()), answered))
}
