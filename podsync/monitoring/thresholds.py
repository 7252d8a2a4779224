"""Where healthy ends. `docker/prometheus/alerts.yml` draws the same lines."""

from podsync.settings import Settings

COVERAGE = 0.999
FAILING_SHARE_RISE = 0.01
FAILURE_RATE = 0.25
FAILURE_RATE_LEAST_CHECKS = 20
RECENT_TICKS = 15
SILENT_TICKS = 5
BACKFILL_STALLED_TICKS = 30
WEBHOOK_WAIT_TICKS = 15


def queue_age_limit(settings: Settings) -> float:
    """Past this the dispatcher holds back: the workers, not the rate limit, are what the jobs wait for."""
    return settings.lease_seconds / 2


def backfill_stall_limit(settings: Settings) -> float:
    return max(
        BACKFILL_STALLED_TICKS * settings.dispatch_seconds, 3 * 60 / settings.backfill_pages_per_minute
    )
