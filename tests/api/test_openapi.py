import json
import pickle
from pathlib import Path

import jsonschema_rs
import pytest

from tauwise_api.catalogue import all_routes
from tauwise_api.openapi import as_yaml
from tauwise_api.route import QuestionRoute
from tauwise_service.cache.tiers import to_json

EXAMPLES = [
    pytest.param(route, body, id=f"{route.path}: {title}")
    for route in all_routes()
    for title, body in route.examples.items()
]


def test_the_committed_document_is_current():
    committed = Path(__file__).parents[2] / "openapi.yaml"
    assert committed.read_text(encoding="utf-8") == as_yaml(), "run `make openapi`"


@pytest.mark.parametrize(("route", "body"), EXAMPLES)
def test_each_example_is_answered_as_the_document_says(client, route, body):
    response = client.post(route.path, json=body)
    assert response.status_code == route.status, response.text

    document = client.get("/openapi.json").json()
    operation = document["paths"][route.path]["post"]
    for part, value in [
        (operation["requestBody"], body),
        (operation["responses"][str(route.status)], response.json()),
    ]:
        schema = part["content"]["application/json"]["schema"]
        jsonschema_rs.validate({**schema, "components": document["components"]}, value)


@pytest.mark.parametrize(("route", "body"), EXAMPLES)
def test_each_question_can_cross_to_the_heavy_lanes_process(route, body):
    if isinstance(route, QuestionRoute):
        question = route.question_in(json.dumps(body).encode())
        assert to_json(pickle.loads(pickle.dumps(question))) == to_json(question)
    assert pickle.loads(pickle.dumps(route)) is route


def test_answer_fields_carry_the_solvers_descriptions(client):
    schemas = client.get("/openapi.json").json()["components"]["schemas"]
    assert "not a probability" in schemas["Threshold"]["properties"]["value"]["description"]


def test_the_reference_page_loads_nothing_from_elsewhere(client):
    page = client.get("/docs").text
    assert "https://" not in page
    assert client.get("/docs/assets/swagger-ui-bundle.js").status_code == 200
