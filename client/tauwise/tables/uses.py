"""What a column can be used as. The API's reference names these, and loads no reader."""

from typing import Literal

Use = Literal[
    "label", "groups", "time", "number", "category", "date", "text", "list", "left_out", "excluded"
]

FEATURES = {
    "number": "of numbers or yes and no",
    "list": "of lists of numbers",
    "category": "of categories (one-hot)",
    "date": "of dates (the date, season, weekday and hour)",
    "text": "of free text (TF-IDF of its words)",
}
