//! Private networks, and the ways into them.

pub mod access_point;
pub mod dns_forwarder;
pub mod dns_record;
pub mod gateway;
pub mod link_endpoint;
pub mod link_service;
pub mod network;
pub mod peering;
pub mod private_link_access;
pub mod private_link_attachment;
pub mod private_link_connection;
pub mod transit_gateway_attachment;
