use async_trait::async_trait;
use futures::future::join_all;
use schemars::JsonSchema;
use serde::Deserialize;

use super::admin::Mode;
use super::quota_admin::{DEFAULT, Entity, Limits, QuotaAdmin};
use super::user::written_as_principal;
use crate::gate::DeletePermit;
use crate::resource::{
    Change, Created, Diff, Effect, FieldError, Fields, Form, Forms, Job, Kind, KindInfo, Live, Observation, Proposal,
    ProviderError, Target, Verdict,
};
use crate::secret::Text;
use crate::units::{exact_size, parse_size};

/// The spec's fields, and Kafka's words for them.
pub const PARTS: [(&str, &str); 3] = [("user", "user"), ("client_id", "client-id"), ("ip", "ip")];
pub const LIMITS: [(&str, &str); 5] = [
    ("produce", "producer_byte_rate"),
    ("consume", "consumer_byte_rate"),
    ("request_percent", "request_percentage"),
    ("controller_mutations", "controller_mutation_rate"),
    (CONNECTION_RATE, "connection_creation_rate"),
];
const LIMIT_PATHS: &[&str] = &[LIMITS[0].0, LIMITS[1].0, LIMITS[2].0, LIMITS[3].0, LIMITS[4].0];
const CONNECTION_RATE: &str = "connection_rate";

pub struct KafkaQuota;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// The name of the user that is limited, without `User:`, or `"<default>"` for each user that has no quota of its
    /// own.
    user: Option<String>,
    /// The client id that is limited, or `"<default>"`. Give it alone or together with `user`.
    client_id: Option<String>,
    /// The IP address that is limited, or `"<default>"`, in place of `user` and `client_id`. Its only limit is
    /// `connection_rate`.
    ip: Option<String>,
    /// How many bytes may be written to each broker in a second, such as `1MiB`.
    produce: Option<String>,
    /// How many bytes may be read from each broker in a second, such as `2MiB`.
    consume: Option<String>,
    /// The percentage of one thread's time that may be used on each broker, so 200 is two threads.
    request_percent: Option<String>,
    /// How many partitions may be created or deleted in a second.
    controller_mutations: Option<String>,
    /// How many connections the `ip` may open to each broker in a second, as a whole number.
    connection_rate: Option<String>,
}

impl Spec {
    fn parts(&self) -> impl Iterator<Item = (&'static str, &str)> {
        given(&PARTS, [&self.user, &self.client_id, &self.ip])
    }

    fn limits(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let Self { produce, consume, request_percent, controller_mutations, connection_rate, .. } = self;
        given(&LIMITS, [produce, consume, request_percent, controller_mutations, connection_rate])
    }
}

fn given<'s, const N: usize>(
    fields: &'static [(&'static str, &'static str); N],
    values: [&'s Option<String>; N],
) -> impl Iterator<Item = (&'static str, &'s str)> {
    fields.iter().zip(values).filter_map(|((path, _), value)| Some((*path, value.as_deref()?)))
}

const FORMS: Forms = &[
    ("user", Form::Text),
    ("client_id", Form::Text),
    ("ip", Form::Text),
    ("produce", Form::Size),
    ("consume", Form::Size),
    ("request_percent", Form::Decimal),
    ("controller_mutations", Form::Decimal),
    (CONNECTION_RATE, Form::Decimal),
];

#[async_trait]
impl Kind for KafkaQuota {
    type Spec = Spec;
    type Client = dyn QuotaAdmin;

    const INFO: KindInfo = KindInfo {
        remade_if_gone: true,
        resettable: LIMIT_PATHS,
        open_maps: LIMIT_PATHS,
        ..KindInfo::new("KafkaQuota", &["kafka"], FORMS)
    };

    fn check(&self, _: &str, spec: &Spec) -> Vec<FieldError> {
        let mut errors: Vec<_> = spec.parts().filter_map(|(path, name)| check_part(path, name)).collect();
        let is_for_clients = spec.user.is_some() || spec.client_id.is_some();
        if is_for_clients == spec.ip.is_some() {
            errors.push(FieldError::new("ip", "a quota is for a `user`, a `client_id` or both, or else for an `ip`"));
        } else if spec.limits().next().is_none() {
            let (path, example) = if is_for_clients { ("produce", "1MiB") } else { (CONNECTION_RATE, "10") };
            errors.push(FieldError::new(path, format!("a quota needs a limit, such as `{path}: {example}`")));
        } else if let Some((path, _)) = spec.limits().find(|(path, _)| (*path == CONNECTION_RATE) == is_for_clients) {
            errors.push(FieldError::new(path, "`connection_rate` is for an `ip`, which takes no other limit"));
        }
        errors.extend(spec.limits().filter_map(|(path, text)| Some(FieldError::new(path, amount(path, text).err()?))));
        errors
    }

    fn cautions(&self, _: &str, spec: &Spec) -> Vec<FieldError> {
        Vec::from_iter(spec.user.as_ref().and_then(|user| written_as_principal("user", user)))
    }

    fn key(&self, _: &str, spec: &Spec) -> String {
        let part = |(path, name): (&str, &str)| format!("{path}={}", name.replace('%', "%25").replace(',', "%2C"));
        Vec::from_iter(spec.parts().map(part)).join(",")
    }

    fn fields(&self, _: &str, spec: &Spec) -> Fields {
        let limit = |(path, text): (&'static str, &str)| {
            (path, amount(path, text).map_or_else(|_| text.to_owned(), |amount| spelled(path, amount)))
        };
        let fields = spec.parts().map(|(path, name)| (path, name.to_owned())).chain(spec.limits().map(limit));
        fields.map(|(path, value)| (path.to_owned(), Text::Plain(value))).collect()
    }

    async fn observe(
        &self,
        admin: &Self::Client,
        targets: &[Target<'_, Spec>],
    ) -> Result<Vec<Observation>, ProviderError> {
        let quotas = admin.quotas(targets.iter().any(|target| target.confirming)).await?;
        let read = |target: &Target<Spec>| {
            let (entity, limits) = quotas.get_key_value(&entity_of(target.key))?;
            let mut live = Live::default();
            fields_of(entity, limits).for_each(|(path, value)| live.set(path, value));
            // An entity that has only other people's limits is not this quota.
            let is_ours = |path: &&str| target.exclusive || target.paths().contains(path);
            LIMIT_PATHS.iter().copied().filter(is_ours).any(|path| live.fields.contains_key(path)).then_some(live)
        };
        Ok(targets.iter().map(|target| read(target).into()).collect())
    }

    fn review(&self, target: &Target<'_, Spec>, _: &Live, diff: &mut Diff) {
        self.review_create(target, diff);
    }

    fn review_create(&self, target: &Target<'_, Spec>, diff: &mut Diff) {
        // `cautions` does not see what a reference such as `$(KafkaUser/NAME.principal)` gives.
        if let Some(user) = target.spec.and_then(|spec| spec.user.as_ref()?.strip_prefix("User:")) {
            diff.warnings.push(format!("it does not limit the user {user}, as `user` takes a name and no principal"));
        }
        if entity_of(target.key).values().all(Option::is_none) {
            let new = |change: &&mut Change| LIMIT_PATHS.contains(&change.path.as_str()) && change.live.is_none();
            for change in diff.changes.iter_mut().filter(new) {
                change.effect = Effect::Risk("it limits every client that has no quota of its own".into());
            }
        }
    }

    async fn preflight(&self, admin: &Self::Client, proposals: &[Proposal<'_, Spec>]) -> Vec<Verdict> {
        let asked =
            proposals.iter().map(|proposal| alter(admin, &proposal.target, proposal.changes, Mode::ValidateOnly));
        join_all(asked.collect::<Vec<_>>()).await.into_iter().map(Verdict::from).collect()
    }

    async fn create(&self, admin: &Self::Client, _: &Spec, job: &Job<'_, Spec>) -> Result<Created, ProviderError> {
        alter(admin, &job.target, job.changes, Mode::Write).await.map(|()| Created::default())
    }

    async fn update(&self, admin: &Self::Client, _: &Spec, _: &Live, job: &Job<'_, Spec>) -> Result<(), ProviderError> {
        alter(admin, &job.target, job.changes, Mode::Write).await
    }

    async fn delete(
        &self,
        admin: &Self::Client,
        _: &Live,
        job: &Job<'_, Spec>,
        _: &DeletePermit,
    ) -> Result<(), ProviderError> {
        let removals: Vec<_> = job.target.applied.keys().map(|path| Change::new(path, None, None)).collect();
        alter(admin, &job.target, &removals, Mode::Write).await
    }
}

fn check_part(path: &str, name: &str) -> Option<FieldError> {
    let is_unfit = name.contains(char::is_control) || name.len() > i16::MAX as usize;
    let unfit = || FieldError::new(path, format!("`{path}` is up to 32767 bytes, with no control character"));
    FieldError::if_blank(path, name).or_else(|| is_unfit.then(unfit))
}

fn is_in_bytes(path: &str) -> bool {
    matches!(path, "produce" | "consume")
}

fn amount(path: &str, text: &str) -> Result<f64, String> {
    let amount = match text.trim().parse::<f64>() {
        Ok(amount) => amount,
        Err(_) if is_in_bytes(path) => parse_size(text)? as f64,
        Err(_) => return Err(format!("`{text}` is not a number")),
    };
    if !(amount.is_finite() && amount > 0.0) {
        Err(format!("`{path}` must be above 0; leave it out for no limit"))
    } else if amount.fract() != 0.0 && (is_in_bytes(path) || path == CONNECTION_RATE) {
        Err(format!("`{path}` must be a whole number"))
    } else {
        Ok(amount)
    }
}

fn spelled(path: &str, amount: f64) -> String {
    // Kafka keeps a limit as a double, which is exact up to here.
    let is_count = amount.fract() == 0.0 && (0.0..2f64.powi(53)).contains(&amount);
    if is_in_bytes(path) && is_count { exact_size(amount as u64) } else { amount.to_string() }
}

fn entity_of(key: &str) -> Entity {
    let part = |part: &str| {
        let (path, name) = part.split_once('=')?;
        let (_, entity_type) = PARTS.iter().find(|(known, _)| *known == path)?;
        Some(((*entity_type).to_owned(), (name != DEFAULT).then(|| name.replace("%2C", ",").replace("%25", "%"))))
    };
    key.split(',').filter_map(part).collect()
}

/// As a spec has them. Limits that only some vendor knows are left out.
pub fn fields_of<'q>(entity: &'q Entity, limits: &'q Limits) -> impl Iterator<Item = (&'static str, String)> {
    let part =
        |(path, word): &(&'static str, &str)| Some((*path, entity.get(*word)?.as_deref().unwrap_or(DEFAULT).into()));
    let limit = |(path, key): &(&'static str, &str)| Some((*path, spelled(path, *limits.get(*key)?)));
    PARTS.iter().filter_map(part).chain(LIMITS.iter().filter_map(limit))
}

async fn alter(
    admin: &dyn QuotaAdmin,
    target: &Target<'_, Spec>,
    changes: &[Change],
    mode: Mode,
) -> Result<(), ProviderError> {
    let mut limits = Vec::new();
    for Change { path, desired, .. } in changes {
        if let Some((_, key)) = LIMITS.iter().find(|(known, _)| known == path) {
            let amount = desired.as_ref().map(|text| amount(path, text)).transpose();
            limits.push((*key, amount.map_err(ProviderError::refused)?));
        }
    }
    admin.alter_quota(&entity_of(target.key), &limits, mode).await
}
