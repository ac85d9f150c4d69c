"""Grade a folder through otter's API, which spares it a start of `otter run` for each file."""

import json
from pathlib import Path

from otter.api import grade_submission

scores = {}
for file in sorted(Path("submitted").resolve().glob("*.ipynb")):
    result = grade_submission(str(file), "autograder.zip", quiet=True)
    scores[file.stem] = {name: result.get_score(name) for name in result.test_files}
Path("scores.json").write_text(json.dumps(scores))
