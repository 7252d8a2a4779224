"""Every setting, declared once. `docs/settings.md` explains them."""

import difflib
import io
import os
from base64 import b64decode
from collections.abc import Mapping
from contextlib import suppress
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from dotenv.parser import parse_stream
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    FilePath,
    PositiveInt,
    ValidationError,
    model_validator,
)

from podsync.errors import UsageError
from podsync.text import decode
from podsync.units import DAY, HOUR

PREFIX = "PODSYNC_"


def _words(value: Any) -> Any:
    return value.replace(",", " ").replace(";", " ").split() if isinstance(value, str) else value


def _networks(value: Any) -> Any:
    return [ip_network(word, strict=False) for word in _words(value)]


def _scheme(*schemes: str) -> AfterValidator:
    def check(url: str) -> str:
        scheme, found, rest = url.partition("://")
        if not (found and rest and scheme.lower() in schemes):
            raise ValueError(f"must start with {' or '.join(f'{name}://' for name in schemes)}")
        return f"{scheme.lower()}://{rest}"

    return AfterValidator(check)


def _names_database(url: str) -> str:
    if not urlsplit(url).path.strip("/"):
        raise ValueError("must name the database, as in mongodb://host:27017/podsync")
    return url


def _is_base(url: str) -> str:
    if "?" in url or "#" in url:
        raise ValueError("must have no query or fragment, since paths are added to it")
    return url


def _is_webhook_secret(secret: str) -> str:
    with suppress(ValueError):
        encoded = secret.removeprefix("whsec_").rstrip("=")
        if len(b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)) >= 16:
            return secret
    raise ValueError(
        "must be whsec_ and the base64 of 16 or more bytes: echo whsec_$(openssl rand -base64 32)"
    )


def _default_data_dir() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share").expanduser() / "podsync"


type Positive = Annotated[float, Field(gt=0, le=1e9, allow_inf_nan=False)]
type Networks = Annotated[tuple[IPv4Network | IPv6Network, ...], BeforeValidator(_networks)]
type WebUrl = Annotated[str, _scheme("http", "https")]
type MongoUrl = Annotated[str, _scheme("mongodb", "mongodb+srv"), AfterValidator(_names_database)]
type RedisUrl = Annotated[str, _scheme("redis", "rediss")]
type Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
type File = Annotated[FilePath, BeforeValidator(os.path.expanduser)]
_lower = BeforeValidator(str.lower)


class Settings(BaseModel):
    """A field with `repr=False` can hold a secret and is never shown."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    mongo_url: MongoUrl | None = Field(None, repr=False)
    redis_url: RedisUrl | None = Field(None, repr=False)
    data_dir: Folder = Field(default_factory=_default_data_dir)
    local_services: bool = True

    dispatch_enabled: bool = True
    dispatch_seconds: Positive = 60
    dispatch_batch: PositiveInt = 500
    lease_seconds: Positive = 600
    favorite_interval_seconds: Positive = 900
    interval_seconds: Positive = HOUR
    gone_after_seconds: Positive = 30 * DAY
    feeds_per_minute: Positive = 120
    worker_concurrency: PositiveInt = 10
    host_concurrency: PositiveInt = 4
    cadence: Annotated[Literal["fixed", "adaptive"], _lower] = "fixed"
    cadence_effort: Positive = 1

    allowed_networks: Networks = ()
    denied_networks: Networks = ()
    proxy_url: Annotated[str, _scheme("http")] | None = Field(None, repr=False)
    ca_bundle: File | None = None
    credentials_file: File | None = None
    fetch_timeout_seconds: Positive = 60
    fetch_attempts: PositiveInt = 3
    retry_base_seconds: Positive = 1
    max_retry_wait_seconds: Positive = 10
    max_feed_bytes: PositiveInt = 30 * 2**20
    max_redirects: PositiveInt = 10
    slim: bool = False

    backfill_pages_per_minute: Positive = 10
    backfill_max_pages: PositiveInt = 1000
    podcast_index_url: WebUrl = "https://api.podcastindex.org/api/1.0"
    podcast_index_key: str | None = Field(None, repr=False)
    podcast_index_secret: str | None = Field(None, repr=False)
    podcast_index_calls_per_minute: Positive = 50

    api_token: str | None = Field(None, repr=False)
    admin_token: str | None = Field(None, repr=False)
    public_url: Annotated[WebUrl, AfterValidator(_is_base)] | None = None
    webhook_url: WebUrl | None = Field(None, repr=False)
    webhook_secret: Annotated[str, AfterValidator(_is_webhook_secret)] | None = Field(None, repr=False)
    event_retention_seconds: Positive = 30 * DAY
    podping_nodes: Annotated[tuple[WebUrl, ...], BeforeValidator(_words)] = (
        "https://api.hive.blog",
        "https://api.openhive.network",
        "https://api.deathwing.me",
        "https://rpc.mahdiyari.info",
    )

    sentry_dsn: WebUrl | None = Field(None, repr=False)
    liveness_file: Path | None = None
    log_level: Annotated[Literal["debug", "info", "warning", "error"], _lower] = "info"

    @model_validator(mode="after")
    def _check_pairs(self) -> Self:
        for pair in [("mongo_url", "redis_url"), ("podcast_index_key", "podcast_index_secret")]:
            self._require(*pair)
            self._require(*reversed(pair))
        self._require("webhook_url", "webhook_secret")
        return self

    def _require(self, given: str, needed: str) -> None:
        if getattr(self, given) and not getattr(self, needed):
            raise ValueError(f"{variable(given)} is set, so {variable(needed)} must be set too")

    @property
    def time_scale(self) -> float:
        """Shrinks the long built-in waits (hours, days) along with an interval that is under an hour."""
        return min(1, self.interval_seconds / HOUR)


def variable(field: str) -> str:
    return PREFIX + field.upper()


def load_settings(environment: Mapping[str, str] = os.environ, env_file: Path = Path(".env")) -> Settings:
    """The environment wins over the file. An empty value means the default."""
    values = _ours(_read_env_file(env_file)) | _ours(environment)
    try:
        return Settings.model_validate({name: value for name, value in values.items() if value})
    except ValidationError as error:
        raise UsageError("; ".join(map(_explain, error.errors()))) from None


def _read_env_file(path: Path) -> dict[str, str]:
    if not path.is_file():
        return {}
    values = {}
    for line in parse_stream(io.StringIO(decode(path.read_bytes()), newline=None)):
        if line.value is not None and line.key:
            values[line.key] = line.value
        elif (line.error or line.key) and PREFIX in line.original.string.upper():
            raise UsageError(f"{path}, line {line.original.line}: write each setting as {PREFIX}NAME=value")
    return values


def _ours(variables: Mapping[str, str]) -> dict[str, str]:
    values = {}
    for key, value in variables.items():
        if not key.upper().startswith(PREFIX):
            continue
        name = key[len(PREFIX) :].lower()
        if name in Settings.model_fields:
            values[name] = value.strip()
        # Kubernetes adds PODSYNC_* variables for its Services, so only a near miss is taken as a typo.
        elif near := difflib.get_close_matches(name, Settings.model_fields, n=1, cutoff=0.88):
            raise UsageError(f"{key} is not a setting; did you mean {variable(near[0])}?")
    return values


def _explain(problem: Any) -> str:
    message = str(problem["msg"]).removeprefix("Value error, ")
    return f"{variable(problem['loc'][0])}: {message}" if problem["loc"] else message
