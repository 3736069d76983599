"""Numbers and callers' labels, as a chart writes them."""

_LONGEST_LABEL = 30


def printable(label: object) -> str:
    """A caller's label, short and without the control characters that XML cannot hold."""
    text = "".join(letter if letter.isprintable() else " " for letter in str(label))
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"


def percent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.0005 or share == 0 else "under 0.1%"


def figure(value: float) -> str:
    """A number for a label: three digits, or all the whole ones, and a true minus sign."""
    text = f"{value:,.0f}" if 100 <= abs(value) < 1e9 else f"{value:.3g}"
    return text.replace("-", "−")
