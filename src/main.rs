mod access;
mod address;
mod adopt;
mod ci;
mod cli;
mod clock;
mod cloud_client;
mod digest;
mod engine;
mod entra;
mod environment;
mod expression;
mod gate;
mod history;
mod http;
#[cfg(test)]
mod manual;
mod offsets;
#[cfg(test)]
mod properties;
mod providers;
mod report;
mod resource;
mod rules;
mod sandbox;
mod scope;
mod secret;
mod selector;
mod spec;
mod state;
mod sync;
mod text_file;
mod tls;
mod units;
mod words;
mod yaml;

fn main() -> std::process::ExitCode {
    cli::main()
}
