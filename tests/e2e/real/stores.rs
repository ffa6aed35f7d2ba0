//! Shared state on moto, MinIO and Azurite.

use crate::shared_state::promises::{APPLY, assert_converged, keeps_its_promises};
use crate::shared_state::team::{Backend, STORE_SECRET, Team, start};

keeps_its_promises!(s3, Moto, #[ignore = "needs moto: run tests/real/stores/run"]);
keeps_its_promises!(minio, Minio, #[ignore = "needs MinIO: run tests/real/stores/run"]);
keeps_its_promises!(azure, Azurite, #[ignore = "needs Azurite: run tests/real/stores/run"]);

/// The gateway of the other tests passes requests on one at a time. Here the store itself has to settle the races.
#[test]
#[ignore = "needs MinIO: run tests/real/stores/run"]
fn applies_that_race_on_minio_lose_no_record() {
    let team = Team::new(Backend::Minio, "");
    let members: Vec<_> = (0..8).map(|number| team.member(&format!("member{number}"), 3)).collect();
    let endpoint = format!("http://{}", std::env::var("RECONCILE_TEST_MINIO").unwrap());
    members.iter().for_each(|member| member.set_env("AWS_ENDPOINT_URL", &endpoint));
    let mut runs: Vec<_> = members.iter().map(|member| start(member, &format!("{APPLY} --lock-timeout 5m"))).collect();
    runs.iter_mut().map(|run| run.finish()).for_each(|(code, output)| assert_eq!(code, Some(0), "{output}"));
    assert_eq!(team.cloud.writes(), 24);
    assert_converged(&members[0], 24);
}

#[test]
#[ignore = "needs MinIO: run tests/real/stores/run"]
fn a_wrong_key_on_minio_is_no_empty_state() {
    let team = Team::new(Backend::Minio, "");
    let member = team.member("orders", 1);
    member.set_env("AWS_SECRET_ACCESS_KEY", &format!("{STORE_SECRET}-either"));
    member.run_direct("plan --env prod").exits(1).says("SignatureDoesNotMatch").never_says(STORE_SECRET);
}
