"""The steps by which a file is handed in on the site and on Gradescope, for any kind of master."""

import csv
import json
import subprocess
import sys
import zipfile
from urllib.request import ProxyHandler, Request, build_opener

from tests.web.site import eventually, grader, serving


def hand_in_on_the_site(course, files, is_graded):
    """Send each student's file to a real server and wait for `is_graded()`. Returns receipts."""
    (course / "roster.csv").write_text("\n".join(["id", *files, ""]))
    grader(course, "tokens", "roster", "roster.csv", "--to", "tokens.csv")
    receipts = {}
    with serving(course) as server:
        for row in csv.DictReader((course / "tokens.csv").read_text("utf-8-sig").splitlines()):
            headers = {"Authorization": f"Bearer {row['token']}", "Content-Type": "text/plain"}
            request = Request(f"{server.address}/api/submissions", files[row["id"]], headers)
            with build_opener(ProxyHandler({})).open(request) as response:
                receipts[row["id"]] = response.read().decode()
        eventually(is_graded)
    return receipts


def scores_on_gradescope(course, name, file, root):
    """The scores that the notebook's bundle, unpacked in the folder `root`, gives a file."""
    for folder in ("results", "submission"):
        (root / folder).mkdir(parents=True)
    grader(course, "gradescope", name, "--to", root / "bundle.zip")
    with zipfile.ZipFile(root / "bundle.zip") as bundle:
        bundle.extractall(root / "source")
    (root / "submission/work.ipynb").write_bytes(file)
    command = [sys.executable, "-m", "grader.gradescope.autograde", root]
    subprocess.run(command, check=True, cwd=root)
    tests = json.loads((root / "results/results.json").read_bytes())["tests"]
    return {each["name"]: each["score"] for each in tests if "score" in each}
