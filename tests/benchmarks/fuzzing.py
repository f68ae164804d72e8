"""Fuzzes the parser and the bundled filters, under caps of 500 MB and 1 s for a message.

python -m tests.benchmarks.fuzzing [SECONDS], after `pip install atheris`. An input that fails is
saved in the current directory.
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["gnusmail", "gnusmail_plugins", "email"]):
    from gnusmail.mail import html_text  # noqa: F401 (the parser would load it later, uninstrumented)
    from gnusmail.mail.parsing import READ_LIMIT
    from tests.support.mail_seeds import PIECES, SEEDS, read_and_filter

    for seed in SEEDS:  # loads the filters
        read_and_filter(seed)


def read(data):
    """An input "start \\1 piece \\1 end" has its piece repeated up to the limit, to find what grows fast."""
    start, _, rest = data.partition(b"\1")
    piece, is_repeated, end = rest.partition(b"\1")
    if is_repeated and piece:
        data = start + piece * ((READ_LIMIT - len(data)) // len(piece)) + end
    read_and_filter(data)


def fuzz(seconds):
    with tempfile.TemporaryDirectory() as scratch:
        corpus, dictionary = Path(scratch, "corpus"), Path(scratch, "dictionary")
        corpus.mkdir()
        for number, seed in enumerate([*SEEDS, SEEDS[1] + b"\1<b><p>a few words of text</p>\1"]):
            (corpus / str(number)).write_bytes(seed)
        escaped = ("".join(f"\\x{byte:02x}" for byte in piece) for piece in PIECES)
        dictionary.write_text("".join(f'"{piece}"\n' for piece in escaped))
        options = [f"-max_total_time={seconds}", "-rss_limit_mb=500", "-timeout=1", "-max_len=4096"]
        atheris.Setup([sys.argv[0], str(corpus), f"-dict={dictionary}", *options], read)
        atheris.Fuzz()


if __name__ == "__main__":
    fuzz(int(sys.argv[1]) if sys.argv[1:] else 600)
