"""The body that asks for many recommendations."""

from pydantic import Field, SkipValidation

from tauwise_solver.requests.base import Request
from tauwise_solver.requests.recommend import RecommendRequest


class BatchRequest(Request):
    """Independent requests."""

    max_bytes = 8 * 2**20

    # Each is validated in its turn, so that a bad one spoils nothing.
    requests: list[SkipValidation[RecommendRequest]] = Field(max_length=10_000)
    """Bodies of `POST /v1/recommend`."""

    def question(self) -> list[object]:
        return list(self.requests)
