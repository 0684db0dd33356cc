"""Printing results as Markdown."""


def print_row(*cells):
    texts = (f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(texts), "|", flush=True)


def print_header(title, *columns):
    print(f"\n### {title}\n")
    print_row(*columns)
    print_row(*["---"] * len(columns))


def format_percentages(*fractions):
    return [f"{fraction:.1%}" for fraction in fractions]


def format_verdict(is_met):
    return "met" if is_met else "MISSED"


def print_target(description, value, *, at_least=None, at_most=None):
    """Print whether ``value`` meets its bound, which is either ``at_least`` or ``at_most``."""
    if at_most is None:
        is_met = value >= at_least
        bound = f"at least {at_least:g}"
    else:
        is_met = value <= at_most
        bound = f"at most {at_most:g}"
    print(f"{format_verdict(is_met):6} {description}: {value:.4g} ({bound})", flush=True)
