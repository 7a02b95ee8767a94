"""Detection files to and from Clips, one module a format."""

from pysentrack.formats.plain import read_csv, write_csv

__all__ = ["read_csv", "write_csv"]
