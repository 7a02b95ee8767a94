"""The `index` command."""

import json as json_text
from dataclasses import replace
from typing import TYPE_CHECKING

from typer import Exit

from pysentrack.cli.console import ERROR, Failures, complain, say
from pysentrack.cli.options import ClipPaths, Jobs, Json, Scheduler, loads_clips
from pysentrack.errors import InputError

if TYPE_CHECKING:
    from pysentrack.loading import Loader

_NEARLY_FULL = 0.9
"""The share of the cache's limit beyond which indexes may have been evicted."""


@loads_clips()
def index(
    clips: ClipPaths, *, jobs: Jobs = 1, scheduler: Scheduler = None, json: Json = False, loader: "Loader"
) -> None:
    """Read, detect and link some clips ahead of time, so that questions of them are answered from the cache.

    Give the same options for reading that the questions will have. Exits with 2 if any clip failed.
    """
    from pysentrack.batch.indexing import index_all
    from pysentrack.collection import ClipCollection
    from pysentrack.match_text import length_of_time
    from pysentrack.system.cache_space import cache_use
    from pysentrack.system.workers import workers_for

    failures = Failures()
    collection = ClipCollection(clips, replace(loader, demands_index=True), failures.report)
    if streams := [source.source for source in collection.sources() if not source.is_portable]:
        raise InputError(f"{streams[0]} can be read only once, so it cannot be indexed; save it as a file")
    with workers_for(jobs, scheduler, loader.threads) as workers:
        for indexed in index_all(collection, loader, workers):
            if isinstance(indexed, InputError):
                failures.report(indexed)
            elif json:
                say(json_text.dumps(indexed._asdict()))
            else:
                length = length_of_time(indexed.seconds)
                say(f"{indexed.clip}: {length}, {indexed.boxes:,} boxes in {indexed.tracklets:,} tracklets")
    use = cache_use()
    if use.indexes + use.detections > _NEARLY_FULL * use.limit:
        complain("the cache is nearly full, so older indexes may have been evicted; raise PYSENTRACK_CACHE_MB")
    raise Exit(ERROR if failures.messages else 0)
