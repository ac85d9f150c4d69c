"""Every attempt, score and staff decision, and the grades that follow from them.

All SQL is in this package. `grades` derives a grade from what is stored; nothing else does.
"""

from grader.gradebook.book import Gradebook
from grader.gradebook.grades import class_grades, grade_of
from grader.gradebook.records import Attempt, Grade

__all__ = ["Attempt", "Grade", "Gradebook", "class_grades", "grade_of"]
