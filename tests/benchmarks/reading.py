"""How fast real mail is parsed and filtered, and what oversized mail costs.

python -m tests.benchmarks.reading DATA, where DATA holds enron-ten and mailing-lists.
"""

import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from gnusmail.engine.model.features import FeatureExtractor
from gnusmail.mail.archives import find_archives
from gnusmail.mail.parsing import fingerprint, parse
from gnusmail.replay.stream import load_stream
from tests.support.archives import write_enron, write_mbox
from tests.support.awkward_mail import OVERSIZED

SIZE = 100_000_000


def real_mail(path):
    extractor = FeatureExtractor()
    count = whole = parsing = filtering = 0
    for archive in find_archives([path]):
        for entry in load_stream(archive).entries:
            raw = entry.stored.raw
            started = time.process_time()
            message = parse(raw, entry.stored.size).message
            parsed = time.process_time()
            extractor.example(message, count, entry.time)
            parsing += parsed - started
            filtering += time.process_time() - parsed
            count += 1
            whole += bool(message.sender and message.date and message.body)
    print(
        f"{path.name}: {count:,} messages, {whole:,} with sender, date and text; parsing "
        f"{parsing / count * 1e6:.0f} µs, filters and hashing {filtering / count * 1e6:.0f} µs, "
        f"{count / (parsing + filtering):,.0f} a second; failed filters: {len(extractor.problems)}"
    )


def read_archive(root):
    """Seconds, and the megabytes by which this process's peak grew."""
    extractor = FeatureExtractor()
    before, started = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
    (entry,) = load_stream(find_archives([root])[0], min_folder_size=1).entries
    extractor.example(entry.message(), 0, entry.time)
    fingerprint(entry.stored.raw)
    assert not extractor.problems
    return time.process_time() - started, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024


def oversized_mail():
    # Each reader is forked from a small server, so that its peak is its own.
    with ProcessPoolExecutor(1, get_context("forkserver"), max_tasks_per_child=1) as pool:
        for name, make in OVERSIZED.items():
            raw = make(SIZE)
            for write in (write_enron, write_mbox):
                with tempfile.TemporaryDirectory() as scratch:
                    root = write(Path(scratch), [("Work", raw)])
                    seconds, megabytes = pool.submit(read_archive, root).result()
                kind = write.__name__.removeprefix("write_")
                print(f"{name:20} {len(raw) / 1e6:6.1f} MB  {kind:6} {seconds:.2f} s  +{megabytes:.0f} MB")


if __name__ == "__main__":
    for collection in ("enron-ten", "mailing-lists"):
        real_mail(Path(sys.argv[1]) / collection)
    oversized_mail()
