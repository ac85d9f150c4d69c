"""The two ways in which a command fails. A student's failure is a result, never an exception."""


class Refusal(Exception):
    """What was asked cannot be done. The message names the cause and the next step."""


class GraderFault(Exception):
    """The grader or its machine failed. The submission stays ungraded and is tried again."""
