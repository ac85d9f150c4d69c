"""Remember which course on disk a gradebook belongs to. Stored grades do not need it."""

from pathlib import Path
from typing import Self

from msgspec import Struct

from grader.course.folder import BUNDLED

POLICY_FILE = "course.toml"


class Home(Struct, frozen=True):
    """The paths of a gradebook and of its course, as they were when the two were tied together.

    folder: the grading folder. If it is now elsewhere, this is a copy or has been moved.
    course: the teacher's own course, or None for the one that came with the grader.
    policy: the course.toml to follow, or None to follow none.
    """

    folder: str
    course: str | None
    policy: str | None

    @classmethod
    def of(cls, folder: Path, course: Path) -> Self:
        """The home of a gradebook in `folder` that belongs to the course at `course`."""
        policy = course / POLICY_FILE
        if course != BUNDLED:
            return cls(str(folder), str(course), str(policy))
        # Nobody should have to edit an installed package to set a deadline.
        return cls(
            str(folder), None, str(policy if policy.exists() else folder.parent / POLICY_FILE)
        )

    def find_course(self, folder: Path) -> Path | None:
        """The course's root for a gradebook that is now in `folder`, if it can be found."""
        if self.course is None:
            return BUNDLED
        places = [Path(self.course)]
        # The two may have moved together, keeping their places in a common parent.
        for old, new in zip(Path(self.folder).parents, folder.parents):
            if Path(self.course).is_relative_to(old):
                places.insert(0, new / Path(self.course).relative_to(old))
                break
        return next((place for place in places if (place / "solutions").is_dir()), None)
