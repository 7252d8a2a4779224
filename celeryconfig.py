"""Celery's settings: broker, queues, routes, priorities and the beat schedule."""

from podsync import jobs
from podsync.clock import EPOCH
from podsync.settings import load_settings
from podsync.stack import with_service_urls

_settings = with_service_urls(load_settings())

broker_url = jobs.broker_url(_settings)
broker_transport_options = dict(jobs.TRANSPORT_OPTIONS)
broker_connection_retry_on_startup = True
broker_connection_max_retries = None

task_queues = {name: {"routing_key": name} for name in jobs.QUEUES}
task_default_queue = jobs.SYNC.queue
task_routes = {task.name: {"queue": task.queue, "priority": task.priority} for task in jobs.TASKS}
task_ignore_result = True

# A sync mostly waits for its host. Threads share one set of connections, and cost the least per job.
worker_pool = "threads"
worker_concurrency = _settings.worker_concurrency
# With these a worker holds no job that it has no slot for, which an urgent one could not overtake.
task_acks_late = True
worker_prefetch_multiplier = 1
worker_disable_rate_limits = True  # Celery's are per worker; ours are shared
worker_cancel_long_running_tasks_on_connection_loss = False
worker_enable_prefetch_count_reduction = False
worker_redirect_stdouts = False

beat_scheduler = "celery.beat:Scheduler"  # keeps no file: MongoDB knows what is due
beat_schedule = {
    "api-sync-episodes-daily": {
        "task": jobs.DISPATCH.name,
        "schedule": _settings.dispatch_seconds,
        "last_run_at": EPOCH,  # the first tick comes at once
        "options": {"expires": max(_settings.dispatch_seconds, 2)},
    },
}
