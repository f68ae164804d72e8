"""Each test here is named after a promise in docs/safety.md, and carries its number."""

import threading
from contextlib import contextmanager

import pytest

from gnusmail.daemon.logs import log_to_file
from gnusmail.daemon.service import Service
from tests.support.product import Gnusmail, eventually, fill_folders


class InUse(Gnusmail):
    def file_travel_automatically(self, when="arrival"):
        """By a rule, so that no test rests on how confident the learner is."""
        self.configure('[[rules]]\ndomain = "travel.example"\nfolder = "Travel"')
        self("auto", "on", "--when", when, "--after", "0")

    def offers(self, raw):
        return [folder["name"] for folder in (self.suggestion(raw) or {"folders": []})["folders"]]

    def log(self):
        return self.home.log_file.read_text() if self.home.log_file.exists() else ""

    @contextmanager
    def serving(self, caught_up=True):
        """The service on a thread of this process, where a test can shorten its waits. Gives its events."""
        events = []
        log_to_file(self.home)
        service = Service(self.home, on_event=events.append)
        thread = threading.Thread(target=service.run, daemon=True)
        thread.start()
        try:
            eventually(lambda: not caught_up or any(event["event"] == "caught up" for event in events))
            yield events
        finally:
            service.stop()
            thread.join()


@pytest.fixture
def gnusmail(tmp_path):
    return InUse(tmp_path / "home")


@pytest.fixture
def start(gnusmail):
    """Files a little history, and runs the first sync. Gives that history by folder."""

    def start(program, each=3):
        filed = fill_folders(program, each)
        gnusmail.add(program).catch_up()
        return filed

    return start
