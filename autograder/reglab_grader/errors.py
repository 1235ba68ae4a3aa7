"""The errors that the commands report without a traceback."""


class UserError(Exception):
    """Bad input, or a course that is not ready for the command. The message says what to do."""


class UnreadableError(Exception):
    """A submission that cannot be graded. The message gives the cause."""
