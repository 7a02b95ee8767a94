"""The one exception that users need to catch."""


class InputError(ValueError):
    """Something is wrong with a user's input. The message says what was found, where, and what to do."""
