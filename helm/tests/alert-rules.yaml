# Run with: promtool test rules helm/tests/alert-rules.yaml
rule_files: [../files/alert-rules.yaml]
tests:
  - name: a role is down only when its last node is
    interval: 1m
    input_series:
      - {series: 'sluice_role{job="sluice", instance="a", role="api"}', values: 1x30}
      - {series: 'sluice_role{job="sluice", instance="b", role="pipeline"}', values: 1x4 stale}
      - {series: 'sluice_role{job="sluice", instance="c", role="pipeline"}', values: 1x14 stale}
      - {series: 'sluice_role{job="staging", instance="d", role="pipeline"}', values: 1x30}
      - {series: 'sluice_role{job="staging", instance="e", role="worker"}', values: 1x4 stale}
    alert_rule_test:
      - {eval_time: 12m, alertname: SluiceRoleDown}
      - eval_time: 18m
        alertname: SluiceRoleDown
        exp_alerts:
          - exp_labels: {severity: critical, role: pipeline}
            exp_annotations: {summary: No node with the pipeline role is left.}
      - {eval_time: 18m, alertname: SluiceDown}

  - name: another installation doesn't hide that every node is gone
    interval: 1m
    input_series:
      - {series: 'sluice_role{job="sluice", instance="a", role="api"}', values: 1x4 stale}
      - {series: 'sluice_role{job="staging", instance="b", role="api"}', values: 1x30}
    alert_rule_test:
      - eval_time: 8m
        alertname: SluiceDown
        exp_alerts:
          - exp_labels: {severity: critical, job: sluice}
            exp_annotations: {summary: No Sluice node is being scraped.}

  - name: only Sluice's own errors and servers count
    interval: 1m
    input_series:
      - {series: 'http_server_requests_seconds_count{job="shop", status="500"}', values: 0+10x40}
      - {series: 'http_server_requests_seconds_count{job="sluice", status="500"}', values: 0x20 1+10x20}
      - {series: 'sluice_server_up{job="staging", server="redis"}', values: 0x40}
      - {series: 'sluice_server_up{job="sluice", server="redis"}', values: 1x20 0x20}
    alert_rule_test:
      - {eval_time: 15m, alertname: SluiceServerErrors}
      - {eval_time: 15m, alertname: SluiceServerUnreachable}
      - eval_time: 35m
        alertname: SluiceServerErrors
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: Requests fail with status 500. The api nodes' logs have the cause.}
      - eval_time: 35m
        alertname: SluiceServerUnreachable
        exp_alerts:
          - exp_labels: {severity: critical, server: redis}
            exp_annotations: {summary: "redis takes no writes from a Sluice node. It is unreachable, a standby, or out of disk space."}

  - name: a tenant is near a quota, and Redis near its limit, only when that lasts
    interval: 1m
    input_series:
      - {series: 'sluice_tenant_usage{job="sluice", tenant="acme", quota="points"}', values: 50x9 95x30}
      - {series: 'sluice_tenant_quota{job="sluice", tenant="acme", quota="points"}', values: 100x40}
      - {series: 'sluice_redis_fill{job="sluice"}', values: 0.5x17 0.95x22}
    alert_rule_test:
      - {eval_time: 20m, alertname: SluiceTenantNearQuota}
      - {eval_time: 20m, alertname: SluiceRedisNearlyFull}
      - eval_time: 30m
        alertname: SluiceTenantNearQuota
        exp_alerts:
          - exp_labels: {severity: warning, tenant: acme, quota: points}
            exp_annotations: {summary: acme uses over 90% of its quota points.}
      - eval_time: 30m
        alertname: SluiceRedisNearlyFull
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "Redis has used over 90% of maxmemory. When it is full, pushes are refused and pollers spool."}

  - name: a database that takes no writes and a clock that is behind are told of
    interval: 1m
    input_series:
      - {series: 'sluice_server_up{job="sluice", instance="a", server="postgres"}', values: 0x5}
      - {series: 'sluice_server_up{job="sluice", instance="b", server="postgres"}', values: 1x5}
      - {series: 'sluice_clock_offset_seconds{job="sluice", instance="a", clock="node"}', values: -90 -90 -90 -90 -90}
    alert_rule_test:
      - eval_time: 4m
        alertname: SluiceServerUnreachable
        exp_alerts:
          - exp_labels: {severity: critical, server: postgres}
            exp_annotations: {summary: "postgres takes no writes from a Sluice node. It is unreachable, a standby, or out of disk space."}
      - eval_time: 4m
        alertname: SluiceClockWrong
        exp_alerts:
          - exp_labels: {severity: warning, clock: node}
            exp_annotations: {summary: "A node clock differs from PostgreSQL's, which Sluice goes by. If all differ, PostgreSQL's is wrong."}

  - name: a group that has paused itself is reported until it is resumed
    interval: 1m
    input_series:
      - {series: 'sluice_bulk_groups_self_paused{job="sluice", tenant="acme", action="send"}', values: 0x4 1x4 0x9}
    alert_rule_test:
      - {eval_time: 4m, alertname: SluiceGroupPausedItself}
      - eval_time: 7m
        alertname: SluiceGroupPausedItself
        exp_alerts:
          - exp_labels: {severity: warning, tenant: acme, action: send}
            exp_annotations: {summary: "acme: a group of send has paused itself. Its page says why."}
      - {eval_time: 12m, alertname: SluiceGroupPausedItself}

  - name: a long wait is reported, and an old group's short one is not
    interval: 1m
    input_series:
      - {series: 'sluice_bulk_groups_waiting_age_seconds{job="sluice", tenant="acme", action="send"}', values: 0+60x40}
      - {series: 'sluice_bulk_groups_waiting_age_seconds{job="sluice", tenant="acme", action="sync"}', values: 0x27 9000+60x12}
    alert_rule_test:
      - {eval_time: 29m, alertname: SluiceGroupWaitingTooLong}
      - eval_time: 33m
        alertname: SluiceGroupWaitingTooLong
        exp_alerts:
          - exp_labels: {severity: warning, tenant: acme, action: send}
            exp_annotations: {summary: "acme: a group of send has been due for over 30 minutes, and still waits. Its page says for what."}
