"""What only a master may hold, and a search for it through every byte of some files."""

import base64
import html
import io
import json
import re
import zipfile
from functools import cache

from course_utils.checking import answer_key
from grader.course import Course
from tests.conftest import ROOT

# In letters and digits. Shorter pieces, such as `return X @ beta`, turn up anywhere.
SHORTEST_CODE, SHORTEST_PROSE = 25, 40
_ESCAPE = re.compile(r'\\(?:u[0-9a-f]{4}|["\\nt])')  # in a JSON string
_NOT_ALPHANUMERIC = bytes(b for b in range(256) if not (b < 128 and chr(b).isalnum()))


def letters(text):
    """Only the letters and digits, so that wrapping, quoting and markup hide nothing."""
    return text.encode(errors="replace").translate(None, _NOT_ALPHANUMERIC)


def secrets_of(assignment):
    """Each answer, concept key, explanation, rubric and answer's figure, with its place."""
    saved = json.loads(assignment.path.read_bytes())["cells"]
    found = {}
    for cell, stored in zip(assignment.master, saved):
        for region in cell.regions:
            lines = cell.inside(region)
            if cell.kind == "code":
                # Code goes whole, since an answer shares single lines with the lecture.
                if len(code := letters("\n".join(lines))) >= SHORTEST_CODE:
                    found[code] = cell.where
                prose = [line for line in lines if line.lstrip().startswith("# ")]
            else:
                prose = re.split(r"\$\$?[^$]*\$\$?|\n", "\n".join(lines))
                prose.append("\n".join(lines))
            pieces = (piece for piece in map(letters, prose) if len(piece) >= SHORTEST_PROSE)
            found |= dict.fromkeys(pieces, cell.where)
        for output in stored.get("outputs", []) if cell.regions else []:
            found[letters(output.get("data", {}).get("image/png", ""))] = cell.where
    for name, exercise in assignment.exercises.items():
        if exercise.choices:
            found[letters(exercise.explanation)] = f"the explanation of {name}"
    found.pop(b"", None)
    return found


def keys_of(assignment):
    """Patterns for a concept question's name with its key, as in Python or JSON."""
    return {
        name: re.compile(rf"""{name}["']?\s*[=:]\s*\[?["']{re.escape(exercise.answer)}["']""")
        for name, exercise in assignment.exercises.items()
        if exercise.choices
    }


def unpacked(files):
    """These (name, bytes), with every zip among them replaced by its members."""
    for name, data in files:
        if name.endswith((".zip", ".whl")):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                yield from unpacked((each, archive.read(each)) for each in archive.namelist())
        else:
            yield name, data


def files_under(folder):
    return unpacked((str(path), path.read_bytes()) for path in folder.rglob("*") if path.is_file())


def text_of(name, data):
    """A file as a determined reader would see it: decoded, unescaped, and with no markup."""
    if name.endswith(".png"):
        return base64.b64encode(data).decode()
    text = data.decode(errors="replace")
    if name.endswith((".ipynb", ".json")):
        text = _ESCAPE.sub(lambda escape: json.loads(f'"{escape[0]}"'), text)
    if name.endswith(".html"):
        text += html.unescape(re.sub(r"<[^<>]*>", "", text))
    for key in re.findall(rf'{answer_key.VARIABLE} = "([\w+/=]+)"', text):
        text += text_of("key.json", base64.b64decode(key))
    return text


@cache
def _course_secrets():
    assignments = Course(ROOT).assignments.values()
    # The reference models are released on purpose, and some answers are lines of theirs.
    models = letters("".join(p.read_text() for p in (ROOT / "course_utils/models").glob("*.py")))
    secrets = {
        secret: where
        for assignment in assignments
        for secret, where in secrets_of(assignment).items()
        if secret not in models
    }
    return secrets, {name: key for each in assignments for name, key in keys_of(each).items()}


def leaks(files):
    """The places, in any master, whose secrets are in these files."""
    secrets, keys = _course_secrets()
    text = "\n".join(text_of(name, data) for name, data in files)
    plain = letters(text)
    found = {where for secret, where in secrets.items() if secret in plain}
    return found | {f"the key of {name}" for name, key in keys.items() if key.search(text)}


def all_secret_places():
    secrets, keys = _course_secrets()
    return {*secrets.values(), *(f"the key of {name}" for name in keys)}


def unseen_rows():
    """The first rows of each data file that only the checks may read."""
    rows = []
    for path in (ROOT / "solutions/checks").rglob("*.csv"):
        rows.append(letters("".join(path.read_text().splitlines()[1:6])))
    assert rows, "the project's unseen rows have moved"
    return rows
