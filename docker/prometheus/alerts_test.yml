# promtool test rules docker/prometheus/alerts_test.yml
rule_files: [alerts.yml]
tests:
  - name: no scrape
    interval: 1m
    input_series:
      - {series: 'podsync_service_up{service="redis"}', values: 1x5 stale}
    alert_rule_test:
      - {eval_time: 9m, alertname: PodsyncMetricsMissing}
      - eval_time: 12m
        alertname: PodsyncMetricsMissing
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: Prometheus gets no metrics from podsync, so no other alert can fire.
              runbook: docs/runbook.md#podsyncmetricsmissing

  - name: a service is down once no server reaches it
    interval: 1m
    input_series:
      - {series: 'podsync_service_up{service="redis",instance="a"}', values: 0x20}
      - {series: 'podsync_service_up{service="redis",instance="b"}', values: 1x9 0x10}
    alert_rule_test:
      - {eval_time: 9m, alertname: PodsyncServiceDown}
      - eval_time: 13m
        alertname: PodsyncServiceDown
        exp_alerts:
          - exp_labels: {severity: page, service: redis}
            exp_annotations:
              summary: podsync cannot reach redis.
              runbook: docs/runbook.md#podsyncservicedown

  - name: one installation's dispatcher stops
    interval: 1m
    input_series:
      - {series: 'podsync_dispatcher_silent{namespace="staging"}', values: 0x4 1x10}
      - {series: 'podsync_dispatcher_silent{namespace="live"}', values: 0x15}
    alert_rule_test:
      - {eval_time: 6m, alertname: PodsyncDispatcherSilent}
      - eval_time: 8m
        alertname: PodsyncDispatcherSilent
        exp_alerts:
          - exp_labels: {severity: page, namespace: staging}
            exp_annotations:
              summary: The dispatcher has missed five ticks, so no check is being scheduled.
              runbook: docs/runbook.md#podsyncdispatchersilent

  - name: an old queue pages once, though the server and Flower both report it
    interval: 1m
    input_series:
      - {series: 'podsync_queue_age_seconds{queue="feeds",job="server"}', values: 0+60x20}
      - {series: 'podsync_queue_age_seconds{queue="feeds",job="flower"}', values: 0+60x20}
      - {series: 'podsync_queue_age_seconds{queue="backfill"}', values: 9000x20}
      - {series: 'podsync_queue_age_limit_seconds', values: 300x20}
    alert_rule_test:
      - {eval_time: 10m, alertname: PodsyncQueueAge}
      - eval_time: 12m
        alertname: PodsyncQueueAge
        exp_alerts:
          - exp_labels: {severity: page, queue: feeds}
            exp_annotations:
              summary: The oldest job in feeds has waited 12m 0s.
              runbook: docs/runbook.md#podsyncqueueage

  - name: coverage at the target, then under it, then with dispatch off
    interval: 1m
    input_series:
      - {series: 'podsync_on_time_ratio', values: 0.999x14 0.99x30}
      - {series: 'podsync_dispatch_enabled', values: 1x29 0x15}
    alert_rule_test:
      - {eval_time: 14m, alertname: PodsyncCoverageLow}
      - eval_time: 26m
        alertname: PodsyncCoverageLow
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: Only 99% of active podcasts are checked on time.
              runbook: docs/runbook.md#podsynccoveragelow
      - {eval_time: 40m, alertname: PodsyncCoverageLow}

  - name: a favourite is late now, then with dispatch off
    interval: 1m
    input_series:
      - {series: 'podsync_late_favorites', values: 0x4 2x20}
      - {series: 'podsync_dispatch_enabled', values: 1x9 0x15}
    alert_rule_test:
      - {eval_time: 4m, alertname: PodsyncLateFavorites}
      - eval_time: 7m
        alertname: PodsyncLateFavorites
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: A favourite went longer than promised without a check.
              runbook: docs/runbook.md#podsynclatefavorites
      - {eval_time: 15m, alertname: PodsyncLateFavorites}

  - name: a favourite was late between two scrapes; an emptied Redis is no alarm
    interval: 1m
    input_series:
      - {series: 'podsync_late_favorites', values: 0x40}
      - {series: 'podsync_late_checks_total{kind="favorite"}', values: 0x4 1x20 0x15}
      - {series: 'podsync_late_checks_total{kind="other"}', values: 0+5x40}
      - {series: 'podsync_dispatch_enabled', values: 1x40}
    alert_rule_test:
      - {eval_time: 4m, alertname: PodsyncLateFavorites}
      - eval_time: 7m
        alertname: PodsyncLateFavorites
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: A favourite went longer than promised without a check.
              runbook: docs/runbook.md#podsynclatefavorites
      - {eval_time: 30m, alertname: PodsyncLateFavorites}

  - name: half of the checks fail, as two servers report it
    interval: 1m
    input_series:
      - {series: 'podsync_syncs_total{outcome="failed",instance="a"}', values: 0+50x40}
      - {series: 'podsync_syncs_total{outcome="failed",instance="b"}', values: 0+50x40}
      - {series: 'podsync_syncs_total{outcome="unchanged",instance="a"}', values: 0+50x40}
      - {series: 'podsync_syncs_total{outcome="unchanged",instance="b"}', values: 0+50x40}
      - {series: 'podsync_syncs_total{outcome="deferred",instance="a"}', values: 0+500x40}
    alert_rule_test:
      - {eval_time: 5m, alertname: PodsyncFailureRate}
      - eval_time: 30m
        alertname: PodsyncFailureRate
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations:
              summary: 50% of recent checks failed.
              runbook: docs/runbook.md#podsyncfailurerate

  - name: few failures, or few checks
    interval: 1m
    input_series:
      - {series: 'podsync_syncs_total{outcome="failed",namespace="large"}', values: 0+10x40}
      - {series: 'podsync_syncs_total{outcome="unchanged",namespace="large"}', values: 0+100x40}
      - {series: 'podsync_syncs_total{outcome="failed",namespace="small"}', values: 0+1x40}
    alert_rule_test:
      - {eval_time: 30m, alertname: PodsyncFailureRate}

  - name: a blip, then an outage
    interval: 1m
    input_series:
      - {series: 'podsync_offline', values: 0 1 0 0 1x10}
    alert_rule_test:
      - {eval_time: 2m, alertname: PodsyncOffline}
      - eval_time: 7m
        alertname: PodsyncOffline
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: The workers reach no feed host.
              runbook: docs/runbook.md#podsyncoffline

  - name: at the limit, then over it
    interval: 1m
    input_series:
      - {series: 'podsync_capacity_used_ratio', values: 1x39 1.25x40}
    alert_rule_test:
      - {eval_time: 39m, alertname: PodsyncOverCapacity}
      - eval_time: 71m
        alertname: PodsyncOverCapacity
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations:
              summary: The catalogue needs 125% of PODSYNC_FEEDS_PER_MINUTE.
              runbook: docs/runbook.md#podsyncovercapacity

  - name: the backfill stops
    interval: 1m
    input_series:
      - {series: 'podsync_backfill_stuck', values: 0x9 1x10}
    alert_rule_test:
      - {eval_time: 9m, alertname: PodsyncBackfillStuck}
      - eval_time: 16m
        alertname: PodsyncBackfillStuck
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations:
              summary: Podcasts are waiting for their history and the backfill has stopped moving.
              runbook: docs/runbook.md#podsyncbackfillstuck

  - name: the receiver is down
    interval: 1m
    input_series:
      - {series: 'podsync_webhook_backlog_age_seconds', values: 0+60x30}
    alert_rule_test:
      - {eval_time: 15m, alertname: PodsyncWebhookBacklog}
      - eval_time: 25m
        alertname: PodsyncWebhookBacklog
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations:
              summary: An event has waited 25m 0s for the webhook receiver.
              runbook: docs/runbook.md#podsyncwebhookbacklog
