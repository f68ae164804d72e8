"""Servers that bend the protocol, or fail for one message or folder, are read whole or named."""

import time

import pytest

from gnusmail.mail.signin.providers import PROVIDERS
from tests.support.messages import message_about
from tests.support.product import DAY, arrive, fill_folders, message_id
from tests.support.providers import Microsoft, ProtonBridge, Yahoo
from tests.support.scripted_server import RefusalError, ScriptedFolder, ScriptedServer, ScriptedSession

UNAVAILABLE = "NO [UNAVAILABLE] UID FETCH Server error while fetching messages"


class Plain(ScriptedServer):
    capabilities = "IMAP4rev1 MOVE UIDPLUS UNSELECT ESEARCH"


@pytest.fixture
def server(tmp_path):
    with Plain(tmp_path) as server:
        yield server


def fill(server, folder="Travel", number=3, **details):
    return [server.deliver(message_about("travel", each), folder, **details) for each in range(number)]


def test_a_keyword_with_an_unclosed_bracket_stops_nothing(gnusmail, imap):
    fill_folders(imap, 2)
    raw = arrive(imap, "travel")
    imap.client.select_folder("INBOX")
    assert imap.client._imap.uid("STORE", "1:*", "+FLAGS.SILENT", "(todo[ \\Seen)")[0] == "OK"
    gnusmail.add(imap)("accept", message_id(raw), "--folder", "Travel")
    assert (gnusmail.learned()["Travel"], gnusmail.account()["failures"]) == (3, [])


def test_a_server_that_offers_plain_and_takes_only_login_is_signed_in_to(gnusmail, server):
    server.capabilities += " AUTH=PLAIN"
    fill(server)
    gnusmail.add(server).catch_up()
    assert gnusmail.learned() == {"Travel": 3}


@pytest.mark.parametrize(("reply", "tries"), [("NO [AUTHENTICATIONFAILED] Wrong", 1), ("BAD Unknown", 2)])
def test_another_method_is_tried_only_if_the_refusal_gives_no_reason(gnusmail, server, reply, tries):
    server.capabilities += " AUTH=PLAIN"
    server.refusals = {"LOGIN": reply, "AUTHENTICATE": reply}
    assert "refused the password" in gnusmail.add(server).attempt("run", "--once").err
    assert sum(command.startswith(("LOGIN", "AUTHENTICATE")) for command in server.commands) == tries


@pytest.mark.parametrize("reply", ["OK Nothing", "NO The criteria are not supported", "BAD Parse error"])
def test_mail_is_read_and_moved_without_a_working_search(gnusmail, server, reply):
    server.refusals = {"UID SEARCH": reply}
    fill(server)
    server.deliver(message_about("travel"), "Travel", [r"\Deleted"])
    raw = server.deliver(message_about("travel", 9)).raw
    gnusmail.add(server)("accept", message_id(raw))
    assert (server.where(raw), gnusmail.learned()) == (["Travel"], {"Travel": 4})


@pytest.mark.parametrize("folder", ["INBOX", "Travel"])
def test_an_account_is_not_synced_while_the_server_counts_more_than_it_lists(gnusmail, server, folder):
    fill(server, folder)
    server.refusals = {"UID SEARCH": "OK Nothing", "UID FETCH": "OK Nothing"}
    gnusmail.add(server).catch_up()
    assert not gnusmail.account()["synced"]
    assert "will not list 3 messages" in gnusmail("status")
    server.refusals = {}
    gnusmail.catch_up()
    assert (gnusmail.account()["synced"], gnusmail.account()["failures"]) == (True, [])


def test_an_unquoted_folder_name_may_hold_spaces(gnusmail, server, monkeypatch):
    def on_list(session, _):
        for name in server.folders:
            session.say(f'* LIST () "/" {name}' + ' ("CHILDINFO" ("SUBSCRIBED"))' * (name == "Old Bills"))

    monkeypatch.setattr(ScriptedSession, "on_list", on_list)
    for folder in ("My Travel (2020)", "Old Bills"):
        fill(server, folder)
    gnusmail.add(server).catch_up()
    assert gnusmail.learned() == {"My Travel (2020)": 3, "Old Bills": 3}


def refuse(session):
    raise RefusalError(UNAVAILABLE)


def garble_items(session):
    session.say('* 2 FETCH (UID 2 BODY[]<0> "unclosed)')


def garble_line(session):
    session.say("nonsense")


@pytest.mark.parametrize("folder", ["INBOX", "Travel"])
@pytest.mark.parametrize("fault", [refuse, garble_items, garble_line, ScriptedSession.disconnect])
def test_one_message_that_the_server_cannot_give_stops_no_other(gnusmail, server, monkeypatch, fault, folder):
    def on_fetch(session, arguments):
        if "BODY" in arguments and any(each is bad for *_, each in session.chosen(arguments.split()[0])):
            return fault(session)
        return answer(session, arguments)

    answer, (_, bad, _) = ScriptedSession.on_fetch, fill(server, folder)
    with monkeypatch.context() as patch:
        patch.setattr(ScriptedSession, "on_fetch", on_fetch)
        for _ in range(2):
            gnusmail.add(server).catch_up()
            assert gnusmail.account()["synced"]
            assert [(each["folder"], each["key"]) for each in gnusmail.account()["failures"]] == [
                (folder, "1:2")
            ]
            assert len(gnusmail.json("search", "travel")) == 2
    gnusmail.catch_up()
    assert not gnusmail.account()["failures"]


@pytest.mark.parametrize("command", ["EXAMINE", "STATUS"])
@pytest.mark.parametrize("reply", [UNAVAILABLE, "BAD Invalid name"])
def test_one_folder_that_the_server_cannot_open_stops_no_other(gnusmail, server, command, reply):
    fill(server, "Bills")
    fill(server, "Travel")
    server.refusals = {f'{command} "Bills"': reply}
    for _ in range(2):
        gnusmail.add(server).catch_up()
    assert (gnusmail.learned(), gnusmail.account()["synced"]) == ({"Bills": 0, "Travel": 3}, False)
    assert 'the folder "Bills"' in gnusmail("status")
    assert len(gnusmail.json("search", "travel")) == 3


def test_on_yahoo_old_mail_that_slides_into_view_is_no_arrival(gnusmail, tmp_path):
    with Yahoo(tmp_path) as yahoo:
        fill(yahoo)
        hidden, *_, newest = fill(yahoo, "INBOX", 11, received=time.time() - 1)
        gnusmail.add(yahoo).catch_up()
        gnusmail.file_travel_automatically()
        yahoo.take(newest, "INBOX")
        hidden.received = time.time() + 1  # so that only its place tells its age
        gnusmail.catch_up()
        assert gnusmail.suggestion(hidden.raw)
        assert yahoo.where(hidden.raw) == ["INBOX"]


def test_on_exchange_an_estimated_size_is_no_restored_backup(gnusmail, tmp_path):
    class Estimating(Microsoft):
        fetched = ()

        def text(self, message, section):
            self.fetched += (message,)
            return super().text(message, section)

        def size(self, message):
            return len(message.raw) * (1 if message in self.fetched else 3)

    with Estimating(tmp_path) as exchange:
        gnusmail.add(exchange)
        for number in range(3):
            exchange.deliver(message_about("travel", number), received=time.time() - DAY)
            gnusmail.catch_up()
        assert len(exchange.fetched) == 3


@pytest.mark.parametrize("command", ["AUTHENTICATE", "NAMESPACE"])
def test_on_exchange_a_mailbox_that_is_not_connected_points_to_the_wrong_account(gnusmail, tmp_path, command):
    with Microsoft(tmp_path) as exchange:
        exchange.refusals = {command: "BAD User is authenticated but not connected."}
        assert "wrong account" in gnusmail.add(exchange).attempt("run", "--once").err


def destinations(gnusmail, server, folders):
    server.folders |= {name: ScriptedFolder(attributes) for name, attributes in folders.items()}
    gnusmail.add(server).catch_up()
    return set(gnusmail.learned())


@pytest.mark.parametrize(
    "names",
    [
        "Kalender,Kontakte,Journal,Synchronisierungsprobleme/Konflikte,RSS-Feeds,Verlauf der Unterhaltung",
        "Calendrier,Contacts,Journal,Problèmes de synchronisation,Flux RSS,Historique des conversations",
        "Agenda,Contactpersonen,Logboek,Synchronisatieproblemen",
        "Kalendarz,Kontakty,Zadania,Notatki,Dziennik",
    ],
)
def test_exchanges_other_folders_are_no_destinations_in_any_language(gnusmail, server, names):
    assert destinations(gnusmail, server, dict.fromkeys([*names.split(","), "Diario"], "")) == {"Diario"}


def test_fastmails_memos_and_protons_recovered_messages_are_no_destinations(gnusmail, tmp_path):
    with ProtonBridge(tmp_path) as server:
        assert not destinations(gnusmail, server, {"Recovered Messages": "", "Memos": r"\Memos"})


def test_elsewhere_folders_of_those_names_are_the_users_own(gnusmail, server):
    own = {"Memos", "Recovered Messages", "Agenda", "Journal", "Diario", "Zadania"}
    assert destinations(gnusmail, server, dict.fromkeys(own, "")) == own


def test_the_steps_for_microsoft_say_that_a_personal_account_needs_a_tenant():
    (microsoft,) = (provider for provider in PROVIDERS if provider.name == "Microsoft")
    assert "Azure tenant" in microsoft.oauth_steps[0]


@pytest.mark.parametrize("fault", [refuse, ScriptedSession.disconnect])
def test_a_folder_whose_every_message_fails_stops_no_move_elsewhere(gnusmail, server, monkeypatch, fault):
    def on_fetch(session, arguments):
        is_bad = "BODY" in arguments and session.selected == "Bills"
        return fault(session) if is_bad else answer(session, arguments)

    answer = ScriptedSession.on_fetch
    fill(server, "Bills", 48)
    fill(server, "Travel")
    raw = server.deliver(message_about("travel", 9)).raw
    monkeypatch.setattr(ScriptedSession, "on_fetch", on_fetch)
    gnusmail.add(server)("accept", message_id(raw))
    assert (server.where(raw), gnusmail.learned()["Travel"]) == (["Travel"], 4)
    assert (len(gnusmail.account()["failures"]), gnusmail.account()["synced"]) == (48, False)
