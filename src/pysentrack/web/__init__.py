"""The page of `pysentrack serve`, and its server."""
