//! Lets connectors and Tableflow assume a role in an AWS account.

use serde_json::Value;

use super::rows::ENVIRONMENT;
use super::table::{Hooks, NAME, Row, Table, Update, Variants};

pub static TABLE: Table = Table {
    root: "",
    update: Update::Never,
    name: NAME.limited(0, 60),
    rows: &[
        ENVIRONMENT,
        Row::given(
            "aws.customer_role_arn",
            "The ARN of the IAM role that Confluent assumes. Its trust policy needs the outputs `iam_role_arn` and \
             `external_id`.",
        )
        .at("customer_iam_role_arn"),
    ],
    variants: Variants { at: "config", kinds: &[("aws", "AwsIntegrationConfig")] },
    outputs: &[("iam_role_arn", "/config/iam_role_arn"), ("external_id", "/config/external_id")],
    terraform: &["confluent_provider_integration"],
    computed: &["usages"],
    hooks: &Integration,
    ..Table::in_environment("ProviderIntegration", "a provider integration", "pim/v1/integrations")
};

struct Integration;

impl Hooks for Integration {
    fn finish(&self, body: &mut Value) {
        body["provider"] = "AWS".into();
    }
}
