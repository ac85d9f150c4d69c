"""List what the teacher named on the command line, by student and attempt, without reading it."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import islice, starmap, takewhile
from pathlib import Path

from msgspec.structs import replace

from grader.errors import Refusal
from grader.intake import limits
from grader.intake.files import File, in_folder, in_zip, is_notebook, on_disk, open_zip, stem, tidy
from grader.intake.layouts import is_a_class, recognise, sort_by_sender
from grader.intake.notebook import Unreadable
from grader.lms import PLAIN
from grader.lms.records import Envelope, Sender

Envelopes = list[tuple[Envelope, list[File]]]
LOOSE = ""  # stands for the download of the files that were named one by one


def list_paths(
    paths: Iterable[Path],
    stack: ExitStack,
    notebooks: Collection[str] = (),
    students: Collection[str] = (),
) -> dict[str, Envelopes]:
    """What each download holds. Zips stay open, to be read, until the stack is closed.

    notebooks, students: the course's names and the roster's ids, by which one student's zip of
        several notebooks is told from a class's.
    """
    listed: dict[Path, Envelopes] = {}
    loose = []
    for path in dict.fromkeys(paths):
        try:
            if path.is_dir():
                listed[path] = _list(path, in_folder(path), zipped=False)
            elif path.resolve(strict=True) and path.suffix.lower() == ".zip":
                archive = stack.enter_context(open_zip(path))
                listed[path] = _list(path, in_zip(archive), zipped=True)
            else:
                loose.append(path)
        except Unreadable as error:
            raise Refusal(f"{path}: {error} Download it again.") from None
        except OSError as error:
            raise Refusal(f"Cannot read {error.filename or path}: {error.strerror}.") from None
    # In `class/*`, each path is one student's, and what they call their notebooks is alike.
    lone = [each[0][0].sender for each in listed.values() if len(each) == 1]
    if any(n > 1 and not sender.lms for sender, n in Counter(lone).items()):
        for path, envelopes in listed.items():
            if not envelopes[0][0].sender.lms:
                listed[path] = [_owned_by(_name_of(path), _files_of(envelopes))]
    one_by_one = _list_loose(loose) if loose else []
    for path, envelopes in list(listed.items()):
        if _is_one_students(_name_of(path), envelopes, notebooks, students):
            envelope, files = _owned_by(_name_of(path), _files_of(listed.pop(path)))
            # A name such as `late.zip` says nothing of the next zip that has it.
            one_by_one.append((replace(envelope, named_by_file=True), files))
    # Paths that hold one student each are one download between them.
    singles = [str(path) for path, envelopes in listed.items() if len(envelopes) == 1]
    downloads: dict[str, Envelopes] = {}
    for path, envelopes in listed.items():
        alone = len(envelopes) == 1 and not envelopes[0][0].sender.lms
        for name, inner in _split(singles[0] if alone else str(path), envelopes).items():
            downloads.setdefault(name, []).extend(inner)
    return downloads | ({LOOSE: one_by_one} if one_by_one else {})


def _name_of(path: Path) -> str:
    return path.resolve().name if path.is_dir() else path.stem


def _files_of(envelopes: Envelopes) -> list[File]:
    return [file for _, files in envelopes for file in files]


def _is_one_students(
    name: str, envelopes: Envelopes, notebooks: Collection[str], students: Collection[str]
) -> bool:
    """Whether the files in a zip or folder of this name are named for notebooks, not for people."""
    if not any(envelope.named_by_file for envelope, _ in envelopes):
        return False
    if any(envelope.sender.lms or envelope.sender.id in students for envelope, _ in envelopes):
        return False
    if name in students:
        return True
    stems = [stem(file.parts[-1]) for file in _files_of(envelopes) if is_notebook(file)]
    named_for = {max(filter(each.startswith, notebooks), key=len, default="") for each in stems}
    return len(named_for - {""}) == len(stems) > 1


def _split(name: str, envelopes: Envelopes) -> dict[str, Envelopes]:
    """The downloads inside a folder of downloads, or else the one that this is."""
    # Among students' own files, names like a download's must not be believed.
    inner = list(takewhile(bool, starmap(as_download, envelopes)))
    if len(inner) < len(envelopes):
        return {name: envelopes}
    return {f"{name}/{envelope.sender.id}": each for (envelope, _), each in zip(envelopes, inner)}


def _owned_by(name: str, files: list[File]) -> tuple[Envelope, list[File]]:
    name = tidy(name)
    return Envelope(Sender(name, name)), [replace(f, parts=(name, *f.parts)) for f in files]


def _list(path: Path, listing: Iterator[File], zipped: bool) -> Envelopes:
    files = list(islice(listing, limits.DOWNLOAD_FILES + 1))
    if len(files) > limits.DOWNLOAD_FILES:
        raise Refusal(f"{path} holds over {limits.DOWNLOAD_FILES:,} files. Grade it in parts.")
    if zipped and sum(min(f.size, limits.HAND_IN_BYTES) for f in files) > limits.DOWNLOAD_BYTES:
        limit = limits.DOWNLOAD_BYTES // limits.MB
        raise Refusal(f"{path} unpacks to over {limit:,} MB. Grade it in parts.")
    envelopes = list(sort_by_sender(files, zipped).items())
    if not envelopes:
        raise Refusal(f"{path} holds no notebooks.")
    return envelopes


def as_download(envelope: Envelope, files: list[File]) -> Envelopes:
    """If one student's supposed folder or zip is really a whole LMS download, list its senders."""
    if envelope.sender.lms:
        return []
    if len(files) == 1 and files[0].has_suffix(".zip") and files[0].size <= limits.HAND_IN_BYTES:
        with suppress(Unreadable):
            files = files[0].unzipped()
    return list(sort_by_sender(files, zipped=True).items()) if is_a_class(files) else []


def _list_loose(paths: list[Path]) -> Envelopes:
    """Files named one by one. In `*/hw3.ipynb`, it is the folders that name the students."""
    files = [on_disk(path.resolve(), (path.name,)) for path in paths]
    if recognise(files)[0] is not PLAIN:
        return list(sort_by_sender(files, zipped=False).items())
    names = [stem(file.path) for file in files]
    repeated = len(set(names)) < len({(path.parent, name) for path, name in zip(paths, names)})
    owned: dict[str, list[File]] = {}
    for path, name, file in zip(paths, names, files):
        owned.setdefault(path.absolute().parent.name if repeated else name, []).append(file)
    if repeated:
        return [_owned_by(name, own) for name, own in owned.items()]
    return [(Envelope(Sender(name, name), named_by_file=True), own) for name, own in owned.items()]
