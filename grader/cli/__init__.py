"""The `grader` command. Commands import their heavy parts when run, so `--help` is instant."""

import click

from grader.cli import authoring, export, grade, gradescope, site, staff, status
from grader.cli.group import Commands


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="classification-course")
def main() -> None:
    """Build, grade and mark Jupyter assignments. To see it work: grader demo"""


main.add_command(authoring.build)
main.add_command(authoring.init)
main.add_command(gradescope.gradescope)
main.add_command(grade.grade)
main.add_command(grade.demo)
main.add_command(grade.adopt)
main.add_command(status.status)
main.add_command(export.export)
main.add_command(export.match)
main.add_command(site.serve)
main.add_command(site.token_commands)
for command in (staff.mark, staff.override, staff.extend, staff.decide, staff.drop, staff.release):
    main.add_command(command)
