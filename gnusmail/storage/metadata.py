"""Small named values of an account."""

import json
from typing import Any, Literal

from gnusmail.storage.database import Table

MetadataKey = Literal[
    "first sync stage",
    "old before",  # the date before which the first sync takes filed mail for old
    "error",  # why the last catch-up failed
    "failing since",  # when the first of those failures in a row was
    "auto-file error",  # why the last automatic move was not made
    "notice",  # something that happened to the state, for `status`
    "postponed",  # why older mail is not being fetched just now
    "auto-file policy",  # automatic filing for the whole account
    "learner",  # whose checkpoint and track record these are, once it has been changed
    "checkpoint",  # its format, and the shapes of its arrays
    "revision",  # rises with whatever may change a prediction
    "learned revision",  # up to which the log has been through the model
    "recent suggestions revision",  # at which waiting mail was last predicted
    "older suggestions revision",  # likewise for the backlog
    "piles revision",  # at which some waiting mail was last predicted for `tidy`
    "capped folders",  # each label whose newest lesson came from a pile, with that lesson's time
    "rules",  # those that the stored predictions obey
    "eligibility stale",  # outcomes or policies have changed since eligibility was worked out
    "eligibility ends",  # when the next suspension ends
    "calibration",  # of the learner's chances, as of when eligibility was last worked out
    "backtest due",  # the track record is to be worked out afresh
    "backtested lessons",  # how many the folders had at the last backtest
    "review due",  # the user has acted since the recent mail was last reviewed
    "attended at",  # when the user last showed that they are looking
    "thoroughness",  # the share of fileable mail that they have lately filed by hand
    "usual share",  # of all mail, that they file when they are keeping up
    "caution",  # says that their silence has made automatic filing more careful
    "erased at",  # when the text of a message was last erased
    "swept at",  # when the files were last cleared of what had been erased
    "swept exclusions",  # the labels of the folders that were excluded then
    "mailbox",  # the server and user, or the path, that the keys belong to
    "other mailbox",  # the account has been pointed at one whose inbox is yet to be listed
    "surveyed at",  # the status change time of a file, which shows whether the state has been restored
    "recalled",  # why filed mail was taken back to the inbox
    "provenance",  # what has been seen of where the newest inbox mail came from
    "replies",  # since when they follow their threads. Sent is watched only while this is set
    "preview",
    "preview position",  # the newest outcome that it covers
]


class Metadata(Table):
    """The `metadata` table, whose values are JSON."""

    def get(self, name: MetadataKey, default: Any = None) -> Any:
        value = json.loads(self._value("SELECT value FROM metadata WHERE name = ?", name) or "null")
        return default if value is None else value

    def set(self, name: MetadataKey, value: object) -> None:
        """Stores the value, unless it is unchanged, so that a quiet account leaves the disk alone."""
        text = json.dumps(value)
        if text != json.dumps(self.get(name)):
            self._db.execute("REPLACE INTO metadata VALUES (?, ?)", (name, text))

    @property
    def is_first_sync_done(self) -> bool:
        return bool(self.get("first sync stage") == "synced")

    def bump_revision(self) -> None:
        self.set("revision", self.get("revision", 0) + 1)
