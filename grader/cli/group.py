"""Turns the failures that a command can meet into one message and an exit status."""

import io
import sqlite3
import sys
from typing import Any

import click

from grader.errors import GraderFault, Refusal
from grader.gradebook.database import Damaged
from grader.text import printable


class Fault(click.ClickException):
    """A failure of the grader or its machine."""

    exit_code = 3  # a refusal is 1, and click gives 2 for a mistyped command


class Commands(click.Group):
    """The group of all commands, which reports their failures."""

    def invoke(self, ctx: click.Context) -> Any:
        """Run a command, and turn a refusal or a fault into a message with its exit status."""
        if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack the letters of a name
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly on `grader status | head`
        except Refusal as refusal:
            raise click.ClickException(printable(str(refusal))) from refusal
        except (GraderFault, OSError, sqlite3.OperationalError) as fault:
            raise Fault(
                f"{printable(str(fault))}\nThis is a fault of the grader or its machine, not of a "
                "student. Finished work is kept: remove the cause and run the command again."
            ) from fault
        except sqlite3.DatabaseError as error:
            if type(error) is not sqlite3.DatabaseError:  # a subclass is a mistake in our SQL
                raise
            raise click.ClickException(str(Damaged("The gradebook", error))) from error
