"""Tell which answers cannot call anything that is banned. Watching one nearly halves its speed."""

import dis
import sys
from collections.abc import Sequence
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from course_utils.checking.observe import names_used

_EVERYDAY_PACKAGES = {"math", "numpy", "pandas"}
_LOOK_UP_BY_TEXT = {"eval", "exec", "getattr", "globals", "locals", "query", "vars"}
_IMPORT = dis.opmap["IMPORT_NAME"]


def may_delegate(answer: Any, ban: Sequence[str]) -> bool:
    """False only if the answer is built of plain functions, numbers and everyday packages.

    ban: dotted names, as for `Watch`.
    """
    if any(_package_of(name) in _EVERYDAY_PACKAGES for name in ban):
        return True
    waiting, seen = [answer], set[int]()
    while waiting:
        value = waiting.pop()
        if id(value) in seen or _is_everyday(value):
            continue
        seen.add(id(value))
        if type(value) is not FunctionType or vars(value) or value.__closure__:
            return True
        names = names_used(value.__code__)
        is_opaque = names & _LOOK_UP_BY_TEXT or any(name.startswith("__") for name in names)
        is_installed = "__file__" in value.__globals__
        if is_opaque or is_installed or _imports(value.__code__):
            return True
        reached = [value.__globals__.get(name) for name in names]
        # A notebook can put what it likes in a module, as by `np.expit = expit`.
        modules = [each for each in reached if type(each) is ModuleType]
        waiting += [vars(module).get(name) for module in modules for name in names]
        waiting += [*reached, *(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()]
    return False


def _is_everyday(value: Any) -> bool:
    """Whether it is a number or text, or is an everyday package or one of its own exports."""
    if type(value) in (type(None), bool, int, float, str):
        return True
    if type(value) is ModuleType:
        return _package_of(value.__name__) in _EVERYDAY_PACKAGES
    home = "numpy" if type(value) is np.ufunc else str(getattr(value, "__module__", ""))
    exports = getattr(sys.modules.get(home), "__dict__", {})
    is_exported = exports.get(str(getattr(value, "__name__", ""))) is value
    return is_exported and _package_of(home) in _EVERYDAY_PACKAGES


def _imports(code: CodeType) -> bool:
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return _IMPORT in code.co_code[::2] or any(map(_imports, inner))


def _package_of(name: str) -> str:
    return name.partition(".")[0]
