"""A keyring that is not there from the start."""

import pytest
from jaraco.functools import once
from keyring import backend

from gnusmail.core.account import Account
from gnusmail.core.errors import SignInError
from gnusmail.mail.signin.keychain import load_secret, store_secret
from tests.support.authorisation import MemoryKeyring


def test_a_keyring_that_starts_later_is_found_without_a_restart(monkeypatch):
    running = []
    monkeypatch.setattr(backend, "get_all_keyring", once(running.copy))
    monkeypatch.setattr("keyring.core._keyring_backend", None)
    monkeypatch.setattr("keyring.core.load_config", lambda: None)
    monkeypatch.delenv("PYTHON_KEYRING_BACKEND", raising=False)
    account = Account("test", imap="imap.example.org", user="me")
    with pytest.raises(SignInError, match="no keyring"):
        load_secret(account, "password")
    running.append(MemoryKeyring())
    store_secret(account, "password", "open sesame")
    assert load_secret(account, "password") == "open sesame"
