"""Says why Redis cannot be used, in words that hold no password."""

import socket
import ssl

from redis import exceptions

CLUSTER_TEST = ("EXISTS", "tauwise:a", "tauwise:b")
"""Only a cluster refuses this, since the keys are in different slots."""
WRITE_TEST = ("SET", "tauwise:never", "", "XX")
"""Changes nothing, since there is no such key, but is refused by a full Redis and by a replica."""

SILENT = "Redis does not answer"
FULL = "Redis is full: raise its maxmemory, or wait for jobs to expire"
_BY_WORDS = {
    "DB index": "Redis has no database of the number in TAUWISE_REDIS_URL",
    "cluster": "Redis is a cluster, which is not supported: use a single primary",
    "without any password": "Redis has no password, but TAUWISE_REDIS_URL gives one",
    "unknown command": "This server lacks a command that is needed: is it a sentinel, or a proxy?",
    "protected mode": "Redis is in protected mode: give it a password",
}
_BY_TYPE: dict[type[BaseException] | tuple[type[BaseException], ...], str] = {
    exceptions.OutOfMemoryError: FULL,
    (exceptions.ClusterError, exceptions.ClusterCrossSlotError, exceptions.AskError): (
        _BY_WORDS["cluster"]
    ),
    exceptions.AuthenticationError: (
        "Redis refuses the user name or password in TAUWISE_REDIS_URL, or wants one"
    ),
    exceptions.NoPermissionError: "The Redis user lacks permission for a command or a key",
    exceptions.ReadOnlyError: "Redis is a read-only replica: name the primary",
    exceptions.BusyLoadingError: "Redis is still loading its data",
    exceptions.MaxClientsReachedError: "Redis has as many clients as its maxclients allows",
    ssl.SSLCertVerificationError: (
        "The TLS certificate of Redis is not trusted: add ?ssl_ca_certs=FILE to TAUWISE_REDIS_URL"
    ),
    (ssl.SSLError, ConnectionResetError): (
        "Redis broke the connection off. If it always does, check for TLS: rediss:// or redis://"
    ),
    FileNotFoundError: "The socket or the certificate in TAUWISE_REDIS_URL does not exist",
    socket.gaierror: "The host name in TAUWISE_REDIS_URL is not known",
    ConnectionRefusedError: f"{SILENT}: its address refuses connections",
}


def cause_of(error: BaseException) -> str:
    for words, cause in _BY_WORDS.items():
        if isinstance(error, exceptions.RedisError) and words in str(error):
            return cause
    # Before version 7, Redis wraps the error of a script in one of its own.
    if "-OOM" in str(error):
        return FULL
    for kind, cause in _BY_TYPE.items():
        if isinstance(error, kind) or isinstance(error.__context__, kind):
            return cause
    if isinstance(error, exceptions.ResponseError):
        return f"Redis refuses a command with {error.status_code or 'an error'}"
    return SILENT
