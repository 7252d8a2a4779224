# Every server exports the same figures, for all workers, so each rule takes the `max` or `min` over servers.
# Installations are told apart by `namespace`, where that label exists. The times assume a 60-second tick.
groups:
  - name: podsync
    rules:
      - alert: PodsyncMetricsMissing
        expr: absent(podsync_service_up)
        for: 5m
        labels: {severity: page}
        annotations:
          summary: Prometheus gets no metrics from podsync, so no other alert can fire.
          runbook: docs/runbook.md#podsyncmetricsmissing

      - alert: PodsyncServiceDown
        expr: max by (namespace, service) (podsync_service_up) == 0
        for: 2m
        labels: {severity: page}
        annotations:
          summary: "podsync cannot reach {{ $labels.service }}."
          runbook: docs/runbook.md#podsyncservicedown

      - alert: PodsyncDispatcherSilent
        expr: min by (namespace) (podsync_dispatcher_silent) == 1
        for: 2m
        labels: {severity: page}
        annotations:
          summary: The dispatcher has missed five ticks, so no check is being scheduled.
          runbook: docs/runbook.md#podsyncdispatchersilent

      - alert: PodsyncQueueAge
        expr: |
          max by (namespace, queue) (podsync_queue_age_seconds{queue!="backfill"})
            > on (namespace) group_left max by (namespace) (podsync_queue_age_limit_seconds)
        for: 5m
        labels: {severity: page}
        annotations:
          summary: "The oldest job in {{ $labels.queue }} has waited {{ $value | humanizeDuration }}."
          runbook: docs/runbook.md#podsyncqueueage

      - alert: PodsyncCoverageLow
        expr: |
          min by (namespace) (podsync_on_time_ratio) < 0.999
            and on (namespace) max by (namespace) (podsync_dispatch_enabled) == 1
        for: 10m
        labels: {severity: page}
        annotations:
          summary: "Only {{ $value | humanizePercentage }} of active podcasts are checked on time."
          runbook: docs/runbook.md#podsynccoveragelow

      - alert: PodsyncLateFavorites
        expr: |
          (
            max by (namespace) (podsync_late_favorites) > 0
              or max by (namespace) (increase(podsync_late_checks_total{kind="favorite"}[10m])) > 0
          ) and on (namespace) max by (namespace) (podsync_dispatch_enabled) == 1
        for: 1m
        labels: {severity: page}
        annotations:
          summary: A favourite went longer than promised without a check.
          runbook: docs/runbook.md#podsynclatefavorites

      - alert: PodsyncFailureRate
        expr: |
          max by (namespace) (increase(podsync_syncs_total{outcome="failed"}[15m]))
            / (sum by (namespace) (max by (namespace, outcome) (
                increase(podsync_syncs_total{outcome=~"changed|unchanged|failed"}[15m])
              )) >= 20)
            > 0.25
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $value | humanizePercentage }} of recent checks failed."
          runbook: docs/runbook.md#podsyncfailurerate

      - alert: PodsyncOffline
        expr: max by (namespace) (podsync_offline) == 1
        for: 2m
        labels: {severity: page}
        annotations:
          summary: The workers reach no feed host.
          runbook: docs/runbook.md#podsyncoffline

      - alert: PodsyncOverCapacity
        expr: max by (namespace) (podsync_capacity_used_ratio) > 1
        for: 30m
        labels: {severity: ticket}
        annotations:
          summary: "The catalogue needs {{ $value | humanizePercentage }} of PODSYNC_FEEDS_PER_MINUTE."
          runbook: docs/runbook.md#podsyncovercapacity

      - alert: PodsyncBackfillStuck
        expr: max by (namespace) (podsync_backfill_stuck) == 1
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: Podcasts are waiting for their history and the backfill has stopped moving.
          runbook: docs/runbook.md#podsyncbackfillstuck

      - alert: PodsyncWebhookBacklog
        expr: max by (namespace) (podsync_webhook_backlog_age_seconds) > 900
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: "An event has waited {{ $value | humanizeDuration }} for the webhook receiver."
          runbook: docs/runbook.md#podsyncwebhookbacklog
