# Private connections to and from what has no network of its own.
kind: PrivateLinkAttachment
name: serverless
connection: organisation
spec:
  environment: shared
  cloud: aws
  region: eu-west-1
---
kind: PrivateLinkConnection
name: shop-vpc
connection: organisation
spec:
  environment: shared
  private_link_attachment: serverless
  aws: { vpc_endpoint_id: vpce-0abc }
---
kind: Gateway
name: outbound
connection: organisation
spec:
  environment: shared
  aws_egress_private_link_gateway: { region: eu-west-1 }
---
kind: AccessPoint
name: to-storage
connection: organisation
spec:
  environment: shared
  gateway: outbound
  aws_egress_private_link_endpoint:
    vpc_endpoint_service_name: com.amazonaws.eu-west-1.s3
---
kind: DnsRecord
name: storage-name
connection: organisation
spec:
  environment: shared
  gateway: outbound
  domain: s3.eu-west-1.amazonaws.com
  private_link_access_point: to-storage
