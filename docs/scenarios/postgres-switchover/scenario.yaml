# Someone promotes the replica, which is in another resource group. Apply the specs first, without this file.
edits:
  - method: PATCH
    path: /subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/east/providers/Microsoft.DBforPostgreSQL/flexibleServers/orders-east
    body:
      properties:
        replica: { promoteMode: Switchover, promoteOption: Planned }
