"""A short seeded run of schemathesis, with Redis: no 5xx, and no answer off the schema.

`EXAMPLES=100 pytest tests/api/test_schema_fuzz.py` makes it longer.
"""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tauwise_api.__main__ import as_yaml

pytestmark = pytest.mark.slow

EXAMPLES = os.environ.get("EXAMPLES", "10")
CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
]


def test_generated_requests_get_only_documented_answers(processes, tmp_path):
    # Generated simulations would otherwise take the machine, or fill the queue.
    redis_url = processes.redis().url
    processes.worker(redis_url=redis_url)
    server = processes.server(job_max_seconds=1, max_jobs=1000, redis_url=redis_url)
    (tmp_path / "openapi.yaml").write_text(as_yaml(), encoding="utf-8")
    command = [
        *(Path(sys.executable).with_name("schemathesis"), "run", "openapi.yaml"),
        *("--url", server.url, "--checks", ",".join(CHECKS)),
        *("--phases", "examples,fuzzing", "--max-examples", EXAMPLES, "--seed", "1"),
        *("--no-shrink", "--generation-database", "none", "--suppress-health-check", "all"),
    ]
    run = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, timeout=24 * int(EXAMPLES)
    )
    assert run.returncode == 0, run.stdout + run.stderr
