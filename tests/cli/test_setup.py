import signal
from dataclasses import replace

import pytest

from gnusmail.core.account import Account
from gnusmail.onboarding.setup import natural_name
from gnusmail.storage.settings import load_settings
from tests.support.dovecot import PASSWORD
from tests.support.mail_programs import MaildirProgram
from tests.support.newcomer import FreshMachine
from tests.support.product import arrive, fill_folders

NO_KEYRING = {"PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring"}


@pytest.fixture
def person(tmp_path):
    with FreshMachine(tmp_path) as person:
        yield person


def accounts(person):
    return load_settings(person.gnusmail.home).accounts


def name_server(person, imap, **variables):
    """As far as the choice of how to sign in. The system trusts the server's certificate."""
    terminal = person.opens("setup", **{"SSL_CERT_FILE": str(imap.server.cafile)} | variables)
    terminal.answers("Address", "ann@firm.example").answers("Server, as HOST or HOST:PORT", imap.account.imap)
    return terminal.answers("STARTTLS?", "n").answers("User name", imap.user)


def type_password(terminal, password=PASSWORD):
    return terminal.answers("The password of", password)


def decline_the_rest(terminal):
    return (
        terminal.sees("It stays off for now")
        .answers("like one?", "n")
        .answers("at each login?", "n")
        .sees("All set")
        .ends()
    )


def test_from_an_address_to_a_running_service(person, imap):
    fill_folders(imap)
    arrive(imap, "bills")
    before = imap.snapshot()
    terminal = name_server(person, imap).answers("Which")
    type_password(terminal, "wrong").sees("refused the password")
    assert (accounts(person), person.secrets()) == ((), [])

    type_password(terminal.answers("What now")).sees("Projects/Alpha")
    assert PASSWORD not in terminal.before
    terminal.answers("Leave out", "trvel").sees('Did you mean "Travel"?').answers("Leave out", "travel")
    terminal.answers("Leave out").sees("Learned from 16 messages in 2 folders")
    terminal.sees("It stays off for now").answers("like one?", "n").answers("at each login?").sees(
        "All set: 1 suggestion waiting"
    )
    assert terminal.ends() == 0

    status = person.gnusmail.json("status")
    assert (status["running"], status["accounts"][0]["auto"]) == (True, None)
    assert person.secrets() == [PASSWORD]
    assert PASSWORD not in person.gnusmail.home.settings_file.read_text()
    assert ".config/systemd/user/gnusmail.service" in person.files()
    assert imap.snapshot() == before


def test_a_server_from_dns_is_shown_first_and_its_certificate_can_be_trusted(person, imap):
    terminal = person.opens("setup", SRV_RECORD=f"0 1 {imap.server.tls_port} 127.0.0.1.", **NO_KEYRING)
    terminal.answers("Address", "nonsense").answers("Address", f" Ann Lee <{imap.user}@firm.example> ")
    terminal.sees(imap.account.imap).answers("Sign in there?").sees("no keyring")
    terminal.answers("Password command", imap.account.password_command).sees("is not trusted")
    terminal.answers("What now").answers("Certificate file", f"'{imap.server.cafile}'")
    assert decline_the_rest(terminal.sees("Nothing has been learned yet")) == 0
    assert accounts(person) == (replace(imap.account, name="firm", user=f"{imap.user}@firm.example"),)
    assert person.files() == person.calls() == []


@pytest.mark.parametrize(
    ("address", "step", "question"),
    [
        ("ann@icloud.com", "app-specific password", "Which"),
        ("ann@outlook.com", "register an app", "Client id"),
    ],
)
def test_a_providers_steps_come_before_any_secret_is_asked(person, address, step, question):
    terminal = person.opens("setup").answers("Address", address).answers("Sign in there?")
    terminal.sees(step).sees(question).sendintr()
    assert terminal.ends() == 130


@pytest.mark.parametrize("moment", ["Which", "The password of", "Leave out"])
def test_ctrl_c_before_saving_leaves_nothing(person, imap, moment):
    fill_folders(imap, each=1)
    terminal = name_server(person, imap)
    for question, answer in {"Which": "", "The password of": PASSWORD, "Leave out": ""}.items():
        if question == moment:
            break
        terminal.answers(question, answer)
    terminal.sees(moment).sees(": ").sendintr()
    assert terminal.sees("Nothing was saved").ends() == 130
    assert (person.secrets(), person.files(), person.gnusmail.root.exists()) == ([], [], False)


def test_closing_the_terminal_leaves_no_password_behind(person, imap):
    fill_folders(imap, each=1)
    terminal = type_password(name_server(person, imap).answers("Which")).sees("Leave out")
    terminal.kill(signal.SIGHUP)
    assert (terminal.ends(), person.secrets(), accounts(person)) == (130, [], ())


def test_ctrl_c_while_learning_keeps_a_whole_account_and_setup_carries_on(person, imap):
    fill_folders(imap, each=25)
    terminal = type_password(name_server(person, imap).answers("Which")).answers("Leave out")
    terminal.sees("Learning from").sendintr()
    assert terminal.sees("To carry on").ends() == 130
    assert (len(accounts(person)), person.secrets()) == (1, [PASSWORD])

    terminal = person.opens("setup", SSL_CERT_FILE=str(imap.server.cafile)).sees('Carry on with "firm"')
    terminal.answers("Which").sees("Learned from 75 messages").answers("Turn it on?", "maybe")
    terminal.answers("Turn it on?", "y").answers("like one?", "n").sees("at each login?").sendeof()
    assert terminal.ends() == 130
    assert person.gnusmail.account()["auto"]["when"] == "read"
    assert person.files() == []


def test_a_found_maildir_joins_the_running_service_once(person, maildir):
    fill_folders(maildir, each=1)
    fill_folders(MaildirProgram(person.home / "Maildir"), each=2)
    with person.gnusmail.add(maildir).running():
        terminal = person.opens("setup").answers("Which", "2").sees("In the Maildir").answers("Which")
        assert decline_the_rest(terminal.answers("Leave out").sees("Learned from 6 messages")) == 0

        terminal = person.opens("setup").answers("Which", "3").answers("Which", "2")
        terminal.answers("Address", "~/Maildir/").sees("already set up")
        assert decline_the_rest(terminal) == 0
    assert [account.name for account in accounts(person)] == [maildir.account.name, "maildir"]


def test_a_script_is_told_what_to_use_instead(person):
    ran = person.gnusmail.attempt("setup")
    assert (ran.status, ran.out) == (1, "")
    assert "gnusmail account add" in ran.err


def test_a_servers_name_is_taken_without_a_look_up(person, imap):
    announced = {"SRV_RECORD": "0 1 993 elsewhere.example.", "SSL_CERT_FILE": str(imap.server.cafile)}
    terminal = person.opens("setup", **announced).answers("Address", imap.account.imap)
    terminal.answers("STARTTLS?", "n").answers("User name", imap.user).answers("Which")
    assert decline_the_rest(type_password(terminal)) == 0
    assert [(each.name, each.imap) for each in accounts(person)] == [("mail", imap.account.imap)]


@pytest.mark.parametrize(("desktop", "chosen"), [({}, "weekly"), ({"WAYLAND_DISPLAY": "made-up"}, "off")])
def test_a_digest_is_the_default_only_without_a_desktop(person, maildir, desktop, chosen):
    person.gnusmail.add(maildir)
    terminal = person.opens("setup", **desktop).answers("Which").answers("like one?")
    if not desktop:
        terminal.answers("How often", "2")
    assert terminal.answers("at each login?", "n").ends() == 0
    assert load_settings(person.gnusmail.home).digest.deliver == chosen


def test_a_service_that_did_not_start_is_not_called_all_set(person, maildir):
    person.gnusmail.add(maildir)
    person.has_service_managers(refusing="*restart*")
    terminal = person.opens("setup").answers("Which").answers("like one?", "n").answers("at each login?")
    assert "All set" not in terminal.sees("the service is not running").sees("gnusmail run").before
    assert terminal.ends() == 0


@pytest.mark.parametrize(
    ("user", "server", "name"),
    [
        ("ann@firm.example", "imap.host.example", "firm"),
        ("ann", "imap.firm.example:143", "firm"),
        ("ann", "127.0.0.1", ""),
        ("ann", "[::1]:993", ""),
    ],
)
def test_an_account_is_named_after_its_address_or_else_its_server(user, server, name):
    assert natural_name(Account("", imap=server, user=user)) == name
