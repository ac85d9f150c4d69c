"""MathJax and reveal.js: copied into the output by npm, or else loaded from a CDN by the reader."""

import shutil
import subprocess
import tarfile
import tempfile
from fnmatch import fnmatchcase
from pathlib import Path

from grader.errors import Refusal

CDN = "https://cdn.jsdelivr.net/npm"
MATHJAX, FONT, REVEAL = "mathjax@4.1.3", "@mathjax/mathjax-tex-font@4.1.3", "reveal.js@5.2.1"
MATHJAX_SCRIPT = f"{MATHJAX}/startup.js"
# SVG in the TeX font is one file, so nothing moves later as more fonts arrive.
MATHJAX_SETTINGS = {
    "loader": {
        "load": ["input/tex", "output/svg", "a11y/assistive-mml"],
        "paths": {"mathjax-tex": f"[mathjax]/../{FONT}"},
    },
    "output": {"font": "mathjax-tex"},
    # This font's \big brackets are 0.001 em short of what MathJax asks for, so it would take the
    # next size up, which is half as tall again. These ask for a little less.
    "tex": {
        "macros": {
            name: [rf"\{kind}{{\left#1\Rule{{0em}}{{.82em}}{{.32em}}\right.}}", 1]
            for name, kind in [("big", "mathord"), ("bigl", "mathopen"), ("bigr", "mathclose")]
        }
    },
}
_FILES = {
    MATHJAX: ["LICENSE", "startup.js", "core.js", "input/tex.js", "input/tex/extensions/*"]
    + ["output/svg.js", "a11y/assistive-mml.js"],
    FONT: ["package.json", "svg.js"],  # its licence is named in package.json alone
    REVEAL: ["LICENSE", "dist/reveal.css", "dist/reveal.js", "plugin/notes/notes.js"],
}


def copy_scripts(folder: Path) -> None:
    """Put the needed files of each package under `folder`, laid out as on the CDN."""
    with tempfile.TemporaryDirectory() as scratch:
        command = [shutil.which("npm") or "npm", "pack", "--prefer-offline", "--loglevel=error"]
        packed = subprocess.run([*command, *_FILES], cwd=scratch, capture_output=True, text=True)
        if packed.returncode:
            raise Refusal(
                f"npm could not fetch MathJax and reveal.js:\n{packed.stderr.strip()}\n"
                "With --cdn, the reader's browser fetches them instead."
            )
        for package, patterns in _FILES.items():
            stem = package.removeprefix("@").replace("/", "-").replace("@", "-")
            _unpack(Path(scratch, f"{stem}.tgz"), patterns, folder / package)


def _unpack(tarball: Path, patterns: list[str], folder: Path) -> None:
    with tarfile.open(tarball) as archive:
        for member in archive:
            name = member.name.removeprefix("package/")
            is_needed = any(fnmatchcase(name, pattern) for pattern in patterns)
            if is_needed and (file := archive.extractfile(member)):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(file.read())
