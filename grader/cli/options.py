"""Options that several commands share."""

import getpass
from pathlib import Path

import click

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)

directory = click.option(
    "--dir",
    "directory",
    type=click.Path(file_okay=False, path_type=Path),
    default="grading",
    show_default=True,
    help="The folder that holds the gradebook and the reports.",
)
roster = click.option(
    "--roster",
    type=EXISTING_FILE,
    help="The class list: a gradebook downloaded from your LMS, or a plain CSV.",
)
jobs = click.option(
    "--jobs",
    type=click.IntRange(min=1),
    help="How many notebooks to grade at once.  [default: one for each core]",
)
unconfined = click.option(
    "--unconfined",
    is_flag=True,
    help="Run students' code with your own rights. Only for code that you trust.",
)
author = click.option(
    "--marker",
    "author",
    default=getpass.getuser,
    help="Your name, for the history.  [default: your login]",
)
