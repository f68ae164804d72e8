"""Only declared operations cross the socket, and only between the same versions."""

import inspect
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from gnusmail.core.errors import GnusmailError
from gnusmail.daemon.ipc import IpcConnection, connect_to_service, listening
from gnusmail.engine.operations import OPERATIONS
from gnusmail.storage.home import lock_if_free
from tests.support.product import arrive, eventually


def test_operations_take_keywords_only():
    """Nothing else crosses the socket, and mypy must be able to tell a caller so."""
    for name, method in OPERATIONS.items():
        _, *parameters = inspect.signature(method).parameters.values()
        assert all(each.kind is each.KEYWORD_ONLY for each in parameters), name


def test_the_service_refuses_other_versions_and_undeclared_operations(filing, maildir, monkeypatch):
    gnusmail = filing(maildir)
    raw = arrive(maildir, "bills")
    with gnusmail.running() as service, connect_to_service(gnusmail.home) as connection:
        name = eventually(lambda: gnusmail.suggestion(raw))["id"]
        with pytest.raises(GnusmailError, match="another version"):
            connection.ask("_numbers", "test", {"ids": [name]})
        monkeypatch.setattr("gnusmail.daemon.ipc.VERSION", "99.99")
        with pytest.raises(GnusmailError, match="another version"):
            connection.ask("dismiss", "test", {"ids": [name]})
        assert "another version" in gnusmail.account()["error"]
        for command in (["accept", name], ["run"]):
            assert "another version" in gnusmail.attempt(*command).err
        gnusmail.client.stop_service()
        assert service.wait(20) == 0
    assert gnusmail.suggestion(raw)


@pytest.mark.parametrize("confirms", [True, False])
def test_auto_off_reaches_a_service_of_the_first_release_or_pauses_it(filing, maildir, confirms):
    gnusmail = filing(maildir)
    home = gnusmail.home

    def serve(listener):
        with IpcConnection(listener.accept(), home) as connection:
            while (request := connection.receive())["operation"] == "ping":
                connection.send(answer={})
            connection.send(**{"answer": None} if confirms else {"error": ["It failed.", "Try again."]})
            return request["operation"], request["account"], request["arguments"]

    with lock_if_free(home), listening(home) as (listener, token), ThreadPoolExecutor() as pool:
        home.service_file.write_text(json.dumps({"address": listener.address, "token": token}))
        asked = pool.submit(serve, listener)
        ran = gnusmail.attempt("auto", "off", "--folder", "Travel")
        connect_to_service(home).__exit__()  # ends the wait, if the command never connected
        assert asked.result() == ("switch", "test", {"settings": None, "folder": "Travel"})
    assert (ran.status, home.pause_file.exists()) == ((0, False) if confirms else (1, True))
