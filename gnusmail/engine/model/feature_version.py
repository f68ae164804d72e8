"""The feature version: one number for everything that turns a message's bytes into its stored example."""

import zlib
from collections.abc import Collection
from importlib.metadata import EntryPoint, version

from gnusmail.engine.model.features import installed_filters

# Raise it when the parser, the hashing or one of our own filters gives other features or stored headers.
# tests/engine/model/test_feature_version.py fails until then.
REVISION = 2


def feature_version(disabled: Collection[str]) -> int:
    """Never 0, which stands for an example of unknown make. It loads no filter."""
    filters = [_release(entry) for entry in installed_filters() if entry.name not in disabled]
    libraries = version("nltk"), version("stop-words")
    return 1 + zlib.crc32(repr((REVISION, libraries, filters)).encode())


def _release(entry: EntryPoint) -> tuple[str, str | None]:
    """Our own filters go by `REVISION`, so that not every release of gnusmail has all mail read again."""
    is_ours = entry.module.startswith("gnusmail_plugins.")
    return entry.name, None if is_ours or not entry.dist else entry.dist.version
