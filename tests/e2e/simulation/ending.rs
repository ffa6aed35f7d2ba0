//! The end of a history: the user clears what the manual says is in the way, and one apply must then converge.

use super::catalog::{FIRST_PRIMARY, FIRST_REPLICA, GENERATED, SHRINKING};
use super::census::Object;
use super::promises::exactly_what_is_declared;
use super::request::{Request, Verb};
use super::specs::Removal;
use super::stage::Stage;
use super::strangers::CONTAINERS;
use super::team::{Record, Team};
use super::verdict::{Rule, Verdict};
use crate::kinds::apache::users::accepts;

pub fn play(stage: &mut Stage) -> Verdict {
    stage.census.outlast_the_lag();
    // Long enough for a loaded machine, and short enough to end a wait that cannot succeed.
    stage.patience = 20_000;
    declare_what_must_stay(stage)?;
    stage.write_specs(Team::Main);
    put_the_records_right(stage)?;

    let mut request = last_request(stage);
    let mut apply = stage.run_calmly(&request.arguments(), &request)?;
    // By design: only the user can say whose an object is that stands under the name of an interrupted create.
    if apply.stdout.contains("may be someone else's") {
        forget_intents_for_foreign_objects(stage)?;
        declare_our_blocked_intents(stage, &apply.stdout)?;
        request = last_request(stage);
        stage.run_calmly("adopt", &Request::to(Verb::Adopt))?;
        apply = stage.run_calmly(&request.arguments(), &request)?;
    }
    // By design: without an id, an object that has changed since its delete was sent may be another.
    if apply.stdout.contains("may be a later object") {
        for record in stage.records()?.into_iter().filter(|record| record.status == "deleting") {
            forget(stage, record)?;
        }
    }
    // By design: a change behind a connection whose key was still to be made has been in no plan.
    if apply.stderr.contains("run apply again to review that") || apply.stdout.contains("kept until a later apply") {
        apply = stage.run_calmly(&request.arguments(), &request)?;
    }
    // By design: a deleted parent looks like a lost right, so only the user can say that what was in it is gone.
    let asks_to_forget = |line: &&str| line.contains("`reconcile state forget` what was in it");
    let asked: String = apply.stderr.lines().chain(apply.stdout.lines()).filter(asks_to_forget).collect();
    if !asked.is_empty() {
        let is_gone = |record: &Record| asked.contains(&record.address) && !stage.census.holds(record.slot.name);
        for record in Vec::from_iter(stage.records()?.into_iter().filter(is_gone)) {
            forget(stage, record)?;
        }
        apply = stage.run_calmly(&request.arguments(), &request)?;
    }
    // By design: a switchover and half a destroy leave a primary that only a replace makes a replica again.
    if apply.stdout.contains("cannot be made a replica") && !stage.census.holds(FIRST_PRIMARY) {
        request.replace.push(stage.main.address(stage.main.document(FIRST_REPLICA)));
        apply = stage.run_calmly(&request.arguments(), &request)?;
    }
    // By design: a mirror that was failed over, and has lost its link since, is a plain topic.
    if apply.stdout.contains("cannot become a mirror") {
        // If no run saw it as a mirror, nothing shows that the topic is ours.
        if apply.stdout.contains("cannot become a mirror; it is not in the state either") {
            stage.run_calmly("adopt", &Request::to(Verb::Adopt))?;
        }
        let mirrors = stage.main.managed().filter(|document| document.slot.kind == "MirrorTopic");
        request.replace.extend(mirrors.map(|document| stage.main.address(document)));
        apply = stage.run_calmly(&request.arguments(), &request)?;
    }
    Rule::Convergence.requires(apply.code == Some(0), || "an apply without trouble failed".into())?;
    let plan = stage.run_calmly("plan --detailed-exitcode", &Request::default())?;
    Rule::Convergence.requires(plan.code == Some(0), || "the plan is not empty after a clean apply".into())?;
    the_generated_password_works(stage)?;
    exactly_what_is_declared(&stage.main, &stage.census.objects, &stage.records()?)
}

fn forget(stage: &mut Stage, record: Record) -> Verdict {
    stage.run_calmly(&format!("state forget {}", record.address), &Request::to(Verb::Forget(record.address))).map(drop)
}

fn last_request(stage: &Stage) -> Request {
    let mut request = Request::apply(&stage.main, true);
    let lost = stage.main.managed().filter(|document| stage.lost.iter().any(|name| name == document.slot.name));
    request.replace.extend(lost.map(|document| stage.main.address(document)));
    request
}

fn the_generated_password_works(stage: &Stage) -> Verdict {
    let Some(document) = stage.main.managed().find(|document| document.slot.name == GENERATED) else { return Ok(()) };
    let password = stage.project.run(&format!("output {}.password", stage.main.address(document))).stdout;
    let works = |user: &Object| accepts(&serde_json::from_str(&user.stored).unwrap(), password.trim());
    Rule::Success.requires(stage.census.find(GENERATED).is_some_and(works), || {
        format!("the password of `{GENERATED}` in the state is not the server's")
    })
}

fn is_foreign(object: &Object) -> bool {
    !object.owners.contains(&Team::Main)
}

fn forget_intents_for_foreign_objects(stage: &mut Stage) -> Verdict {
    for record in stage.records()?.into_iter().filter(|record| record.status == "creating") {
        if stage.census.objects.iter().any(|object| object.name == record.slot.name && is_foreign(object)) {
            forget(stage, record)?;
        }
    }
    Ok(())
}

/// Our create went through and someone has changed the object since, so the plan asks to declare and adopt it.
fn declare_our_blocked_intents(stage: &mut Stage, plan: &str) -> Verdict {
    for record in stage.records()?.into_iter().filter(|record| record.status == "creating") {
        if plan.contains(&format!("blocked {}\n", record.address)) && !stage.main.document(record.slot.name).declared {
            stage.main.declare(record.slot.name);
            stage.main.drop_removals_of_the_declared();
            stage.write_specs(Team::Main);
        }
    }
    Ok(())
}

/// What is protected, or holds someone else's object, cannot be pruned.
fn declare_what_must_stay(stage: &mut Stage) -> Verdict {
    let records = stage.records()?;
    let Stage { area, main, census, touched, .. } = stage;
    records.iter().filter(|record| record.protect).for_each(|record| main.declare(record.slot.name));
    for object in census.objects.iter().filter(|object| is_foreign(object)) {
        let container = CONTAINERS.iter().filter(|(name, _)| *name == object.name).map(|(_, container)| container);
        let needs = area.slots.iter().filter(|slot| slot.name == object.name).flat_map(|slot| slot.needs);
        container.chain(needs).for_each(|name| main.declare(name));
    }
    for document in &mut main.documents {
        let name = document.slot.name;
        document.external &= census.holds(name);
        let is_protected =
            document.protect == Some(true) || records.iter().any(|it| it.slot.name == name && it.protect);
        // A protected key is not rotated.
        document.generation *= u64::from(!is_protected);
        // A protected topic can only grow, and a registry does not go back to the version before someone else's.
        let is_overtaken = document.slot.kind == "Schema" && touched.iter().any(|it| it == name);
        document.edits += usize::from(is_overtaken || (name == SHRINKING && is_protected && document.edits % 2 == 1));
    }
    main.drop_removals_of_the_declared();
    main.removed.retain(|_, removal| matches!(removal, Removal::Plain | Removal::WithData));
    Ok(())
}

/// Drops the record that a move to another URL left behind, and adopts what is declared and someone else's.
fn put_the_records_right(stage: &mut Stage) -> Verdict {
    let mut forgot = false;
    for record in stage.records()? {
        let document = stage.main.document(record.slot.name);
        if document.declared && document.has_left(&record) {
            let arguments = format!("state forget {} --scope {}", record.address, record.scope);
            stage.run_calmly(&arguments, &Request::to(Verb::Forget(record.address)))?;
            forgot = true;
        }
    }
    let mut foreign = stage.census.objects.iter().filter(|object| is_foreign(object));
    if forgot || foreign.any(|object| stage.main.managed().any(|document| document.names(object))) {
        stage.run_calmly("adopt", &Request::to(Verb::Adopt))?;
    }
    Ok(())
}
