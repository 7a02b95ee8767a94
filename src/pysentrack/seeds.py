"""The seeds that users give."""

from numbers import Integral

from pysentrack.errors import InputError


def require_seed(seed: int) -> None:
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"the seed is {seed!r}; give a whole number from 0")
