"""Chooses a representation from the Accept header."""

from functools import lru_cache

from tauwise_api.problems import HttpError


@lru_cache(maxsize=128)
def choose(accept: str, offered: tuple[str, ...]) -> str:
    """The offered type that the caller likes best. Ties go to one named outright, or the first."""
    qualities = dict(_preference(item) for item in (accept or "*/*").lower().split(","))

    def rank(media_type: str) -> tuple[float, bool]:
        patterns = (media_type, media_type.partition("/")[0] + "/*", "*/*")
        return next((qualities[p] for p in patterns if p in qualities), 0), media_type in qualities

    best = max(offered, key=rank)
    if not rank(best)[0] > 0:
        raise HttpError(406, "not_acceptable", f"This route answers in {', '.join(offered)}.")
    return best


def _preference(item: str) -> tuple[str, float]:
    pattern, *parameters = (part.strip() for part in item.split(";"))
    try:
        return pattern, next((float(p[2:]) for p in parameters if p.startswith("q=")), 1.0)
    except ValueError:
        return pattern, 0.0
