//! Topics, ACLs and connectors in the states of Confluent's Terraform provider and of Mongey's two.

mod acl;
mod connector;
pub mod site;
mod topic;
