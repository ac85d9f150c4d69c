"""The kit sets a student up with the versions that will grade them."""

import sys
import zipfile
from importlib.metadata import version

import nbformat
import yaml

from grader.authoring.kit import write_kit
from grader.course import Course
from tests.scoring import tiny_course


def test_the_kit_pins_python_the_libraries_and_whatever_else_the_master_imports(tmp_path):
    master = tiny_course.write(tmp_path).path
    notebook = nbformat.read(master, 4)
    notebook.cells.append(
        nbformat.v4.new_code_cell("import os, yaml as y\nfrom PIL.Image import new")
    )
    nbformat.write(notebook, master)
    (tmp_path / "notebooks/examples").mkdir(parents=True)
    for name in ("tiny.ipynb", "examples/tiny.json"):
        (tmp_path / "notebooks" / name).write_text("{}")
    course = Course(tmp_path)
    write_kit(course, [course.assignment("tiny")], tmp_path / "kit.zip")

    kit, python = zipfile.Path(tmp_path / "kit.zip", "kit/"), "{}.{}".format(*sys.version_info)
    pins = {f"{name}=={version(name)}" for name in ("numpy", "pandas", "pyyaml", "pillow")}
    assert pins <= set((kit / "requirements.txt").read_text().splitlines())
    conda = yaml.safe_load((kit / "environment.yml").read_text())["dependencies"]
    assert f"python={python}" in conda
    assert pins <= set(conda[-1]["pip"])
    assert f"python{python} -m venv" in (kit / "README.md").read_text()
