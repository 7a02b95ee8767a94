"""The model file: a zip of a version heading, the model as JSON, and its arrays as .npy files. Nothing is pickled.

The JSON holds the number n in place of the array stored as n.npy.
"""

import io
import lzma
import zipfile
import zlib
from pathlib import Path
from tokenize import TokenError
from typing import Any, TypeVar, get_args

import msgspec
import numpy as np
from numpy.typing import NDArray

from pysentrack.errors import InputError
from pysentrack.system.files import Heading, read_bytes
from pysentrack.system.outputs import Kind, replacing

Content = TypeVar("Content")
HEADING = Heading("pysentrack translation model", 2)
_FIRST_HEADING = Heading(HEADING.format, 1)
MODEL = Kind("a translation model", head=rb"PK.{28}heading\.json")
_MAX_UNPACKED_BYTES = 4 * 10**9
_DAMAGE_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    TokenError,
    OSError,
    EOFError,
    RuntimeError,
    LookupError,
)


def write(content: object, path: Path) -> None:
    arrays: list[NDArray[Any]] = []

    def store_array(array: NDArray[Any]) -> int:
        arrays.append(array)
        return len(arrays) - 1

    parts = {
        "heading.json": msgspec.json.encode(HEADING),
        "model.json": msgspec.json.encode(content, enc_hook=store_array),
    }
    for number, array in enumerate(arrays):
        np.save(stored := io.BytesIO(), array, allow_pickle=False)
        parts[f"{number}.npy"] = stored.getvalue()
    with replacing(path, MODEL) as scratch, zipfile.ZipFile(scratch, "w") as file:
        for name, part in parts.items():
            # ZipInfo's default date is fixed, so equal models give identical files.
            file.writestr(zipfile.ZipInfo(name), part, zipfile.ZIP_DEFLATED, 3)


def read(path: Path, kind: type[Content]) -> Content:
    content = read_bytes(path)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as file:
            if sum(entry.file_size for entry in file.infolist()) > _MAX_UNPACKED_BYTES:
                raise InputError(f"{path} unpacks to more than {_MAX_UNPACKED_BYTES / 1e9:g} GB, too much for a model")

            def load_array(array_type: type, number: object) -> NDArray[Any]:
                stored: NDArray[Any] = np.load(io.BytesIO(file.read(f"{number}.npy")), allow_pickle=False)
                return stored.astype(get_args(get_args(array_type)[1])[0], casting="equiv")

            if (heading := msgspec.json.decode(file.read("heading.json"), type=Heading)) != _FIRST_HEADING:
                HEADING.require(heading, str(path))
            return msgspec.json.decode(file.read("model.json"), type=kind, dec_hook=load_array)
    except InputError:
        raise
    except (*_DAMAGE_ERRORS, ValueError, msgspec.DecodeError) as error:
        raise damaged(path, str(error)) from None


def damaged(path: Path, cause: str) -> InputError:
    return InputError(f"{path} is damaged, or is not a translation model ({cause[:120]}); restore it or train it again")
