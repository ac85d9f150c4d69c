"""The versions of the software that can change a score."""

import sys
from importlib import metadata

_DISTRIBUTIONS = """classification-course ipython matplotlib numpy pandas scikit-learn scipy
    statsmodels"""


def installed_versions() -> dict[str, str]:
    """The versions of Python (such as "3.12"), of the grader and of the course's libraries."""
    versions = {"python": "{}.{}".format(*sys.version_info)}
    return versions | {name: metadata.version(name) for name in _DISTRIBUTIONS.split()}
