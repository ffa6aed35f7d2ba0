//! The files that make Terraform let go of what was adopted.

use std::collections::{BTreeMap, HashSet};

use super::Tfstate;
use crate::adopt::{NewFile, OutFolder, Outcome, Standing};

const FOR_TERRAFORM: &str = "\
# Makes Terraform 1.7 or later forget these resources, and destroy none of them.
# Delete their `resource` blocks, keep their `provider` blocks, put this file beside the others,
# and run `terraform apply`. With OpenTofu, put the .tofu file of this name there too: it is read instead.
";

/// OpenTofu before 1.10 refuses `lifecycle` in a `removed` block, and Terraform destroys without it. So no one text
/// serves both, and this one has an ending that Terraform does not read.
const FOR_OPENTOFU: &str = "\
# Makes OpenTofu 1.8 or later forget these resources, and destroy none of them.
# Delete their `resource` blocks, keep their `provider` blocks, put this file beside the others,
# and run `tofu apply`. NEVER rename it to .tf: Terraform would take these blocks as orders to destroy.
";

const FOR_A_SHELL: &str = "\
#!/bin/sh
# Makes Terraform forget these instances, and destroys none of them. For OpenTofu, set TERRAFORM=tofu.
# Run it in Terraform's folder, and delete them from the configuration before the next apply.
set -eu
";

/// Blocks for Terraform to apply, commands to run, and blocks for OpenTofu. Any one of them does it.
pub fn hand_off(tfstate: &Tfstate, outcomes: &[Outcome], out: &mut OutFolder) -> Vec<NewFile> {
    let ours = outcomes.iter().filter(|outcome| matches!(outcome.standing, Standing::Adopted | Standing::Managed));
    let adopted: HashSet<&String> = ours.flat_map(|outcome| &outcome.sources).collect();
    let mut blocks: BTreeMap<&str, (Vec<&str>, bool)> = BTreeMap::new();
    for instance in tfstate.state.instances() {
        let whole = !tfstate.unusable_blocks.contains(&instance.block);
        let (addresses, whole) = blocks.entry(&instance.block).or_insert((Vec::new(), whole));
        match adopted.contains(&instance.address) {
            true => addresses.push(&instance.address),
            false => *whole = false,
        }
    }
    blocks.retain(|_, (addresses, _)| !addresses.is_empty());
    if blocks.is_empty() {
        return Vec::new();
    }
    let [mut terraform, mut opentofu, mut script] = [FOR_TERRAFORM, FOR_OPENTOFU, FOR_A_SHELL].map(String::from);
    for (block, (addresses, whole)) in blocks {
        let words = addresses.iter().map(|address| format!("'{}'", address.replace('\'', r"'\''")));
        let words: Vec<_> = words.collect();
        // Each command rewrites the whole state, so one takes as many instances as a command line surely holds.
        for chunk in words.chunks(200) {
            script += &format!("\"${{TERRAFORM:-terraform}}\" state rm {}\n", chunk.join(" \\\n  "));
        }
        let removed = |more: &str| match whole {
            true => format!("\nremoved {{\n  from = {block}\n{more}}}\n"),
            false => format!(
                "\n# Only some instances of {block} were adopted, and a `removed` block takes all or none.\n\
                 # Keep its `resource` block for the others, and use its commands in the hand-off script.\n"
            ),
        };
        terraform += &removed("  lifecycle {\n    destroy = false\n  }\n");
        opentofu += &removed("");
    }
    out.files("hand-off", [("tf", terraform), ("sh", script), ("tofu", opentofu)]).into()
}
