"""What `tauwise advise --save` writes, from Python."""

import os
from pathlib import Path
from typing import Any

from tauwise import InProcess, RequestRefused
from tauwise.advice.advise import advise
from tauwise.sklearn import RebalancedClassifier
from tauwise.tables.options import AdviceOptions
from tauwise_solver.refusal import Refusal
from tauwise_solver.requests.validation import parse_value


def fit_file(file: str | os.PathLike[str], **options: Any) -> RebalancedClassifier:
    """The model that `tauwise advise` fits to a file. The options are the command's, as in
    `label="y", recall=0.9, exclude="id,name"`."""
    try:
        checked = parse_value(AdviceOptions, options | {"save": True})
        checked.require_consistent()
    except Refusal as refusal:
        raise RequestRefused(refusal.code, refusal.field, refusal.message) from None
    model: RebalancedClassifier = advise(Path(file), checked, InProcess()).model
    return model
