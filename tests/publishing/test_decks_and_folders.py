import json

import pytest

from grader.errors import Refusal
from grader.publishing.output import replacing_folder
from tests.conftest import ROOT


@pytest.mark.parametrize("path", sorted(ROOT.glob("solutions/*.ipynb")), ids=lambda path: path.stem)
def test_each_master_makes_15_to_30_slides(path):
    cells = json.loads(path.read_bytes())["cells"]
    types = [cell["metadata"].get("slideshow", {}).get("slide_type") for cell in cells]
    assert None not in types, "A cell with no slide type would land on the slide above it."
    assert 15 <= types.count("slide") + types.count("subslide") <= 30


def test_a_build_replaces_its_own_folder_and_no_other(tmp_path):
    for name in ("withdrawn.html", "kept.html"):
        with replacing_folder(tmp_path / "book") as draft:
            (draft / name).touch()
    with pytest.raises(ZeroDivisionError), replacing_folder(tmp_path / "book"):
        raise ZeroDivisionError
    with pytest.raises(Refusal, match="holds other files"), replacing_folder(tmp_path):
        pass
    assert [path.name for path in tmp_path.glob("book/*.html")] == ["kept.html"]
