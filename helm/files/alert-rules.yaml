# The rules read the scrape job "sluice". The chart puts its own job's name in its place.
groups:
  - name: sluice
    rules:
      - alert: SluiceDown
        expr: absent(sluice_role{job="sluice"})
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "No Sluice node is being scraped."}
      - alert: SluiceRoleDown
        expr: count by (role) (count_over_time(sluice_role{job="sluice"}[7d])) unless count by (role) (sluice_role{job="sluice"})
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "No node with the {{ $labels.role }} role is left."}
      - alert: SluiceServerUnreachable
        expr: min by (server) (sluice_server_up{job="sluice"}) == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.server }} takes no writes from a Sluice node. It is unreachable, a standby, or out of disk space."}
      - alert: SluiceJournalSpooling
        expr: max(sluice_journal_spool_size_bytes{job="sluice"}) > 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "A node keeps accepted values on its own disk because PostgreSQL doesn't take them. Don't remove that node."}
      - alert: SluiceClockWrong
        expr: max by (clock) (abs(sluice_clock_offset_seconds{job="sluice"})) > 5
        for: 2m
        labels: {severity: warning}
        annotations: {summary: "A {{ $labels.clock }} clock differs from PostgreSQL's, which Sluice goes by. If all differ, PostgreSQL's is wrong."}
      - alert: SluicePartitionStalled
        expr: max by (partition) (min_over_time(sluice_bulk_partition_queue_depth{job="sluice"}[10m])) > 0 unless on () sum(rate(sluice_items_finished_total{job="sluice"}[10m])) > 0
        labels: {severity: critical}
        annotations: {summary: "Partition {{ $labels.partition }} has work that limits would admit, but no item has finished for 10 minutes."}
      - alert: SluiceItemsFailing
        expr: sum by (action) (rate(sluice_bulk_items_total{job="sluice", status="failed"}[10m])) / sum by (action) (rate(sluice_bulk_items_total{job="sluice"}[10m])) > 0.2
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Over a fifth of the items of {{ $labels.action }} fail."}
      - alert: SluiceGroupPausedItself
        expr: max by (tenant, action) (sluice_bulk_groups_self_paused{job="sluice"}) > 0
        for: 1m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.tenant }}: a group of {{ $labels.action }} has paused itself. Its page says why."}
      - alert: SluiceGroupWaitingTooLong
        expr: max by (tenant, action) (sluice_bulk_groups_waiting_age_seconds{job="sluice"}) > 900
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.tenant }}: a group of {{ $labels.action }} has been due for over 30 minutes, and still waits. Its page says for what."}
      - alert: SluicePipelineBehind
        expr: max by (stage) (sluice_pipeline_oldest_age_seconds{job="sluice"}) > 60
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "The {{ $labels.stage }} stage is over a minute behind. At the backlog's limit, pushes are refused and pollers spool."}
      - alert: SluicePipelineDeadLetters
        expr: max by (stage) (sluice_pipeline_dead_letters{job="sluice"}) > 0
        labels: {severity: warning}
        annotations: {summary: "The {{ $labels.stage }} stage set aside entries that it couldn't read."}
      - alert: SluiceHistoryDamaged
        expr: increase(sluice_history_damaged_total{job="sluice"}[1h]) > 0
        labels: {severity: warning}
        annotations: {summary: "History that couldn't be decoded was moved to the table history_damaged."}
      - alert: SluiceConsumerGroupLagging
        expr: max by (tenant, subscription, group) (sluice_subscription_oldest_age_seconds{job="sluice"}) > 900
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.tenant }}: {{ $labels.subscription }}/{{ $labels.group }} is over 15 minutes behind."}
      - alert: SluiceConsumerGroupLostValues
        expr: max by (tenant, subscription, group) (delta(sluice_subscription_dropped{job="sluice"}[10m])) > 0
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.tenant }}: {{ $labels.subscription }}/{{ $labels.group }} fell too far behind and lost values."}
      - alert: SluiceDevicesOffline
        expr: sum(sluice_devices{job="sluice", status="offline"}) > 0
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "{{ $value }} devices don't answer."}
      - alert: SluicePollsLate
        expr: sum(rate(sluice_polls_late_total{job="sluice"}[10m])) / sum(rate(sluice_polls_seconds_count{job="sluice"}[10m])) > 0.01
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Over 1% of polls are late. Add a poller or lengthen the intervals."}
      - alert: SluiceSpoolGrowing
        expr: delta(sluice_spool_size_bytes{job="sluice"}[5m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "A poller keeps its values on disk because Redis doesn't take them."}
      - alert: SluiceSpoolFull
        expr: increase(sluice_spool_dropped_total{job="sluice"}[10m]) > 0
        labels: {severity: critical}
        annotations: {summary: "A poller's spool is full, and values were lost."}
      - alert: SluiceRedisNearlyFull
        expr: max(sluice_redis_fill{job="sluice"}) > 0.9
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "Redis has used over 90% of maxmemory. When it is full, pushes are refused and pollers spool."}
      - alert: SluiceTenantNearQuota
        expr: max by (tenant, quota) (sluice_tenant_usage{job="sluice"} / sluice_tenant_quota{job="sluice"}) > 0.9
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.tenant }} uses over 90% of its quota {{ $labels.quota }}."}
      - alert: SluiceServerErrors
        expr: sum(rate(http_server_requests_seconds_count{job="sluice", status="500"}[5m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Requests fail with status 500. The api nodes' logs have the cause."}
