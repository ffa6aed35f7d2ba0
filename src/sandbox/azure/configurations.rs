//! Server parameters: a few of each sort, out of Azure's hundreds.

use serde_json::{Value, json};

use super::server::Server;
use super::{Answer, Call, no_route, not_found, require};
use crate::sandbox::exchange::Reply;

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Dynamic,
    Static,
    ReadOnly,
}

/// A name, a default, a type, the values allowed, and a sort.
type Entry = (&'static str, &'static str, &'static str, &'static str, Sort);

const CATALOGUE: [Entry; 24] = [
    ("array_nulls", "on", "Boolean", "on,off", Sort::Dynamic),
    ("autovacuum_max_workers", "3", "Integer", "1-262143", Sort::Static),
    (
        "azure.extensions",
        "",
        "Set",
        "citext,hstore,pg_cron,pg_stat_statements,pg_trgm,pgcrypto,postgis,uuid-ossp,vector",
        Sort::Dynamic,
    ),
    ("block_size", "8192", "Integer", "8192-8192", Sort::ReadOnly),
    ("idle_in_transaction_session_timeout", "0", "Integer", "0-2147483647", Sort::Dynamic),
    ("log_connections", "on", "Boolean", "on,off", Sort::Dynamic),
    ("log_min_duration_statement", "-1", "Integer", "-1-2147483647", Sort::Dynamic),
    ("log_statement", "none", "Enumeration", "none,ddl,mod,all", Sort::Dynamic),
    ("max_connections", "859", "Integer", "25-5000", Sort::Static),
    ("max_locks_per_transaction", "64", "Integer", "10-8388608", Sort::Static),
    ("max_prepared_transactions", "0", "Integer", "0-262143", Sort::Static),
    ("max_replication_slots", "10", "Integer", "2-262143", Sort::Static),
    ("max_wal_senders", "10", "Integer", "5-100", Sort::Static),
    ("max_worker_processes", "8", "Integer", "0-262143", Sort::Static),
    ("pgbouncer.default_pool_size", "50", "Integer", "1-4950", Sort::Dynamic),
    ("pgbouncer.enabled", "false", "Boolean", "true, false", Sort::Dynamic),
    ("pgbouncer.pool_mode", "transaction", "Enumeration", "session,transaction,statement", Sort::Dynamic),
    ("random_page_cost", "2", "Numeric", "0-1.79769e+308", Sort::Dynamic),
    ("require_secure_transport", "on", "Boolean", "on,off", Sort::Dynamic),
    (
        "shared_preload_libraries",
        "pg_stat_statements",
        "Set",
        "auto_explain,pg_cron,pg_stat_statements,pgaudit",
        Sort::Static,
    ),
    ("statement_timeout", "0", "Integer", "0-2147483647", Sort::Dynamic),
    ("timezone", "UTC", "String", "[A-Za-z0-9/+_-]+", Sort::Dynamic),
    ("wal_level", "replica", "Enumeration", "replica,logical", Sort::Static),
    ("work_mem", "4096", "Integer", "4096-2097151", Sort::Dynamic),
];

/// A source may not have more of these than a replica.
const SHARED_MEMORY: [&str; 5] = [
    "max_connections",
    "max_locks_per_transaction",
    "max_prepared_transactions",
    "max_wal_senders",
    "max_worker_processes",
];

/// PgBouncer's settings exist only while it is on.
fn catalogue_of(server: &Server) -> impl Iterator<Item = &'static Entry> + use<> {
    let pools = server.parameters.get("pgbouncer.enabled").is_some_and(|value| value.eq_ignore_ascii_case("true"));
    CATALOGUE.iter().filter(move |(name, ..)| pools || !name.starts_with("pgbouncer.") || *name == "pgbouncer.enabled")
}

impl Server {
    /// Its cores, and then its values of `SHARED_MEMORY`.
    pub fn capacity(&self) -> Vec<u64> {
        let sku = self.settings["sku"]["name"].as_str().unwrap_or_default();
        let cores = sku.split(|letter: char| !letter.is_ascii_digit()).find(|digits| !digits.is_empty());
        let bound = CATALOGUE.iter().filter(|(name, ..)| SHARED_MEMORY.contains(name));
        let values = bound.map(|(name, default, ..)| self.parameters.get(*name).map_or(*default, String::as_str));
        cores.into_iter().chain(values).map(|value| value.parse().unwrap_or_default()).collect()
    }
}

fn describe(server: &Server, (name, default, data_type, allowed, sort): &Entry) -> Value {
    // Azure's own settings read as a user's.
    let preset = (*name == "shared_preload_libraries").then_some("pg_cron,pg_stat_statements");
    let own = server.parameters.get(*name).map(String::as_str).or(preset);
    let properties = json!({
        "value": own.unwrap_or(default),
        "defaultValue": default,
        "dataType": data_type,
        "allowedValues": allowed,
        "source": if own.is_some() { "user-override" } else { "system-default" },
        "isDynamicConfig": *sort == Sort::Dynamic,
        "isReadOnly": *sort == Sort::ReadOnly,
        "isConfigPendingRestart": server.awaiting_restart.contains(*name),
    });
    server.describe_child("configurations", name, &properties)
}

impl Call<'_> {
    pub fn on_configurations(&mut self, mut server: Server, route: &[&str]) -> Answer {
        let before = server.clone();
        let find = |name: &str| {
            catalogue_of(&before).find(|entry| entry.0.eq_ignore_ascii_case(name)).ok_or_else(|| not_found(name))
        };
        match (self.request.method.as_str(), route) {
            ("GET", []) => self.page(catalogue_of(&server).map(|entry| describe(&server, entry))),
            ("GET", [name]) => Ok(Reply::json(200, &describe(&server, find(name)?))),
            ("PUT" | "PATCH", [name]) => {
                let (name, _, data_type, allowed, sort) = *find(name)?;
                let value = self.request.body["properties"]["value"].as_str();
                let listed = |value: &str| allowed.split(',').any(|choice| choice.trim().eq_ignore_ascii_case(value));
                let fits = |value: &str| !matches!(data_type, "Boolean" | "Enumeration") || listed(value);
                require(sort != Sort::ReadOnly && value.is_some_and(fits), "The parameter cannot have this value.")?;
                server.parameters.insert(name.to_owned(), value.unwrap_or_default().to_owned());
                server.awaiting_restart.extend((sort == Sort::Static).then(|| name.to_owned()));
                self.ensure_in_order(&before, &server)?;
                self.change_child(name, server)
            }
            _ => Err(no_route()),
        }
    }
}
