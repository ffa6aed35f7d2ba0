//! Switchovers, standalone promotions, restarts and zone failovers.

use serde_json::json;

use super::server::Server;
use super::{Answer, Call, error, require};
use crate::sandbox::cloud::View;
use crate::units::{minutes, seconds};

impl Server {
    /// This source once the replica has left it: an endpoint's reader falls back.
    pub fn without(mut self, replica: &Self) -> Self {
        if let Some(endpoint) = self.endpoint.as_mut().filter(|endpoint| endpoint.reader == replica.name) {
            endpoint.reader.clone_from(&self.name);
        }
        self
    }
}

impl Call<'_> {
    pub fn promote(&mut self, mut server: Server) -> Answer {
        let source = self.source(&server, View::Current);
        let mut former = source.ok_or_else(|| error(400, "InvalidParameterValue", "It is not a replica."))?.object;
        let mode = self.request.body["properties"]["replica"]["promoteMode"].as_str().unwrap_or("Standalone");
        let name = server.name.clone();
        server.source = None;
        server.databases = self.primary(&former, View::Current).databases;
        if !mode.eq_ignore_ascii_case("Switchover") {
            let former = former.without(&server);
            return self.change(&name, minutes(1), "Updating", vec![server, former]);
        }
        server.endpoint = former.endpoint.take().filter(|endpoint| endpoint.reader == name);
        require(server.endpoint.is_some(), "A switchover needs a virtual endpoint whose reader is the replica.")?;
        server.endpoint.iter_mut().for_each(|endpoint| endpoint.reader.clone_from(&former.name));
        let others = self.replicas(&former, View::Current).into_iter().map(|replica| replica.object);
        former.settings["properties"]["highAvailability"] = json!({ "mode": "Disabled" });
        let followers = others.filter(|other| other.name != name).chain([former]);
        let mut servers: Vec<_> = followers.map(|follower| Server { source: Some(server.id()), ..follower }).collect();
        servers.push(server);
        self.change(&name, minutes(3), "Updating", servers)
    }

    pub fn restart(&mut self, mut server: Server) -> Answer {
        server.awaiting_restart.clear();
        if self.request.body["restartWithFailover"] == true {
            let properties = &mut server.settings["properties"];
            require(properties["highAvailability"]["mode"] != "Disabled", "A failover needs a standby.")?;
            let zone = properties["availabilityZone"].take();
            properties["availabilityZone"] =
                std::mem::replace(&mut properties["highAvailability"]["standbyAvailabilityZone"], zone);
        }
        self.change(&server.name.clone(), seconds(30), "Restarting", vec![server])
    }
}
