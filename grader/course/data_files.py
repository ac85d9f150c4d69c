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
    files = [path.relative_to(folder) for path in files_in(folder)]
    patterns, names_folder = [], bool(_FOLDER.search(text))
    for path, quote in _PATH.findall(text):
        path = _VARYING.sub("*", path.replace("\\", "/")).rstrip(".")
        if path:
            patterns += [path, f"{path.rstrip('/')}/*"]
        if path and quote and "." not in path:  # as in "data/week" + n + ".csv"
            patterns.append(f"{path}*")
    if names_folder:
        patterns += [f"*{_VARYING.sub('*', each)}" for each in _PATTERN.findall(text)]

    def is_quoted(file: Path) -> bool:
        """As in Path("data", "images"), or "data/" + name + ".csv" with the names in a list."""
        pieces = [file.stem, *file.parts[:-1]]
        return any(f"{quote}{piece}{quote}" in text for piece in pieces for quote in "'\"")

    named = {file for file in files if names_folder and is_quoted(file)}
    if names_folder and _LISTING.search(text) and not named:
        patterns.append("*")
    for pattern in patterns:
        fitting = {file for file in files if fnmatchcase(file.as_posix(), pattern)}
        # Where the text lists what fills a pattern in, other files that fit it are not meant.
        named |= set(filter(is_quoted, fitting)) or fitting
    for file in files:
        if re.search(rf"(?<![\w.-]){re.escape(file.name)}(?![\w-]|\.\w)", text):
            named.add(file)
    return [folder / file for file in files if file in named]
