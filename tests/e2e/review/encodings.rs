//! Specs as people really save them give the same result as clean ones, or name the cause.

use serde_json::Value;

use crate::harness::Project;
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
    project.write("secret", utf16("\u{feff}hunter22\r\n", u16::to_le_bytes));
    project.run_direct("plan").says("AWS_SECRET_FILE names secret").says("UTF-8");
}
