"""Detection files to and from Clips, one module a format."""

from pysentrack.formats.mot import write_mot
from pysentrack.formats.plain import write_csv
from pysentrack.formats.supervision import to_supervision

__all__ = ["to_supervision", "write_csv", "write_mot"]
