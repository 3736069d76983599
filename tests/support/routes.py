"""The routes and their example bodies, as the application's own reference lists them."""

from typing import Any

from tauwise_api.app import create_app
from tauwise_service.settings import Settings

DOCUMENT = create_app(Settings()).openapi()
ROUTES = [(method, path) for path, methods in DOCUMENT["paths"].items() for method in methods]


def examples_of(path: str) -> dict[str, Any]:
    content = DOCUMENT["paths"][path]["post"]["requestBody"]["content"]
    examples = content.get("application/json", {}).get("examples", {})
    return {title: example["value"] for title, example in examples.items()}


EXAMPLES = [
    (path, body)
    for method, path in ROUTES
    if method == "post"
    for body in examples_of(path).values()
]
