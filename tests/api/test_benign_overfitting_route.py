import pytest

POINTS = {"x": [[1, 0], [0, 1]], "y": [1, -1]}


@pytest.mark.parametrize(
    ("task", "change", "field"),
    [
        ("classification", {"y": [0, 1], "label_noise": 0.1}, "y"),
        ("classification", {"label_noise": 0.5}, "label_noise"),
        ("regression", {"x": [[1, 0], [1]]}, "x"),
        ("regression", {"x": [[1]] * 5001}, "x"),
        ("regression", {"x": [[1] * 50] * 1001}, "x"),
        ("regression", {"tail_norm": [1]}, "tail_norm"),
        ("regression", {"weight": [0, 0]}, "weight"),
        ("regression", {"link": "exp"}, "y"),
        ("regression", {"huber_delta": 2}, "huber_delta"),
    ],
)
def test_bad_input_names_its_field(client, task, change, field):
    response = client.post(f"/v1/benign-overfitting/{task}", json=POINTS | change)
    assert (response.status_code, response.json()["field"]) == (422, field)


def test_a_weight_counts_as_copies_of_the_point(client):
    def limit(**points):
        body = points | {"label_noise": 0.1, "m": 10}
        return client.post("/v1/benign-overfitting/classification", json=body).json()

    weighted = limit(x=[[1, 0], [1, 2], [5, 5]], y=[1, -1, 1], weight=[2, 1, 0])
    repeated = limit(x=[[1, 0], [1, 0], [1, 2]], y=[1, 1, -1])
    assert weighted["limit_weights"] == pytest.approx(repeated["limit_weights"])
