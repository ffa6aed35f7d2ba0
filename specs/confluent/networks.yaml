# Networks for dedicated clusters, and the ways into them.
kind: ConfluentNetwork
name: routed
connection: organisation
spec:
  environment: shared
  cloud: aws
  region: eu-west-1
  connection_types: [peering, transitgateway]
  cidr: 10.10.0.0/16
---
kind: Peering
name: to-shop
connection: organisation
spec:
  environment: shared
  network: routed
  aws:
    account: "123456789012"
    vpc: vpc-0abc
    routes: [172.31.0.0/16]
    customer_region: eu-west-1
---
kind: TransitGatewayAttachment
name: to-hub
connection: organisation
spec:
  environment: shared
  network: routed
  aws:
    ram_resource_share_arn: arn:aws:ram:eu-west-1:123456789012:resource-share/hub
    transit_gateway_id: tgw-0abc
    routes: [192.168.0.0/16]
---
kind: DnsForwarder
name: corporate
connection: organisation
spec:
  environment: shared
  gateway: routed
  domains: [corp.example.com]
  forward_via_ip:
    dns_server_ips: [172.31.0.2]
---
kind: ConfluentNetwork
name: linked
connection: organisation
spec:
  environment: shared
  cloud: aws
  region: eu-west-1
  connection_types: [privatelink]
---
kind: PrivateLinkAccess
name: shop-account
connection: organisation
spec:
  environment: shared
  network: linked
  aws: { account: "123456789012" }
---
kind: NetworkLinkService
name: for-links
connection: organisation
spec:
  environment: shared
  network: linked
  accept: { environments: [shared] }
---
kind: NetworkLinkEndpoint
name: from-routed
connection: organisation
spec:
  environment: shared
  network: routed
  network_link_service: for-links
