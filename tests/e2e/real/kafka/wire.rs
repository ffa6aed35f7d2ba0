//! Requests to a broker that share no code with the executable's.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::atomic::{AtomicUsize, Ordering};

use bytes::Bytes;
use kafka_protocol::messages::alter_client_quotas_request::{EntityData, EntryData, OpData};
use kafka_protocol::messages::describe_client_quotas_request::ComponentData;
use kafka_protocol::messages::*;
use kafka_protocol::protocol::{Decodable, Encodable, HeaderVersion, StrBytes};

use super::servers::{eventually, unique};

pub fn text(text: &str) -> StrBytes {
    StrBytes::from_string(text.to_owned())
}

/// The crate pairs requests with replies only if it is built for brokers too.
pub trait Request: Encodable + HeaderVersion {
    const KEY: i16;
    type Response: Decodable + HeaderVersion;
}

macro_rules! requests {
    ($($key:ident $request:ident $response:ident)*) => {$(
        impl Request for $request {
            const KEY: i16 = ApiKey::$key as i16;
            type Response = $response;
        }
    )*};
}

requests! {
    SaslHandshake SaslHandshakeRequest SaslHandshakeResponse
    SaslAuthenticate SaslAuthenticateRequest SaslAuthenticateResponse
    DescribeConfigs DescribeConfigsRequest DescribeConfigsResponse
    IncrementalAlterConfigs IncrementalAlterConfigsRequest IncrementalAlterConfigsResponse
    Heartbeat HeartbeatRequest HeartbeatResponse
    DeleteGroups DeleteGroupsRequest DeleteGroupsResponse
    DescribeGroups DescribeGroupsRequest DescribeGroupsResponse
    Fetch FetchRequest FetchResponse
    Produce ProduceRequest ProduceResponse
    CreateTopics CreateTopicsRequest CreateTopicsResponse
    DeleteRecords DeleteRecordsRequest DeleteRecordsResponse
    CreatePartitions CreatePartitionsRequest CreatePartitionsResponse
    Metadata MetadataRequest MetadataResponse
    DescribeAcls DescribeAclsRequest DescribeAclsResponse
    CreateAcls CreateAclsRequest CreateAclsResponse
    DeleteAcls DeleteAclsRequest DeleteAclsResponse
    AlterClientQuotas AlterClientQuotasRequest AlterClientQuotasResponse
    DescribeClientQuotas DescribeClientQuotasRequest DescribeClientQuotasResponse
    AlterPartitionReassignments AlterPartitionReassignmentsRequest AlterPartitionReassignmentsResponse
}

pub struct Client(TcpStream);

impl Client {
    pub fn at(server: &str) -> Self {
        Self(TcpStream::connect(server).unwrap())
    }

    pub fn send<R: Request>(&self, version: i16, request: &R) -> R::Response {
        let mut frame = Vec::new();
        let header = RequestHeader::default().with_request_api_key(R::KEY).with_request_api_version(version);
        header.encode(&mut frame, R::header_version(version)).unwrap();
        request.encode(&mut frame, version).unwrap();
        (&self.0).write_all(&[&(frame.len() as u32).to_be_bytes()[..], &frame].concat()).unwrap();
        let mut length = [0; 4];
        (&self.0).read_exact(&mut length).unwrap();
        let mut reply = vec![0; u32::from_be_bytes(length) as usize];
        (&self.0).read_exact(&mut reply).unwrap();
        let mut reply = Bytes::from(reply);
        ResponseHeader::decode(&mut reply, R::Response::header_version(version)).unwrap();
        R::Response::decode(&mut reply, version).unwrap()
    }

    /// The addresses of the brokers that this one takes to be alive.
    pub fn brokers(&self) -> Vec<String> {
        let listed = self.send(4, &MetadataRequest::default().with_topics(Some(Vec::new()))).brokers;
        listed.iter().map(|broker| format!("{}:{}", broker.host, broker.port)).collect()
    }

    fn set_quota(&self, client_id: &str, present: bool) {
        let entity = EntityData::default().with_entity_type(text("client-id")).with_entity_name(Some(text(client_id)));
        let limit = OpData::default().with_key(text("producer_byte_rate")).with_value(1.0).with_remove(!present);
        let entry = EntryData::default().with_entity(vec![entity]).with_ops(vec![limit]);
        let request = AlterClientQuotasRequest::default().with_entries(vec![entry]);
        eventually("the controller", || self.send(0, &request).entries[0].error_code == 0);
    }

    fn await_quota(&self, client_id: &str, present: bool) {
        let filter = ComponentData::default().with_entity_type(text("client-id")).with_match(Some(text(client_id)));
        let request = DescribeClientQuotasRequest::default().with_components(vec![filter]);
        eventually("a broker to catch up", || {
            self.send(0, &request).entries.is_some_and(|entries| entries.is_empty() != present)
        });
    }
}

/// Returns once every live broker acts on all that the controller has done so far.
///
/// The controller answers a write before the brokers hear of it. They work through its log in order, so one that has
/// shown a quota's coming and then its going has finished with all that came before.
pub fn catch_up(server: &str) {
    static MARKS: AtomicUsize = AtomicUsize::new(0);
    let (first, mark) = (Client::at(server), unique(&format!("mark{}", MARKS.fetch_add(1, Ordering::Relaxed))));
    first.set_quota(&mark, true);
    first.await_quota(&mark, true);
    // A broker that was killed is listed until it is fenced.
    let live: Vec<_> = first.brokers().iter().flat_map(TcpStream::connect).map(Client).collect();
    live.iter().for_each(|broker| broker.await_quota(&mark, true));
    first.set_quota(&mark, false);
    live.iter().for_each(|broker| broker.await_quota(&mark, false));
}
