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
mod paths;
#[cfg(test)]
mod property_tests;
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

/// Loading specs and parsing replies is mostly allocation, and musl's own allocator is slow.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    if cfg!(windows) {
        // The main thread has 1 MiB of stack there, and the limits on nesting count on the 8 MiB of other systems.
        let thread = std::thread::Builder::new().stack_size(8 << 20).spawn(cli::main);
        return thread.map_or_else(|_| cli::main(), |thread| thread.join().unwrap_or(std::process::ExitCode::FAILURE));
    }
    cli::main()
}
