"""/v1/advice gives for an upload what `tauwise advise --json` prints."""

import pytest
from pydantic import TypeAdapter

from tauwise.advice.answer import Advice, MulticlassAdvice
from tests.support.tables import advice_on, customers, written

CSV = customers(200).to_csv(index=False)


@pytest.mark.parametrize(
    ("label", "options", "record"),
    [
        ("left", {}, Advice),
        ("left", {"C": "inf", "learner": "square", "fbeta": "2", "exclude": "remark"}, Advice),
        ("left", {"groups": "joined"}, Advice),
        ("plan", {"C": "0.5", "groups": "joined"}, MulticlassAdvice),
    ],
)
def test_the_route_and_the_command_agree(client, tmp_path, label, options, record):
    file = written(tmp_path, CSV)
    query = {"label": label, "file_name": str(file), **options}
    response = client.post("/v1/advice", params=query, content=CSV)
    flags = [word for name, value in options.items() for word in (f"--{name}", value)]
    assert response.json() == advice_on(file, *flags, label=label)
    TypeAdapter(record).validate_json(response.content)


@pytest.mark.parametrize(
    ("query", "code", "field"),
    [
        ("", "missing_field", "label"),
        ("label=left&groups=z", "unknown_column", "groups"),
        ("label=left&recall=2", "invalid_value", "recall"),
        ("label=left&recall=0.9&mcc=true", "contradictory_fields", "mcc"),
        ("label=left&f1=true&positive=z", "invalid_value", "positive"),
        ("label=plan&f1=true", "binary_only", "learner"),
        ("label=customerID", "too_many_classes", "label"),
    ],
)
def test_a_problem_names_the_option_at_fault(client, query, code, field):
    problem = client.post(f"/v1/advice?{query}", content=CSV).json()
    assert (problem["status"], problem["code"], problem["field"]) == (422, code, field)
