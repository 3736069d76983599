"""Chooses a representation from the Accept header."""

from functools import lru_cache

from tauwise.routes.answering import JSON, media_types, not_acceptable


@lru_cache(maxsize=128)
def choose(accept: str, name: str) -> str:
    """The route's type that the caller likes best. Ties go to one named outright, or the first."""
    if (offered := media_types(name)) == (JSON,):
        return JSON
    qualities = dict(_preference(item) for item in (accept or "*/*").lower().split(","))

    def rank(media_type: str) -> tuple[float, bool]:
        patterns = (media_type, media_type.partition("/")[0] + "/*", "*/*")
        return next((qualities[p] for p in patterns if p in qualities), 0), media_type in qualities

    if not rank(best := max(offered, key=rank))[0] > 0:
        raise not_acceptable(name)
    return best


def _preference(item: str) -> tuple[str, float]:
    pattern, *parameters = (part.strip() for part in item.split(";"))
    try:
        return pattern, next((float(p[2:]) for p in parameters if p.startswith("q=")), 1.0)
    except ValueError:
        return pattern, 0.0
