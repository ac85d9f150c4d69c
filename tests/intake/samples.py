"""Made-up classes, written out as each LMS would: its download and its gradebook."""

import csv
import io
import json
import zipfile
from dataclasses import dataclass, field
from datetime import datetime, timedelta

import yaml

SYSTEMS = ("canvas", "moodle", "blackboard", "brightspace", "gradescope")
MONDAY = datetime(2027, 3, 1, 13, 10)


def notebook(*sources, **fields):
    cells = [{"cell_type": "code", "source": source, "metadata": {}} for source in sources]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, **fields}).encode()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method, compresslevel=1) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def write(root, files):
    for name, data in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)
    return root


@dataclass
class Person:
    number: int
    given: str
    family: str
    files: dict = field(default_factory=dict)
    time: datetime = MONDAY
    late: bool = False

    @property
    def name(self):
        return f"{self.given} {self.family}"

    @property
    def username(self):
        return f"u_{self.number}"

    @property
    def email(self):
        return f"{self.username}@example.org"

    @property
    def sid(self):
        return f"{self.number:06}"

    def id(self, lms):
        """What the download knows them by."""
        numbers = {"canvas": 7000, "moodle": 30000, "brightspace": 410000}
        if lms in numbers:
            return str(numbers[lms] + self.number)
        return self.username if lms == "blackboard" else self.sid

    def roster_id(self, lms):
        return self.username if lms == "brightspace" else self.id(lms)


def small_class():
    def work(number):
        return {"03_work.ipynb": notebook(f"answer = {number}")}

    return [
        Person(1, "Renée", "Ångström", work(1)),
        Person(2, "Mary Ann", "D'Arcy-Obi", work(2), MONDAY + timedelta(days=1), late=True),
        Person(3, "Wei", "Tan", work(3)),
        Person(4, "Wei", "Tan", work(4)),
        Person(5, "Oskar", "Lind"),
    ]


def download(lms, people):
    files, metadata = {}, {}
    for person in (person for person in people if person.files):
        id, time = person.id(lms), person.time
        if lms == "canvas":
            name = "".join(filter(str.isalnum, person.family + person.given)).lower()
            prefix = f"{name}_{'LATE_' * person.late}{id}_{90000 + person.number}_"
        elif lms == "moodle":
            prefix = f"{person.name}_{id}_assignsubmission_file/".replace("'", "")
        elif lms == "blackboard":
            prefix = f"Week_3 work_{id}_attempt_{time:%Y-%m-%d-%H-%M-%S}_"
            files[f"{prefix[:-1]}.txt"] = f"Name: {person.name} ({id})\r\nAssignment: x".encode()
        elif lms == "brightspace":
            clock = f"{time:%I%M %p}".lstrip("0")
            prefix = f"{id}-5521 - {person.name} - {time:%b} {time.day}, {time.year} {clock}/"
            files["index.html"] = b"<html></html>"
        else:
            folder = f"submission_{800 + person.number}"
            prefix = f"assignment_77_export/{folder}/"
            metadata[folder] = {
                ":submitters": [{":name": person.name, ":sid": id, ":email": person.email}],
                ":created_at": f"{time}.000000000 Z",
                ":history": [{":created_at": "2020-01-01 00:00:00.000000000 Z"}],
            }
        files |= {prefix + name: data for name, data in person.files.items()}
    if metadata:
        files["assignment_77_export/submission_metadata.yml"] = yaml.dump(metadata).encode()
    return files


def gradebook(lms, people, title="Week 3", delimiter=None, maximum="50.00"):
    """The column is out of 50. Gradescope has no gradebook to fill, so it gets a plain roster."""
    encoding, options = "utf-8", {"delimiter": delimiter or ","}
    if lms == "canvas":
        rows = [
            ["Student", "ID", "SIS User ID", "Section", f"{title} (61)", "Final Score"],
            ["    Points Possible", "", "", "", maximum, "(read only)"],
            *([f"{p.family}, {p.given}", p.id(lms), p.sid, "A", "", "0"] for p in people),
            ["Student, Test", "6999", "", "A", "", "0"],
        ]
        options["lineterminator"] = "\n"
    elif lms == "moodle":
        encoding = "utf-8-sig"
        rows = [
            ["Identifier", "Full name", "Email address", "Status", "Grade", "Maximum Grade"]
            + ["Last modified (submission)", "Last modified (grade)", "Feedback comments"]
        ]
        for p in people:
            status = "Submitted for grading" + " - 3 hours 1 min late" * p.late
            time = f"{p.time:%A, %d %B %Y, %I:%M %p}" if p.files else "-"
            row = [f"Participant {p.id(lms)}", p.name, p.email, status, "", maximum, time, "-"]
            rows.append([*row, 'See me,\n"soon"'])
    elif lms == "blackboard":
        encoding, options = "utf-16", {"delimiter": delimiter or "\t", "quoting": csv.QUOTE_ALL}
        column = f"{title} [Total Pts: 50 Score] |4410"
        rows = [["Last Name", "First Name", "Username", "Student ID", "Availability", column]]
        rows += [[p.family, p.given, p.username, p.sid, "Yes", "Needs Grading"] for p in people]
    elif lms == "brightspace":
        encoding, column = "utf-8-sig", f"{title} Points Grade <Numeric MaxPoints:50 Weight:10>"
        rows = [
            ["OrgDefinedId", "Username", "Last Name", "First Name", "Email", column]
            + ["End-of-Line Indicator"],
            *([f"#{p.sid}", f"#{p.username}", p.family, p.given, p.email, "", "#"] for p in people),
        ]
    else:
        rows = [["Name", "SID", "Email"], *([p.name, p.sid, p.email] for p in people)]
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue().encode(encoding)


def save(folder, lms, people, **options):
    """The paths of the zip and of the gradebook."""
    files = {"download.zip": zipped(download(lms, people))}
    write(folder, files | {"class.csv": gradebook(lms, people, **options)})
    return folder / "download.zip", folder / "class.csv"


def exported(path, lms, people):
    """The grade column of a filled gradebook, by each person's number."""
    blackboard = lms == "blackboard"
    with path.open(encoding="utf-16" if blackboard else "utf-8-sig", newline="") as file:
        rows = list(csv.reader(file, delimiter="\t" if blackboard else ","))
    key, grade = {
        "canvas": (1, 4),
        "moodle": (0, 4),
        "blackboard": (2, 5),
        "brightspace": (1, 2),
        "gradescope": (1, 3),
    }[lms]
    cells = {row[key].removeprefix("Participant ").lstrip("#"): row[grade] for row in rows}
    return {person.number: cells[person.roster_id(lms)] for person in people}
