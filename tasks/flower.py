"""Extends `celery -A tasks flower`. Flower has no plugin hook, and other processes must not pay for this."""

import sys

from tasks.application import settings

if "flower" in sys.argv[1:]:
    from podsync.monitoring.flower.application import extend_flower

    extend_flower(settings)
