"""The one exception that users need to catch, and the kinds of it that the package tells apart."""

from numbers import Integral


class InputError(ValueError):
    """Something is wrong with a user's input. The message says what was found, where, and what to do."""


class UnknownWordError(InputError):
    """A word is in neither the lexicon nor the clip's labels. It may be among another clip's."""


class UncheckedWordsError(InputError):
    """A sentence has words that cannot be checked, and could be answered without them. `words` has them as typed."""

    def __init__(self, message: str, words: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.words = words


class ModelUnavailableError(InputError):
    """A pretrained model is not in the cache, and cannot be downloaded."""


class NoHeaderError(InputError):
    """A file lacks the required columns, so it may be an unrelated table."""


def require_seed(seed: int) -> None:
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"the seed is {seed!r}; give a whole number from 0")
