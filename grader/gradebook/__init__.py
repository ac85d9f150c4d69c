"""Every attempt, score and staff decision, and the standing that follows from them."""

from grader.gradebook.book import Gradebook
from grader.gradebook.records import Attempt, Standing
from grader.gradebook.standing import standing, standings

__all__ = ["Attempt", "Gradebook", "Standing", "standing", "standings"]
