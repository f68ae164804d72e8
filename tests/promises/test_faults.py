"""A few rounds of tests/benchmarks/faults.py."""

import random

import pytest

from tests.support.faults import HARMS, CuttingRelay, FaultInjector, ReplyFaultInjector


def check(ordeal):
    """Where a fault lands varies with Python and timing, so more follow until one is inside a move."""
    for faults in range(4, 20):
        if (tally := ordeal.run_faults(faults))["inside a move"]:
            break
    assert tally["inside a move"]
    assert not [harm for harm in HARMS if tally[harm]]


def test_05_07_kills_harm_no_maildir(maildir, tmp_path):
    check(FaultInjector(maildir, tmp_path / "home", random.Random(1)))


def test_05_07_kills_harm_no_mail_on_a_server_without_move(imap_user, tmp_path):
    check(FaultInjector(imap_user(hide=("MOVE",)), tmp_path / "home", random.Random(2)))


def test_05_07_cuts_harm_no_mail_on_a_server_without_move(imap_user, tmp_path):
    imap = imap_user(hide=("MOVE",))
    with CuttingRelay(imap.server.tls_port) as relay:
        imap.account = imap.server.account(imap.user, port=relay.port)
        check(FaultInjector(imap, tmp_path / "home", random.Random(3), relay))


@pytest.mark.parametrize(
    ("kind", "setting"),
    [
        ("maildir", "copy"),
        ("imap_without_move", "move"),
        ("imap_without_move", "copy"),
        ("gmail_user", "move"),
    ],
)
def test_05_28_kills_harm_no_reply(request, tmp_path, kind, setting):
    program = request.getfixturevalue(kind)
    check(ReplyFaultInjector(program, tmp_path / "home", random.Random(4), setting=setting))
