"""Everything on one machine: MongoDB and Redis of our own, when no service URLs are set."""

from podsync.stack.local import service_urls, with_service_urls

__all__ = ["service_urls", "with_service_urls"]
