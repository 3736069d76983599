import json
import pickle
from pathlib import Path

import jsonschema_rs
import pytest

from tauwise.routes.table import ROUTES
from tauwise_api.__main__ import as_yaml
from tauwise_solver.ask import Question
from tauwise_solver.encoding import to_json
from tests.support.routes import DOCUMENT, EXAMPLES


def test_the_committed_document_is_current():
    committed = Path(__file__).parents[2] / "openapi.yaml"
    assert committed.read_text(encoding="utf-8") == as_yaml(), "run `make openapi`"


@pytest.mark.parametrize(("path", "body"), EXAMPLES)
def test_each_example_is_answered_as_the_document_says(client, path, body):
    response = client.post(path, json=body)
    assert response.is_success, response.text
    operation = DOCUMENT["paths"][path]["post"]
    for part, value in [
        (operation["requestBody"], body),
        (operation["responses"][str(response.status_code)], response.json()),
    ]:
        schema = part["content"]["application/json"]["schema"]
        jsonschema_rs.validate({**schema, "components": DOCUMENT["components"]}, value)


@pytest.mark.parametrize(("path", "body"), EXAMPLES)
def test_each_question_can_cross_to_the_heavy_lanes_process(path, body):
    if isinstance(known := ROUTES[path.removeprefix("/v1/")].question, Question):
        question = known.parse(json.dumps(body).encode())
        assert to_json(pickle.loads(pickle.dumps(question))) == to_json(question)


def test_answer_fields_carry_the_solvers_descriptions(client):
    schemas = client.get("/openapi.json").json()["components"]["schemas"]
    assert "not a probability" in schemas["Threshold"]["properties"]["value"]["description"]


def test_the_reference_page_loads_nothing_from_elsewhere(client):
    page = client.get("/docs").text
    assert "https://" not in page
    assert client.get("/docs/assets/swagger-ui-bundle.js").status_code == 200
