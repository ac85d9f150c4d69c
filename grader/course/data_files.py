"""Which files of `solutions/data` a notebook or its checks read, judged from their text."""

import re
from fnmatch import fnmatchcase
from pathlib import Path

# `data/` and the rest of a path, in which `{week}`, `%d` and `*` stand for anything.
_PATH = re.compile(r"\bdata[/\\]+((?:\{[^{}]*\}|[^\s\"'`<>()\[\],;:|])*)([\"']?)")
_VARYING = re.compile(r"\{[^{}]*\}|%\d*[sd]")
_PATTERN = re.compile(r"[\"']([^\s\"']*(?:\*|\{[^{}]*\})[^\s\"']*\.\w+)[\"']")
_LISTING = re.compile(r"\b(?:listdir|iterdir|scandir|walk)\(")
_FOLDER = re.compile(r"[\"'](?:\./)?data/?[\"']")


def files_in(folder: Path) -> list[Path]:
    """The files under a folder, without what Python, Jupyter and the desktop leave behind."""
    return sorted(
        path
        for path in filter(Path.is_file, folder.rglob("*"))
        if not any(part.startswith((".", "__pycache__")) for part in path.relative_to(folder).parts)
    )


def files_named(folder: Path, text: str) -> list[Path]:
    """The files under the data folder that the text names, itself or by a pattern or a folder."""
    patterns, names_folder = [], bool(_FOLDER.search(text))
    for path, quote in _PATH.findall(text):
        path = _VARYING.sub("*", path.replace("\\", "/")).rstrip(".")
        if path:
            patterns += [path, f"{path.rstrip('/')}/*"]
        if path and quote and "." not in path:  # as in "data/week" + n + ".csv"
            patterns.append(f"{path}*")
    if names_folder:
        patterns += [f"*{_VARYING.sub('*', each)}" for each in _PATTERN.findall(text)]
        patterns += ["*"] if _LISTING.search(text) else []

    def is_named(relative: Path) -> bool:
        if re.search(rf"(?<![\w.-]){re.escape(relative.name)}(?![\w-]|\.\w)", text):
            return True
        # As in Path("data") / "images", or "data/" + name + ".csv" with the names in a list.
        pieces = [relative.stem, *relative.parts[:-1]] if names_folder else []
        return any(f"{q}{piece}{q}" in text for piece in pieces for q in "'\"") or any(
            fnmatchcase(relative.as_posix(), pattern) for pattern in patterns
        )

    return [path for path in files_in(folder) if is_named(path.relative_to(folder))]
