use super::exit::Exit;
use crate::report::Ui;

pub fn run(ui: &Ui) -> Exit {
    ui.json(&crate::spec::json_schema(&crate::providers::registry()));
    Exit::Done
}
