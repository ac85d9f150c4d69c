"""The CPU time that explaining adds to grading a submission, in the real, confined pool.

python -m benchmarks.feedback_cost 03 06
"""

import click
import psutil

from benchmarks.feedback import COURSE, read_answers
from grader.authoring import made_up
from grader.course import Assignment
from grader.records import Submission
from grader.scoring.pool import Pool


def cpu_of_all_processes() -> float:
    """The CPU time of this process and its descendants, living or not."""
    me = psutil.Process()
    return sum(sum(each.cpu_times()[:4]) for each in [me, *me.children(recursive=True)])


def mean_seconds(pool: Pool, assignment: Assignment, answers: list[dict[str, str]]) -> float:
    """The mean cost of notebooks that are right but for these answers, once caches are warm."""
    submissions = [Submission(made_up.cells(assignment, each)) for each in answers]
    for _ in range(2):
        start = cpu_of_all_processes()
        for submission in submissions:
            pool.submit(assignment, submission).result()
    return (cpu_of_all_processes() - start) / len(submissions)


@click.command()
@click.argument("notebooks", nargs=-1, required=True)
def main(notebooks: tuple[str, ...]) -> None:
    """Compare a right notebook with one that has a catalogued mistake, or a made-up fault."""
    faulty = list(read_answers())
    with Pool("benchmark", jobs=1) as pool:
        for assignment in map(COURSE.assignment, notebooks):
            own = [each for each in faulty if each.exercise in assignment.exercises]
            listed = {e.exercise: e.source for e in assignment.catalogue if e.kind == "mistake"}
            classes: dict[str, list[dict[str, str]]] = {
                "all right": [{}] * len(own),
                "one catalogued mistake": [{e.exercise: listed[e.exercise]} for e in own],
                "one made-up fault": [{e.exercise: e.cells()[-1]} for e in own],
            }
            costs = (f"{k} {mean_seconds(pool, assignment, v):.3f} s" for k, v in classes.items())
            click.echo(f"{assignment.name}, {len(own)} of each: {', '.join(costs)}")


if __name__ == "__main__":
    main()
