# A link and its mirrors live on the cluster that is copied to.
kind: Connection
name: analytics
spec:
  type: kafka-rest
  endpoint: https://pkc-22222.northeurope.azure.confluent.cloud
  cluster_id: lkc-analytics
  api_key: $(secret.ANALYTICS_API_KEY)
  api_secret: $(secret.ANALYTICS_API_SECRET)
---
kind: ClusterLink
name: from-shop
connection: analytics
spec:
  source:
    cluster_id: lkc-shop
    bootstrap_servers: pkc-33333.westeurope.azure.confluent.cloud:9092
    api_key: $(secret.SHOP_API_KEY)
    api_secret: $(secret.SHOP_API_SECRET)
  config:
    cluster.link.prefix: shop.
---
kind: MirrorTopic
name: shop.$(each.key)
connection: analytics
for_each: [baskets, clicks]
spec:
  link: from-shop
  source_topic: $(each.key)
  state: active
