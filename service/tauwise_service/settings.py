"""Every setting, read from `TAUWISE_*` environment variables."""

import os
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from tauwise.routes.jobs import JobLimits

PREFIX = "TAUWISE_"

Count = Annotated[int, Field(ge=1)]
Seconds = Annotated[float, Field(gt=0)]


class Settings(BaseSettings, JobLimits):
    """docs/operations.md describes each of these."""

    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    workers: Count = 1
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    api_keys: Annotated[tuple[SecretStr, ...], NoDecode] = ()
    allow_anonymous: bool = False
    allowed_hosts: Annotated[tuple[str, ...], NoDecode] = ()

    redis_url: SecretStr | None = None
    cache_ttl_seconds: Count = 86_400
    cache_mib: Count = 64

    request_seconds: Seconds = 55
    max_upload_mib: Count = 256
    upload_memory_mib: Count = 2_048
    upload_seconds: Seconds = 120
    light_queue: Count = 64
    heavy_queue: Count = 4

    max_jobs: Count = 100
    job_processes: Count = 2
    job_ttl_seconds: Count = 3_600

    shared_folder: Path | None = None
    """Set by `tauwise serve` for its own workers."""

    @field_validator("api_keys", "allowed_hosts", mode="before")
    @classmethod
    def _split_commas(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        items = [item.strip() for item in value.split(",") if item.strip()]
        if not items:
            raise ValueError("the comma-separated list has no entries")
        return items

    @field_validator("redis_url")
    @classmethod
    def _check_redis_url(cls, url: SecretStr | None) -> SecretStr | None:
        if url is not None:
            from redis import ConnectionPool, RedisError

            try:
                ConnectionPool.from_url(url.get_secret_value()).make_connection()
            except (ValueError, TypeError, RedisError):
                # The library's own message can quote part of the password.
                raise ValueError(
                    "expected redis://[:PASSWORD@]HOST[:PORT][/DB][?OPTION=VALUE]"
                ) from None
        return url


def load_settings() -> Settings:
    """Read the environment. A misspelt name is an error, since it could leave the keys unset.

    Raises a `ValueError` that names the setting, and never repeats its value.
    """
    known = [PREFIX + name.upper() for name in Settings.model_fields]
    for name in os.environ:
        if name.startswith(PREFIX) and name not in known:
            for meant in get_close_matches(name, known, n=1, cutoff=0.88):
                raise ValueError(f"{name} is not a setting. Did you mean {meant}?")
    try:
        return Settings()
    except ValidationError as error:
        faults = (f"{PREFIX}{str(e['loc'][0]).upper()}: {e['msg']}" for e in error.errors())
        raise ValueError("\n".join(faults)) from None
