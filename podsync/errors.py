"""The errors that podsync raises on purpose. Each message names the cause and holds no secret."""


class PodsyncError(Exception):
    """The work ran and failed."""


class UsageError(PodsyncError):
    """Wrong arguments or settings."""


class NotFoundError(PodsyncError):
    """No such podcast."""


class FeedError(PodsyncError):
    """A feed or its host misbehaved. This is an ordinary outcome with a stable code, not a bug of ours."""

    def __init__(
        self,
        code: str,
        message: str,
        *,
        status: int | None = None,
        retry_after: float | None = None,
        unreachable: bool = False,
    ) -> None:
        super().__init__(message)
        self.code = code
        self.status = status
        self.retry_after = retry_after
        # No server answered (name lookup, connect, TLS), so the fault may be in our own network.
        self.unreachable = unreachable
