"""Sentry, where a DSN is set. Without one the SDK is never imported."""

import logging
import threading
from math import ceil

from podsync import __version__
from podsync.errors import UsageError
from podsync.monitoring.redaction import Redactor
from podsync.monitoring.thresholds import SILENT_TICKS
from podsync.settings import Settings, variable

log = logging.getLogger(__name__)

MONITOR = "podsync-dispatcher"


def init_sentry(settings: Settings) -> None:
    """Reports what is logged as an error, and what ends the process. Nothing else is instrumented."""
    if not settings.sentry_dsn:
        return
    import sentry_sdk
    from sentry_sdk.integrations import atexit, dedupe, excepthook
    from sentry_sdk.integrations.logging import LoggingIntegration
    from sentry_sdk.utils import BadDsn

    try:
        sentry_sdk.init(
            settings.sentry_dsn,
            release=f"podsync@{__version__}",
            default_integrations=False,
            auto_enabling_integrations=False,
            integrations=[
                atexit.AtexitIntegration(lambda pending, timeout: None),
                dedupe.DedupeIntegration(),
                excepthook.ExcepthookIntegration(),
                LoggingIntegration(level=None, event_level=logging.ERROR, breadcrumb_level=None),
            ],
            data_collection={"stack_frame_variables": False, "user_info": False},
            before_send=Redactor(settings).event,
            trace_propagation_targets=[],
            attach_stacktrace=False,
            auto_session_tracking=False,
            max_breadcrumbs=0,
            in_app_include=["podsync", "tasks"],
        )
    except BadDsn, ValueError:
        raise UsageError(f"{variable('sentry_dsn')} must look like https://KEY@HOST/PROJECT") from None
    threading.excepthook = _log_thread_crash


def _log_thread_crash(crash: threading.ExceptHookArgs) -> None:
    if not isinstance(crash.exc_value, SystemExit):
        log.error("thread_crashed", exc_info=crash.exc_value)


def check_in(settings: Settings) -> None:
    """Sentry raises the alarm when these stop, which a silent dispatcher cannot do itself."""
    if not settings.sentry_dsn:
        return
    from sentry_sdk.crons import capture_checkin

    minutes = settings.dispatch_seconds / 60
    capture_checkin(
        MONITOR,
        status="ok",
        monitor_config={
            "schedule": {"type": "interval", "value": ceil(minutes), "unit": "minute"},
            "checkin_margin": ceil((SILENT_TICKS - 1) * minutes),
        },
    )


def report_alert(settings: Settings, name: str, sentence: str) -> None:
    if settings.sentry_dsn:
        import sentry_sdk

        sentry_sdk.capture_message(sentence, "error", fingerprint=["alert", name], tags={"alert": name})
