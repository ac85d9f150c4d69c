"""The grader runs what Jupyter runs: each style of cell is compared with a real kernel."""

import ast
import os
import shutil
import sys

import pytest
from jupyter_client.manager import KernelManager

from tests.conftest import ROOT
from tests.scoring.cell_styles import BESIDE, STYLES
from tests.scoring.tiny_course import ANSWER, SALES

# One kernel serves every style, so what a style changed is put back.
RESET = """
import os, sys
for name, module in list(sys.modules.items()):
    if str(getattr(module, "__file__", "")).startswith({home!r}):
        del sys.modules[name]
sys.path_importer_cache.clear()
os.chdir({folder!r})
get_ipython().reset(new_session=False)
"""


@pytest.fixture(scope="module")
def jupyter(tmp_path_factory):
    """Run cells in a real kernel. Returns the repr of `result`, and how many cells failed."""
    home = tmp_path_factory.mktemp("jupyter")
    manager = KernelManager()
    manager.kernel_spec.argv[0] = sys.executable
    manager.start_kernel(cwd=home, env=os.environ | {"IPYTHONDIR": str(home / "ipython")})
    client = manager.client()
    client.start_channels()

    def execute(source, **options):
        return client.execute(source, reply=True, timeout=120, stop_on_error=False, **options)

    def run_cells(cells):
        folder = home / str(len(list(home.iterdir())))
        for name, content in (BESIDE | {"data/sales.csv": SALES.encode()}).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        shutil.copy(ROOT / "course_utils/data/Default.csv", folder / "course_utils/data")
        execute(RESET.format(home=str(home), folder=str(folder)))
        failed = sum(execute(cell)["content"]["status"] != "ok" for cell in cells)
        reply = execute("", user_expressions={"result": "repr(result)"})["content"]
        return ast.literal_eval(reply["user_expressions"]["result"]["data"]["text/plain"]), failed

    try:
        client.wait_for_ready(120)
        yield run_cells
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


@pytest.mark.parametrize("cells", STYLES.values(), ids=STYLES)
def test_cells_leave_the_same_value_and_fail_as_often_as_in_jupyter(jupyter, run, cells):
    expected, failed = jupyter(cells)
    # The answer is right only where the value is the same.
    answer = (
        f"assert repr(result) == {expected!r}, result\nfactor = 2 * (repr(result) == {expected!r})"
    )
    result = run(*cells, answer, ANSWER.replace("2", "factor"), beside=BESIDE)
    assert (len(result.notes), result.score) == (failed, result.max_score), result.notes
