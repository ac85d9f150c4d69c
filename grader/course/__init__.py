"""A course as data: its masters, checks and settings, read as text and never run."""

from grader.course.assignment import Assignment
from grader.course.folder import Course

__all__ = ["Assignment", "Course"]
