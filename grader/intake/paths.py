"""List what the teacher named on the command line, by student and attempt, without reading it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import islice, starmap, takewhile
from pathlib import Path

from grader.errors import Refusal
from grader.intake import limits
from grader.intake.files import File, in_folder, in_zip, on_disk, open_zip, stem, tidy
from grader.intake.layouts import is_a_class, recognise, sort_by_sender
from grader.intake.notebook import Unreadable
from grader.lms import PLAIN
from grader.lms.records import Envelope, Sender

Envelopes = list[tuple[Envelope, list[File]]]
LOOSE = ""  # stands for the download of the files that were named one by one


def list_paths(paths: Iterable[Path], stack: ExitStack) -> dict[str, Envelopes]:
    """What each download holds. Zips stay open, to be read, until the stack is closed."""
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
            name = path.resolve().name if path.is_dir() else path.stem
            if not envelopes[0][0].sender.lms:
                listed[path] = [_owned_by(name, [f for _, files in envelopes for f in files])]
    # Paths that hold one student each are one download between them.
    singles = [str(path) for path, envelopes in listed.items() if len(envelopes) == 1]
    downloads: dict[str, Envelopes] = {}
    for path, envelopes in listed.items():
        alone = len(envelopes) == 1 and not envelopes[0][0].sender.lms
        for name, inner in _split(singles[0] if alone else str(path), envelopes).items():
            downloads.setdefault(name, []).extend(inner)
    return downloads | ({LOOSE: _list_loose(loose)} if loose else {})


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
    """The class inside what seemed to be one student's folder or zip, or else nothing."""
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
