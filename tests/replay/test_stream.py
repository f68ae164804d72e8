import hashlib

from gnusmail.core.learner import UNFILED
from gnusmail.mail.archives import find_archives
from gnusmail.replay.stream import load_stream
from tests.support.archives import archive_message, write_enron


def stream_of(root, mail, **options):
    return load_stream(find_archives([write_enron(root, mail)])[0], **options)


def test_undated_mail_comes_first_and_the_rest_by_instant(tmp_path):
    dates = ["1 May 2001 08:00 -0700", "1 May 2001 12:00 +0200", "1 May 1969 12:00 +0000", "never"]
    stream = stream_of(tmp_path, [("a", f"Subject: x\nDate: {date}\n\n".encode()) for date in dates])
    assert [entry.stored.file for entry in stream.entries] == ["a/4.", "a/3.", "a/2.", "a/1."]


def test_ties_go_by_sha1(tmp_path):
    mail = [("ab"[number // 5], archive_message(number)) for number in range(10)]
    digests = [hashlib.sha1(entry.stored.raw).digest() for entry in stream_of(tmp_path, mail).entries]
    assert digests == sorted(hashlib.sha1(raw).digest() for _, raw in mail)


def test_small_folders_are_left_out_and_the_others_numbered_as_they_appear(tmp_path):
    folders = ["zoo", "small", "INBOX", "art", "zoo", "art"]
    mail = [(folder, archive_message("x", hours=hours)) for hours, folder in enumerate(folders)]
    stream = stream_of(tmp_path, mail, min_folder_size=2, with_unfiled=True)
    assert stream.folders == {1: "zoo", 2: "art"}
    assert [entry.label for entry in stream.entries] == [1, UNFILED, 2, 1, 2]
