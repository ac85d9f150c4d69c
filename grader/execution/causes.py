"""Trace a failure back to an exception that may be the machine's doing rather than a mistake."""

from collections.abc import Iterable

from grader.execution.differences import ERROR_NAMES
from grader.execution.messages import Cause

IMPORT_ERRORS = {"ModuleNotFoundError", "ImportError"}


class Causes:
    """Remembers why names are missing, so that a later NameError inherits the cause."""

    def __init__(self) -> None:
        self._of_name: dict[str, Cause] = {}

    def behind(self, error: BaseException, lost: Iterable[str] = ()) -> Cause | None:
        """The cause of an exception, if it has one. `lost` are the names that it left unbound."""
        kinds = [kind.__name__ for kind in type(error).__mro__]
        known = next((kind for kind in kinds if kind in IMPORT_ERRORS | ERROR_NAMES), None)
        cause = None
        if isinstance(error, NameError):
            cause = self._of_name.get(str(error.name), self._of_name.get("*"))
        elif known:
            module = error.name if isinstance(error, ImportError) else None
            cause = Cause(known, module if isinstance(module, str) and module.isascii() else "")
        if cause:
            self._of_name |= dict.fromkeys(lost, cause)
        return cause
