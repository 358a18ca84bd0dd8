groups:
  - name: sluice
    rules:
      - alert: SluiceServerUnreachable
        expr: min by (server) (sluice_server_up) == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "A Sluice node can't reach {{ $labels.server }}."}
      - alert: SluicePartitionStalled
        expr: max by (partition) (min_over_time(sluice_bulk_partition_queue_depth[10m])) > 0 unless on () sum(rate(sluice_items_finished_total[10m])) > 0
        labels: {severity: critical}
        annotations: {summary: "Partition {{ $labels.partition }} has work that limits would admit, but no item has finished for 10 minutes."}
      - alert: SluiceItemsFailing
        expr: sum by (action) (rate(sluice_bulk_items_total{status="failed"}[10m])) / sum by (action) (rate(sluice_bulk_items_total[10m])) > 0.2
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Over a fifth of the items of {{ $labels.action }} fail."}
      - alert: SluicePipelineBehind
        expr: max by (stage) (sluice_pipeline_oldest_age_seconds) > 60
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "The {{ $labels.stage }} stage is over a minute behind. At the backlog's limit, pushes are refused and pollers spool."}
      - alert: SluicePipelineDeadLetters
        expr: max by (stage) (sluice_pipeline_dead_letters) > 0
        labels: {severity: warning}
        annotations: {summary: "The {{ $labels.stage }} stage set aside entries that it couldn't read."}
      - alert: SluiceConsumerGroupLagging
        expr: max by (tenant, subscription, group) (sluice_subscription_oldest_age_seconds) > 900
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.tenant }}: {{ $labels.subscription }}/{{ $labels.group }} is over 15 minutes behind."}
      - alert: SluiceConsumerGroupLostValues
        expr: max by (tenant, subscription, group) (delta(sluice_subscription_dropped[10m])) > 0
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.tenant }}: {{ $labels.subscription }}/{{ $labels.group }} passed its backlog limit and lost values."}
      - alert: SluiceDevicesOffline
        expr: sum(sluice_devices{status="offline"}) > 0
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "{{ $value }} devices don't answer."}
      - alert: SluicePollsLate
        expr: sum(rate(sluice_polls_late_total[10m])) / sum(rate(sluice_polls_seconds_count[10m])) > 0.01
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Over 1% of polls are late. Add a poller or lengthen the intervals."}
      - alert: SluiceSpoolGrowing
        expr: delta(sluice_spool_size_bytes[5m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "A poller keeps its values on disk because Redis doesn't take them."}
      - alert: SluiceSpoolFull
        expr: increase(sluice_spool_dropped_total[10m]) > 0
        labels: {severity: critical}
        annotations: {summary: "A poller's spool is full, and values were lost."}
      - alert: SluiceServerErrors
        expr: sum(rate(http_server_requests_seconds_count{status="500"}[5m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Requests fail with status 500. The api nodes' logs have the cause."}
