"""Write the named fixtures, or all of them: ``python -m tests.compatibility.capture [NAME...]``."""

import sys

import sonomap
from tests.compatibility.capture.features import capture_features
from tests.compatibility.capture.models import capture_models
from tests.compatibility.capture.projects import PROJECT_BUILDERS
from tests.compatibility.capture.recording import capture_project


def capture_fixtures(names: list[str]) -> None:
    if sonomap.__version__ != "0.1.0" or "site-packages" not in sonomap.__file__:
        sys.exit(f"An installed release 0.1.0 is required, got {sonomap.__file__}.")
    for name in names:
        print(f"Capturing {name}", file=sys.stderr)
        if name == "models":
            capture_models()
        elif name == "features":
            capture_features()
        else:
            capture_project(name, PROJECT_BUILDERS[name])


if __name__ == "__main__":
    # Each stage reads the output of the previous ones.
    capture_fixtures(sys.argv[1:] or ["models", *PROJECT_BUILDERS, "features"])
