"""The one error that artists see."""


class FlotsamError(Exception):
    """Something the user can mend. The message is one sentence with the cause and the cure."""
