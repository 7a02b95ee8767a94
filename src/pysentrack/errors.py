"""The one exception that users need to catch, and the kinds of it that the package tells apart."""


class InputError(ValueError):
    """Something is wrong with a user's input. The message says what was found, where, and what to do."""


class UnknownWordError(InputError):
    """A word is in neither the lexicon nor the clip's labels. It may be among another clip's."""


class NoHeaderError(InputError):
    """A file lacks the columns asked for, and so may be some other table altogether."""
