import os
import tracemalloc
import zipfile

import pytest

from grader.errors import Refusal
from grader.intake import limits
from grader.intake.collect import collect
from tests.intake.samples import Person, notebook, save, write, zipped

WORK = notebook("x = 1")


def with_password(data):
    flags = data.index(b"PK\x01\x02") + 8
    return data[:flags] + b"\x01" + data[flags + 1 :]


EXCESSES = {
    "limit is 64 MB": lambda: zipped({"w.ipynb": bytes(limits.NOTEBOOK_BYTES + 1)}),
    "nested more than 2": lambda: zipped({"a.zip": zipped({"b.zip": zipped({"w.ipynb": WORK})})}),
    "51 notebooks": lambda: zipped({f"{i}.ipynb": WORK for i in range(51)}),
    "over 50,000 files": lambda: zipped(dict.fromkeys(map(str, range(50_001)), b""), 0),
    "over 256 MB": lambda: zipped({f"{i}.ipynb": bytes(6 * limits.MB) for i in range(43)}),
    "password": lambda: with_password(zipped({"w.ipynb": WORK})),
    "unusual method": lambda: zipped({"w.ipynb": WORK}, zipfile.ZIP_BZIP2),
    "damaged": lambda: zipped({"w.ipynb": WORK}, 0).replace(b"x = 1", b"x = 2"),
}


@pytest.mark.parametrize("cause", EXCESSES)
def test_one_students_excess_gets_its_cause_and_affects_no_one_else(tmp_path, cause):
    ada, bob = collect([write(tmp_path, {"ada.zip": EXCESSES[cause](), "bob.ipynb": WORK})])
    assert cause in ada.problem and ada.data == b""
    assert (bob.problem, bob.data) == ("", WORK)


@pytest.mark.parametrize(
    ("limit", "cause"), [("DOWNLOAD_FILES", "over 2 files"), ("DOWNLOAD_BYTES", "unpacks to over")]
)
def test_a_download_past_a_limit_is_refused_whole(tmp_path, monkeypatch, limit, cause):
    monkeypatch.setattr(limits, limit, 2)
    write(tmp_path, {"in.zip": zipped({f"{name}.ipynb": WORK for name in "abc"})})
    with pytest.raises(Refusal, match=cause):
        next(collect([tmp_path / "in.zip"]))


@pytest.mark.parametrize(
    ("name", "cause"),
    [("cut.zip", "cut short"), ("gone.ipynb", "No such file"), ("empty.zip", "no notebooks")],
)
def test_a_bad_path_is_refused_before_any_hand_in(tmp_path, name, cause):
    write(tmp_path, {"a/b.ipynb": WORK, "cut.zip": b"PK\x03\x04", "empty.zip": zipped({})})
    with pytest.raises(Refusal, match=cause):
        next(collect([tmp_path / "a", tmp_path / name]))


def test_no_zip_entry_lands_on_disk_or_keeps_a_way_out(tmp_path, monkeypatch):
    names = ["../a.ipynb", f"{tmp_path}/b.ipynb", "..\\..\\c.ipynb", "d/../../\x1b[2J.ipynb"]
    folder = write(tmp_path / "in", {"in.zip": zipped(dict.fromkeys(names, WORK))})
    monkeypatch.chdir(folder)
    files = [found.file for found in collect([folder / "in.zip"])]
    assert len(files) == 4
    assert not any(".." in file or file.startswith("/") or "\x1b" in file for file in files)
    assert sorted(tmp_path.rglob("*")) == [folder, folder / "in.zip"]


@pytest.mark.skipif(os.name != "posix", reason="needs links and named pipes")
def test_links_and_pipes_in_a_folder_are_reported_and_not_read(tmp_path):
    write(tmp_path, {"private/key.ipynb": WORK, "in/di.ipynb": WORK})
    (tmp_path / "in/ada.ipynb").symlink_to(tmp_path / "private/key.ipynb")
    (tmp_path / "in/bob").symlink_to(tmp_path / "private")
    os.mkfifo(tmp_path / "in/cy.ipynb")
    refused = {h.sender.id for h in collect([tmp_path / "in"]) if "link or a device" in h.problem}
    assert refused == {"ada", "bob", "cy"}


def test_only_one_students_files_are_in_memory_at_a_time(tmp_path):
    inner = zipped({"w.ipynb": bytes(limits.MB)}, zipfile.ZIP_STORED)
    path, _ = save(tmp_path, "canvas", [Person(i, "A", "B", {"w.zip": inner}) for i in range(60)])
    tracemalloc.start()
    try:
        total = sum(len(found.data) for found in collect([path]))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert total == 60 * limits.MB and peak < 10 * limits.MB
