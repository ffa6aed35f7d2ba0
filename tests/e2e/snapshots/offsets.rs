use super::Transcript;
use crate::offsets::{at, on_cloud};

#[test]
fn offsets() {
    let (project, mut transcript) = (on_cloud(), Transcript::default());
    project
        .write("to.json", serde_json::json!([at("orders", 0, 4), at("orders", 1, 20), at("orders", 2, 1)]).to_string());
    transcript.in_each_format(&project, "offsets show Connector/sink");
    transcript.in_each_format(&project, "offsets reset Connector/sink --to to.json --yes");
    transcript.run(&project, "offsets reset Connector/sink --to earliest");
    transcript.check("offsets");
}
