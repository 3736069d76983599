"""What a column can be used as. The API's reference names these, and loads no reader."""

from typing import Literal

Use = Literal[
    "label", "groups", "number", "category", "date", "text", "list", "left_out", "excluded"
]
