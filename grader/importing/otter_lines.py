"""Convert the comments with which otter marks solutions and prompts inside a cell."""

import re

from grader.errors import Refusal
from grader.importing.draft import indent_of, solution

_SOLUTION_LINE = re.compile(r"\s*#\s*SOLUTION.*")
_ASSIGNMENT = re.compile(r"\s*[\w.]+(?:\[[^=]*\])*(?:, *[\w.]+(?:\[[^=]*\])*)*\s*=(?!=)")
_PLUGIN = re.compile(
    r"(?m)^.*# BEGIN PLUGIN.*\n(?:.*\n)*?.*# END PLUGIN.*\n"
    r"|^grader\.(?:run_plugin|add_plugin_files)\(.*\) *\n"
)
_START_OR_EXPORT = re.compile(
    r"(?m)^(?:import otter|grader *= *otter\.Notebook\(.*\)|grader\.(?:export|to_pdf)\(.*\)) *\n"
)
_BEGIN = re.compile(r"\s*#+\s*BEGIN SOLUTION( NO PROMPT)?")


def without_ignored(lines: list[str], where: str) -> list[str]:
    """The lines that are not marked `# IGNORE`, singly or as a block."""
    kept, in_block = [], False
    for line in lines:
        if re.match(r"\s*#\s*BEGIN\s*IGNORE", line, re.I):
            in_block = True
        elif line.rstrip().endswith("# END IGNORE"):
            in_block = False
        elif not in_block and not line.rstrip().endswith("# IGNORE"):
            kept.append(line)
    if in_block:
        raise Refusal(f"{where}: add the missing # END IGNORE.")
    return kept


def without_otter(lines: list[str], where: str, notes: list[str]) -> list[str]:
    """A code cell's lines, less those that need otter itself: its start, export and plugins."""
    text, plugins = _PLUGIN.subn("", "\n".join([*lines, ""]))
    if plugins:
        notes.append(
            f"{where}: plugins do not run, so this call was left out. If students need what it "
            "did, write that in the master as ordinary code."
        )
    text = _START_OR_EXPORT.sub("", text)
    if re.search(r"(?m)^[^#\n]*\b(otter\.|(import|from) otter\b)", text):
        notes.append(f"{where} uses otter, which students will not have. Edit it in the master.")
    return text.split("\n")[:-1]


def with_our_markers(lines: list[str], where: str) -> list[str]:
    """A code cell's lines, with each solution between our markers and otter's prompt for it."""
    result: list[str] = []
    remaining = iter(lines)

    def block_until(end: str) -> list[str]:
        block: list[str] = []
        for line in remaining:
            if line.rstrip().endswith(end):
                return block
            block.append(line)
        raise Refusal(f"{where}: add the missing {end}.")

    for line in remaining:
        indent, ending = indent_of(line), line.rstrip()
        if begin := _BEGIN.match(line):
            prompt = [] if begin[1] else [f"{indent}..."]
            result += solution(block_until("# END SOLUTION"), prompt, indent)
        elif ending.endswith("# END SOLUTION"):
            raise Refusal(f"{where}: add the missing # BEGIN SOLUTION.")
        elif ending.endswith("# BEGIN PROMPT"):
            prompt = block_until("# END PROMPT")
            # A prompt is code for everyone unless quotes make a string of it.
            is_quoted = line.strip().startswith(('"', "'"))
            result += solution([], prompt, indent) if is_quoted else prompt
        elif ending.endswith(("# SOLUTION NO PROMPT", "# SEED")):
            result += solution([_SOLUTION_LINE.sub("", line)], [], indent)
        elif _SOLUTION_LINE.search(line):
            target = _ASSIGNMENT.match(line)
            prompt = [f"{target[0]} ..." if target else f"{indent}..."]
            result += solution([_SOLUTION_LINE.sub("", line)], prompt, indent)
        else:
            result.append(line)
    return result
