use serde_json::Value;

use super::brokers;
use crate::providers::kafka::adopt::user::draft;
use crate::providers::kafka::user::KafkaUser;
use crate::providers::kafka::user_admin::{Login, Scram};
use crate::resource::{Conversion, Convertible, Import, Instances, Placeholder, Released, TerraformType};

const MONGEY_TYPE: &str = "kafka_user_scram_credential";

impl Convertible for KafkaUser {
    const TYPES: &'static [TerraformType] = &[TerraformType {
        names: &[MONGEY_TYPE],
        carried: &["username", "scram_mechanism", "scram_iterations", "password", "password_wo"],
        computed: &["id", "password_wo_version"],
        unsupported: &[],
    }];

    /// A write-only password is not in the state. The spec then has none, and the user keeps it.
    fn convert(&self, instances: &Instances<'_>) -> Vec<Conversion> {
        instances.convert_each(|instance| {
            let mechanism = instance.require("scram_mechanism")?;
            let mechanism = Scram::named(mechanism).ok_or_else(|| format!("Kafka has no mechanism `{mechanism}`"))?;
            let login = Login { user: instance.require("username")?.to_owned(), mechanism };
            let password = instance.text("password").map_or(Value::Null, |it| Placeholder::secret(Some(it)));
            Ok((brokers(instance), draft(&login, instance.number("scram_iterations"), password)))
        })
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        let login = Login::of_key(released.key).filter(|login| !login.user.contains('|'));
        let login = login.ok_or("the provider's id cannot hold a name with `|`")?;
        Ok(vec![Import::new(MONGEY_TYPE, format!("{}|{}", login.user, login.mechanism.name()))])
    }
}
