"""Reads a message's `Trait`s from the name of its file."""

from pathlib import Path

from gnusmail.core.mailbox import Trait
from gnusmail.mail.maildir.keywords import keywords_of
from gnusmail.mail.maildir.listing import FileName
from gnusmail.mail.maildir.moving import OWN_HOST


def traits_of(file: Path) -> Trait:
    name = FileName.parse(f"{file.parent.name}/{file.name}")
    traits = Trait.named(keywords_of(name.letters, file.parent.parent))
    if "D" in name.letters:
        traits |= Trait.DRAFT
    if name.unique.partition(",")[0].endswith(OWN_HOST):
        traits |= Trait.MOVED_BEFORE
    return traits
