"""Every attempt, score and staff decision, and the grade that follows from them."""

from grader.gradebook.book import Gradebook
from grader.gradebook.grades import class_grades, grade_of
from grader.gradebook.records import Attempt, Grade

__all__ = ["Attempt", "Gradebook", "Grade", "grade_of", "class_grades"]
