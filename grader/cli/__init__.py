"""The `grader` command. Commands import their heavy parts when run, so `--help` is instant."""

import click

from grader.cli.group import Commands


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="classification-course")
def main() -> None:
    """Build, grade and mark Jupyter assignments. To see it work: grader demo"""
