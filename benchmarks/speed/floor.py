"""The HTTP floor: a bare FastAPI endpoint with a small validated body and 25 floats to answer."""

import sys

import uvicorn
from fastapi import FastAPI
from pydantic import BaseModel

app = FastAPI()


class Dataset(BaseModel):
    n: int
    d: int
    pi: float
    signal: float


class Body(BaseModel):
    dataset: Dataset


@app.post("/v1/recommend")
async def answer(body: Body) -> dict[str, float]:
    return {f"value{i}": body.dataset.pi * i for i in range(25)}


class Scores(BaseModel):
    scores: list[float]
    labels: list[int] | None = None
    dataset: dict[str, object] | None = None


@app.post("/v1/threshold")
@app.post("/v1/monitor")
async def parse(body: Scores) -> int:
    return len(body.scores)


@app.get("/readyz")
async def ready() -> bool:
    return True


if __name__ == "__main__":
    uvicorn.run(
        app,
        port=int(sys.argv[-1]),
        ws="none",
        access_log=False,
        proxy_headers=False,
        server_header=False,
    )
