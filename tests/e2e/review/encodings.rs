//! Specs as people really save them give the same result as clean ones, or name the cause.

use serde_json::Value;

use crate::harness::{Project, Server};
use crate::kinds::kafka::{ACL, CONNECTOR, TOPIC, project, specs};

fn clean() -> String {
    let connector = CONNECTOR.replace("tasks.max: 1", "note: |\n      Zürich 東京\n      مرحبا 🙂");
    specs(&["# Café, Ελλάδα", TOPIC, ACL, &connector])
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

fn saved_as(bytes: impl AsRef<[u8]>) -> Project {
    let project = Project::empty();
    project.write("specs/Thèmes du jour.YML", bytes);
    project
}

fn plan(bytes: impl AsRef<[u8]>) -> Value {
    saved_as(bytes).run_direct("plan --sandbox -o json").succeeds().json()
}

#[test]
fn encodings_line_ends_letter_case_and_trailing_spaces_make_no_difference() {
    let text = clean();
    let expected = plan(&text);
    assert!(expected.to_string().contains(r"Zürich 東京\nمرحبا 🙂\n"), "{expected}");
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let padded =
        text.lines().map(|line| format!("{line}{}\n", if line.is_ascii() && !line.is_empty() { "  " } else { "" }));
    for (what, bytes) in [
        ("PowerShell 5", utf16(&windows, u16::to_le_bytes)),
        ("big-endian UTF-16", utf16(&windows, u16::to_be_bytes)),
        ("Notepad", windows.into_bytes()),
        ("carriage returns", text.replace('\n', "\r").into_bytes()),
        ("trailing spaces", padded.collect::<String>().into_bytes()),
        ("no last line end", text.trim_end().into()),
        ("extra separators", format!("---\n{text}\n---\n...\n").into_bytes()),
        (
            "letter case",
            text.replace("[read, describe]", "[READ, Describe]").replace(": topic,", ": TOPIC,").into_bytes(),
        ),
    ] {
        assert_eq!(plan(bytes), expected, "{what}");
    }
}

#[test]
fn a_mistake_is_found_on_the_same_line_however_the_file_is_saved() {
    let text = clean().replace("partitions: 3", "partitions: three");
    let line = text.lines().position(|line| line.contains("three")).unwrap() + 1;
    let windows = utf16(&format!("\u{feff}{}", text.replace('\n', "\r\n")), u16::to_le_bytes);
    for bytes in [windows, text.replace('\n', "\r").into_bytes(), text.into_bytes()] {
        let run =
            saved_as(bytes).run_direct("validate -o json").exits(1).says(&format!("{line} |   partitions: three"));
        assert_eq!(run.json()["errors"][0]["line"], line);
    }
}

#[test]
fn what_cannot_be_read_is_named() {
    let text = clean();
    for (bytes, cause) in [
        (b"kind: Preset\n# caf\xe9\n".to_vec(), "is not UTF-8 text, from line 2"),
        (utf16(TOPIC, u16::to_le_bytes), "is not UTF-8 text"),
        (text.replace("  partitions", "\tpartitions").into_bytes(), "indented with a tab"),
        (text.replace("  partitions", "\u{a0}\u{a0}partitions").into_bytes(), "a no-break space"),
        (text.replace("partitions: 3", "partitions:\u{a0}3").into_bytes(), "a no-break space"),
        (text.replace("retention.ms", "\u{200b}retention.ms").into_bytes(), "a zero-width space"),
        (text.replace("kind: KafkaAcl", "\u{feff}kind: KafkaAcl").into_bytes(), "a byte order mark"),
    ] {
        saved_as(bytes).run_direct("validate").exits(1).says(cause);
    }
}

#[test]
fn a_secret_file_gives_the_same_secret_whatever_it_ends_in() {
    let project = project(&[&CONNECTOR.replace("name: sink", "name: sink\nwait: none")]);
    let server = project.serve("{}");
    project.change("http://127.0.0.1:9", &server.url);
    project.set_env("API_SECRET", "the-api-secret");
    project.set_env("AWS_SECRET_FILE", "secret");
    project.write("secret", "hunter22");
    project.run_direct("apply --yes").succeeds();
    for (content, code) in [("hunter22\n", 0), ("\u{feff}hunter22\r\n", 0), ("hunter23\n", 2)] {
        project.write("secret", content);
        project.run_direct("plan --detailed-exitcode").exits(code).never_says("not checked");
    }
    project.write("secret", powershell("hunter22\n"));
    project.run_direct("plan --detailed-exitcode").succeeds().never_says("not checked");
    project.write("secret", b"hunter\xe9");
    project.run_direct("plan").says("AWS_SECRET_FILE names secret").says("UTF-8");
}

/// What `>` writes in Windows PowerShell.
fn powershell(text: &str) -> Vec<u8> {
    utf16(&format!("\u{feff}{}", text.replace('\n', "\r\n")), u16::to_le_bytes)
}

fn resave(project: &Project, file: &str) {
    project.write(file, powershell(&project.read(file)));
}

#[test]
fn a_project_file_scenario_saved_plan_and_state_may_be_utf_16() {
    let project = project(&[TOPIC]);
    project.apply();
    project.change("14d", "$(var.retention)");
    project.write("reconcile.yaml", powershell("vars: { retention: 7d }\n"));
    project.write("scenario.yaml", powershell("speed: 300\n"));
    project.run("plan --out plan.json --scenario scenario.yaml").succeeds().says("300 times").says("(7d)");
    resave(&project, "plan.json");
    resave(&project, ".reconcile/sandbox/state.json");
    assert_eq!(project.run("apply --plan plan.json").succeeds().writes().len(), 1);
}

#[test]
fn a_terraform_state_may_be_utf_16_in_a_file_or_a_pipe() {
    let project = Project::empty();
    let resource =
        r#"{ "mode": "managed", "type": "null_resource", "name": "zürich", "instances": [{ "attributes": {} }] }"#;
    let state = format!("{{ \"version\": 4,\n\"resources\": [{resource}] }}");
    let outputs = |bytes: Vec<u8>| {
        project.write("old.tfstate", bytes);
        ["old.tfstate", "-"].map(|source| {
            let mut adopt = project.command(&format!("adopt --from-terraform {source} --dry-run --sandbox"));
            adopt.stdin(std::fs::File::open(project.path("old.tfstate")).unwrap()).output().unwrap()
        })
    };
    let expected = outputs(state.clone().into_bytes());
    assert!(format!("{expected:?}").contains("null_resource"), "{expected:?}");
    assert_eq!(outputs(powershell(&state)), expected);
}

#[test]
fn client_properties_and_the_pem_that_they_name_are_read_however_they_are_saved() {
    let project = Project::with(&format!(
        "kind: Connection\nname: main\nspec: {{ type: kafka, properties_file: client.properties, retry_for: 0s }}\n---\n{TOPIC}"
    ));
    let _server = Server::start(project.command("sandbox serve --tls ca.pem"));
    resave(&project, "ca.pem");
    let text = "# Café\nbootstrap.servers=127.0.0.1:9\nsecurity.protocol=SSL\nssl.ca.location=ca.pem\n";
    for bytes in [text.replace('\n', "\r").into_bytes(), powershell(text), text.chars().map(|it| it as u8).collect()] {
        project.write("specs/client.properties", bytes);
        project.run_direct("plan").exits(3).says("no reply from 127.0.0.1:9");
    }
    project.write("specs/client.properties", b"bootstrap.servers=127.0.0.1:9\nsasl.password=hunter\0");
    project.run_direct("plan").exits(1).says("not UTF-8 text, from line 2").never_says("hunter");
}

#[test]
fn a_ca_file_may_be_utf_16() {
    let project = project(&[TOPIC]);
    let server = Server::start(project.command("sandbox serve --tls specs/ca.pem"));
    resave(&project, "specs/ca.pem");
    project.change("'http://127.0.0.1:9',", &format!("'{}', ca_file: ca.pem,", server.url));
    project.set_env("API_SECRET", "the-api-secret");
    project.run_direct("plan --detailed-exitcode").exits(2);
}
