"""The questions that take a file, for the server's routes and for `tauwise.InProcess` alike.

The readers are imported when a file comes, since pandas and scikit-learn take a second to load.
"""

import pickle
import re
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tauwise._errors import TauwiseError
from tauwise.tables.limits import UPLOAD_LIMITS
from tauwise.tables.options import AdviceOptions, FileOptions, TextOptions
from tauwise_solver.encoding import to_json
from tauwise_solver.refusal import Refusal
from tauwise_solver.requests.base import Options


@dataclass
class FileColumns:
    """What a file offers as its `label`."""

    columns: list[str]
    """The names of its columns in order: their positions from 0 if it has no header, and for an
    NPZ file the names of its arrays."""


def _profile(path: Path, options: FileOptions) -> tuple[object, list[str]]:
    from tauwise.tables.streaming import summarize_file

    return summarize_file(path, options, UPLOAD_LIMITS, progress=False)


def _columns(path: Path, options: TextOptions) -> tuple[object, list[str]]:
    from tauwise.tables.formats import column_names

    return FileColumns(column_names(path, options.encoding, UPLOAD_LIMITS)), []


def _advice(path: Path, options: AdviceOptions) -> tuple[object, list[str]]:
    from tauwise import InProcess
    from tauwise.advice.advise import advise

    advice, model = advise(path, options, InProcess(), UPLOAD_LIMITS)
    if options.save:
        advice["saved_model"] = b64encode(pickle.dumps(model)).decode()
    return advice, advice["notes"]


@dataclass(frozen=True)
class Upload:
    options: type[Options]
    process: Callable[[Path, Any], tuple[object, list[str]]]
    """From the file and its options to the answer, and the reader's notes."""


UPLOADS = {
    "advice": Upload(AdviceOptions, _advice),
    "profiles": Upload(FileOptions, _profile),
    "profiles/columns": Upload(TextOptions, _columns),
}


def answer_upload(name: str, path: Path, options: Options) -> tuple[bytes, list[str]]:
    """The JSON answer and the reader's notes. A fault in the file is a `Refusal`."""
    with refused_by_option():
        answer, notes = UPLOADS[name].process(path, options)
    return to_json(answer), notes


@contextmanager
def refused_by_option() -> Iterator[None]:
    """Raises the library's errors as refusals that name an option, or else the file."""
    try:
        yield
    except TauwiseError as error:
        field = error.field or ""
        option = {"y": "label", "pos_label": "positive"}.get(field, field.rpartition(".")[2])
        if option not in AdviceOptions.model_fields:
            option = "learner" if field.startswith("learner") else "file"
        message = re.sub(r"`(learner|objective)\.(C|positive|prevalence)`", r"`\2`", error.message)
        raise Refusal(error.code, option, message.replace("pos_label=", "`positive` ")) from None
