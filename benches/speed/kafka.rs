//! The rows about topics, ACLs and connectors.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::estate::{Estate, RETENTION};
use crate::floor::{self, Call};
use crate::measure::{Sample, median};
use crate::no_change::{self, MAKE, PLAN};
use crate::report::Target::{AtLeast, AtMost};
use crate::report::{Contest, table};
use crate::site::{INSTANT, REALISTIC, Scheme, Site};
use crate::terraform::NOT_INSTALLED;
use crate::{Options, Outcome};

const KAFKA: &str = "/kafka/v3/clusters/lkc-bench";
const CONNECT: &str = "/connect/v1/environments/env-bench/clusters/lkc-bench";
const APPLY: &str = "apply --yes";
const RULE_WITH_A_PATTERN: &str = r"
kind: Rule
name: topic-names
spec:
  applies_to: [KafkaTopic]
  check: name.matches(r'^\w+-\w+$')
  message: a topic's name is two words
";
const RULES_OVER_RESOURCES: &str = "
kind: Rule
name: topics-exist
spec:
  applies_to: [KafkaAcl]
  check: spec.rules.all(r, resources.exists(t, t.kind == 'KafkaTopic' && t.name == r.name))
  message: it names no declared topic
---
kind: Rule
name: declared-once
spec:
  applies_to: [KafkaTopic]
  check: resources.exists_one(t, t.kind == kind && t.name == name)
  message: another cluster has a topic of this name
";

fn absence(options: &Options) -> &'static str {
    if options.confluent_provider.is_some() { NOT_INSTALLED } else { "pass --confluent-provider" }
}

pub fn plan(options: &Options) -> Outcome {
    let estate = Estate {
        topics: options.scaled(2000),
        grants: options.scaled(2000),
        connectors: options.scaled(40),
        password: None,
    };
    let site = Site::serve(options, Scheme::Http, INSTANT)?;
    estate.declare(&site)?;
    let terraform = estate.terraform(options, &site)?;
    site.run(MAKE)?;
    terraform.iter().try_for_each(|terraform| terraform.refresh(&site, &estate.terraform_state()))?;
    let reads = [vec![
        Call::get(format!("{KAFKA}/topics")),
        Call::get(format!("{KAFKA}/topics/-/configs")),
        Call::get(format!("{KAFKA}/acls?principal=UserV2:*")),
        Call::get(format!("{CONNECT}/connectors?expand=info,status,id")),
    ]];
    let contest = no_change::hold(options, site, terraform, &reads)?;
    let Estate { topics, grants, connectors, .. } = estate;
    let title = format!("No-change plan: {topics} topics, {} ACL entries, {connectors} connectors", 3 * grants);
    contest.print(&title, absence(options));
    AtMost(1.5).judge(options, "Times the floor", contest.times_the_floor());
    AtMost(60.0).judge(options, "Peak MiB", contest.reconcile.peak_mib);
    if let Some(ratio) = contest.times_faster() {
        AtLeast(150.0).judge(options, "Times faster than Terraform", ratio);
    }
    Ok(())
}

/// Each contender gets an empty cluster.
fn create_topics(options: &Options, limit: Option<u32>) -> Outcome<Contest> {
    let estate = Estate { topics: options.scaled(2000), ..Estate::default() };
    let scenario = limit.map_or(REALISTIC.to_owned(), |limit| format!("{REALISTIC}rate_limit: {limit}\n"));
    let fresh = || Site::serve(options, Scheme::Http, &scenario);
    let list = || vec![Call::get(format!("{KAFKA}/topics"))];
    let creates = (0..estate.topics).map(|n| {
        let configs = json!([{ "name": "retention.ms", "value": RETENTION }]);
        let topic = json!({ "topic_name": format!("topic-{n}"), "partitions_count": 3, "configs": configs });
        Call::post(format!("{KAFKA}/topics"), &topic)
    });
    let stages = [list(), creates.collect(), list()];
    let contest = Contest::hold(options, || {
        let site = fresh()?;
        estate.declare(&site)?;
        let reconcile = site.run(APPLY)?;
        site.run(PLAN)?;
        let floor = floor::run(&fresh()?, &stages, limit)?;
        let site = fresh()?;
        let terraform = estate.terraform(options, &site)?.map(|terraform| terraform.apply(&site)).transpose()?;
        Ok(Contest { reconcile, floor, terraform })
    })?;
    let limit = limit.map(|limit| format!(", at {limit} requests a second")).unwrap_or_default();
    contest.print(&format!("Create {} topics{limit}", estate.topics), absence(options));
    Ok(contest)
}

pub fn create(options: &Options) -> Outcome {
    AtMost(1.5).judge(options, "Times the floor", create_topics(options, None)?.times_the_floor());
    Ok(())
}

pub fn limited(options: &Options) -> Outcome {
    let contest = create_topics(options, Some(100))?;
    AtMost(1.2).judge(options, "Times the floor", contest.times_the_floor());
    AtMost(5.0).judge(options, "Per cent refused", 100.0 * contest.reconcile.refused / contest.reconcile.requests);
    Ok(())
}

pub fn scale(options: &Options) -> Outcome {
    const COMMANDS: [(&str, &str); 11] = [
        ("validate", "validate"),
        ("render", "render"),
        ("apply", APPLY),
        ("plan", PLAN),
        ("status", "status"),
        ("state list", "state list"),
        ("history", "history"),
        ("access", "access --topic topic-1"),
        ("adopt", "adopt --state adopted.json"),
        ("discovery", "adopt --discover --dry-run -f connections.yaml --out found --state none.json"),
        ("destroy", "destroy --yes --allow-data-loss *"),
    ];
    let sizes = [options.scaled(2000), 10 * options.scaled(2000)];
    let mut samples: [[Vec<Sample>; 2]; COMMANDS.len()] = Default::default();
    for _ in 0..options.runs {
        for (size, topics) in sizes.into_iter().enumerate() {
            let site = Site::serve(options, Scheme::Http, REALISTIC)?;
            Estate::default().declare(&site)?;
            std::fs::rename(site.path("specs/estate.yaml"), site.path("connections.yaml"))?;
            Estate { topics, grants: topics, ..Estate::default() }.declare(&site)?;
            for ((_, arguments), samples) in COMMANDS.iter().zip(&mut samples) {
                samples[size].push(site.run(arguments)?);
            }
        }
    }
    let medians = samples.map(|sizes| sizes.map(|samples| Sample::median(&samples)));
    let by_command = || COMMANDS.iter().map(|(name, _)| *name).zip(medians);
    let rows =
        by_command().flat_map(|(name, pair)| sizes.map(|topics| format!("{name}, {topics}")).into_iter().zip(pair));
    table(&format!("{} topics against {}, each with three ACL entries", sizes[1], sizes[0]), rows);
    for (name, [small, large]) in by_command() {
        AtMost(11.0).judge(options, &format!("{name}, times the time"), large.seconds / small.seconds);
        AtMost(11.0).judge(options, &format!("{name}, times the memory"), large.peak_mib / small.peak_mib);
        if name == "apply" {
            AtMost(300.0).judge(options, "apply, peak MiB", large.peak_mib);
        }
    }
    Ok(())
}

/// What a distinct secret in each connector adds to a plan.
pub fn secrets(options: &Options) -> Outcome {
    let connectors = options.scaled(500);
    let applied = |password| -> Outcome<Site> {
        let mut site = Site::serve(options, Scheme::Http, INSTANT)?;
        site.secrets.extend((0..connectors).map(|n| (format!("PASSWORD_{n}"), format!("not-a-password-{n}"))));
        site.secrets.push(("RECONCILE_STATE_KEY".into(), format!("{}=", "A".repeat(43))));
        Estate { connectors, password, ..Estate::default() }.declare(&site)?;
        site.run(&format!("{APPLY} --wait stable_for=0s"))?;
        site.switch_to(REALISTIC)?;
        Ok(site)
    };
    let mut rows = applied(None)?.compare(options, &[("without secrets", PLAN.into())])?;
    let mut site = applied(Some("$(secret.PASSWORD_{n})"))?;
    rows.extend(site.compare(options, &[("with secrets", PLAN.into())])?);
    site.secrets.pop();
    rows.extend(site.compare(options, &[("with secrets, and no state key", PLAN.into())])?);
    table(&format!("No-change plan: {connectors} connectors"), rows.clone());
    AtMost(2.0).judge(options, "Times the plan without secrets", rows[1].1.seconds / rows[0].1.seconds);
    Ok(())
}

/// What one rule with a regular expression adds to `validate`.
pub fn rule(options: &Options) -> Outcome {
    let estate = Estate { topics: options.scaled(20_000), ..Estate::default() };
    let site = Site::serve(options, Scheme::Http, REALISTIC)?;
    estate.declare(&site)?;
    site.write("rule.yaml", RULE_WITH_A_PATTERN)?;
    let commands = [("plain", "validate".into()), ("with the rule", "validate -f specs -f rule.yaml".into())];
    let rows = site.compare(options, &commands)?;
    table(&format!("Validate {} topics", estate.topics), rows.clone());
    AtMost(1.5).judge(options, "Times the CPU", rows[1].1.cpu_seconds / rows[0].1.cpu_seconds);
    Ok(())
}

/// What `--unmanaged`, overlays and a rule over `resources` each add to a plan.
pub fn platform(options: &Options) -> Outcome {
    let estate = Estate { topics: options.scaled(20_000), grants: options.scaled(2000), ..Estate::default() };
    let site = Site::serve(options, Scheme::Http, REALISTIC)?;
    estate.declare(&site)?;
    site.run(APPLY)?;
    // Each fits every topic, so all are merged into all.
    let overlay = |n| {
        let defaults =
            format!("{{ labels: {{ label-{n}: any }}, spec: {{ config: {{ retention.ms: {RETENTION} }} }} }}");
        format!(
            "kind: Overlay\nname: overlay-{n}\nspec: {{ applies_to: [KafkaTopic/topic-*], defaults: {defaults} }}\n---\n"
        )
    };
    site.write("overlays.yaml", &(0..20).map(overlay).collect::<String>())?;
    site.write("rules.yaml", RULES_OVER_RESOURCES)?;
    let variants = [
        ("plain", ""),
        ("--unmanaged", "--unmanaged"),
        ("20 overlays", "-f specs -f overlays.yaml"),
        ("rules over `resources`", "-f specs -f rules.yaml"),
    ];
    let rows = site.compare(options, &variants.map(|(name, flags)| (name, format!("{PLAN} {flags}"))))?;
    table(&format!("No-change plan: {} topics, {} ACL entries", estate.topics, 3 * estate.grants), rows.clone());
    for (name, sample) in &rows[1..] {
        AtMost(2.0).judge(options, &format!("{name}, times the plain plan"), sample.seconds / rows[0].1.seconds);
    }
    Ok(())
}

pub fn flapping(options: &Options) -> Outcome {
    const POLL_MS: u64 = 2000;
    const STABLE_MS: u64 = 5000;
    let estate = Estate { connectors: options.scaled(40), ..Estate::default() };
    // Each fails for longer than a poll interval, so no failure goes unseen.
    let stages =
        |n: u64| [("PROVISIONING", 500 + 70 * n), ("RUNNING", 1500), ("FAILED", 2500 + 130 * n), ("RUNNING", 0)];
    let script = |n| {
        let states = stages(n).map(|(state, lasts)| json!({ "state": state, "for": format!("{lasts}ms") }));
        json!({ "resource": format!("Connector/connector-{n}"), "states": states })
    };
    let scenario = format!("{REALISTIC}scripts: {}\n", (0..estate.connectors as u64).map(script).collect::<Value>());
    let last_heals: u64 = stages(estate.connectors as u64 - 1).iter().map(|(_, lasts)| lasts).sum();
    let stable_after = Duration::from_millis(last_heals + STABLE_MS).as_secs_f64();
    let apply =
        format!("{APPLY} --wait interval={POLL_MS}ms --wait max_interval={POLL_MS}ms --wait stable_for={STABLE_MS}ms");

    let (mut samples, mut delays) = (Vec::new(), Vec::new());
    for _ in 0..options.runs {
        let site = Site::serve(options, Scheme::Http, &scenario)?;
        estate.declare(&site)?;
        let (sample, since_first_create) = timed_from_first_write(&site, &apply)?;
        samples.push(sample);
        delays.push(since_first_create.as_secs_f64() - stable_after);
    }
    let title =
        format!("{} flapping connectors, the last stable {stable_after:.2} s after its create", estate.connectors);
    table(&title, [("reconcile".into(), Sample::median(&samples))]);
    AtMost(1.0).judge(options, "Poll intervals late", median(delays) * 1000.0 / POLL_MS as f64);
    Ok(())
}

/// Scripts start at each create. Counting from the first of those can only make the run look later.
fn timed_from_first_write(site: &Site, arguments: &str) -> Outcome<(Sample, Duration)> {
    let ended = AtomicBool::new(false);
    std::thread::scope(|scope| {
        let watcher = scope.spawn(|| {
            while !site.has_seen_a_write() && !ended.load(Ordering::SeqCst) {
                std::thread::sleep(Duration::from_millis(2));
            }
            Instant::now()
        });
        let sample = site.run(arguments);
        ended.store(true, Ordering::SeqCst);
        Ok((sample?, watcher.join().map_err(|_| "the watcher panicked")?.elapsed()))
    })
}
