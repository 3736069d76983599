"""`python -m tauwise_api` prints the OpenAPI document as YAML."""

import sys
from typing import Any

import yaml

from tauwise_api.app import create_app
from tauwise_service.settings import Settings


class _Readable(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> Any:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def as_yaml() -> str:
    document = create_app(Settings()).openapi()
    return yaml.dump(document, Dumper=_Readable, sort_keys=False, allow_unicode=True, width=100)


if __name__ == "__main__":
    sys.stdout.write(as_yaml())
