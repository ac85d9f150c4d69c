"""The `grader` command. The scientific stack and the web server are imported only where used."""

import click

from grader.cli import (
    authoring,
    export,
    grade,
    gradescope,
    importing,
    learning,
    publishing,
    site,
    staff,
    status,
)
from grader.cli.group import Commands


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="classification-course")
def main() -> None:
    """Build, grade and mark Jupyter assignments. To see it work: grader demo"""


for command in (
    *(authoring.build, authoring.init, importing.import_command, gradescope.gradescope),
    *(grade.grade, grade.demo, grade.adopt, status.status, export.export, export.match),
    *(
        staff.mark,
        staff.override,
        staff.extend,
        staff.decide,
        staff.drop,
        staff.release,
        staff.group,
    ),
    *(learning.lab, publishing.book, publishing.slides),
    *(site.serve, site.token_commands),
):
    main.add_command(command)
