//! Shared state on moto and on Azurite.

use crate::shared_state::promises::keeps_its_promises;

keeps_its_promises!(s3, Moto, #[ignore = "needs moto: run tests/real/stores/run"]);
keeps_its_promises!(azure, Azurite, #[ignore = "needs Azurite: run tests/real/stores/run"]);
