import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gnusmail.core.errors import GnusmailError, UnreachableError, UsageError
from gnusmail.core.mailbox import Changes, Fetched, Flag, Folder, Role
from gnusmail.mail import archive_mailbox
from gnusmail.mail.excluding import ExcludingMailbox
from gnusmail.mining.search import index as indexing
from gnusmail.mining.search import ranking
from gnusmail.mining.search.purging import purge_index
from gnusmail.mining.search.query import Query
from gnusmail.storage.settings_editing import save_account
from tests.support.archives import write_enron, write_maildir_plus, write_mbox
from tests.support.messages import make_message, message_about

MAIL = [
    make_message(
        "Boiler repair", body="The plumber comes on Monday to mend it.", sender="Zoë Ray <z@pipes.example>"
    ),
    make_message("Holiday", body="The boiler at the cottage is new, and the roof is under repair."),
    make_message("Entwürfe für das Café", body="Straße, Łódź, καλημέρα, Ёлка, हिन्दी में"),
    make_message("会议记录", body="请查收发票。東京タワーに行きます。회의록을 보냅니다 สวัสดีครับ"),
    *(message_about("garden", number) for number in range(8)),
]


class Labels:
    """A mailbox in which a message's number is its lasting id, and that counts its downloads."""

    has_labels = True

    def __init__(self, **held):
        self.held, self.fetched, self.withheld = held, [], ()

    def folders(self):
        roles = {"All": Role.VIEW, "INBOX": Role.INBOX}
        return [Folder(name, roles.get(name, Role.TOPIC)) for name in self.held]

    def changed(self, stamps):
        return [folder for folder, stamp in stamps.items() if stamp != str(self.held[folder])]

    def changes(self, folder, since):
        keys = list(map(str, self.held[folder]))
        return Changes(str(self.held[folder]), keys, {}, server_ids={key: key for key in keys})

    def fetch(self, folder, keys, bulk=False):
        for key in keys:
            if int(key) not in self.withheld:
                self.fetched.append(int(key))
                yield Fetched(key, MAIL[int(key)], 0, 0, Flag(0), key)


def catch_up(index, source):
    indexing.index_pending(index, source, indexing.find_pending(index, source))


def find(index, typed, field="subject"):
    return [getattr(result, field) for result in ranking.search(index, Query.parse(typed), 10)]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    with indexing.open_index(tmp_path_factory.mktemp("index") / "search.sqlite") as index:
        catch_up(index, Labels(INBOX=range(len(MAIL))))
        yield index


@pytest.mark.parametrize(
    ("typed", "subjects"),
    [
        ("boilers", ["Boiler repair", "Holiday"]),
        ("the roof of the boiler", ["Holiday", "Boiler repair"]),
        ('"boiler repair"', ["Boiler repair"]),
        ("“under repair” boiler", ["Holiday"]),
        ("zoe", ["Boiler repair"]),
        ("pipes", ["Boiler repair"]),
        ("NOT plumber* (subject:", ["Boiler repair"]),
        ("zebra", []),
        ("", []),
    ],
)
def test_ranking(index, typed, subjects):
    assert find(index, typed) == subjects


@pytest.mark.parametrize(
    "typed", ["entwurfe", "CAFÉ", "cafe\u0301", "strasse", "Straße", "lodz", "ΚΑΛΗΜΕΡΑ", "елка", "हिन्दी"]
)
def test_accents_and_case_do_not_matter(index, typed):
    assert find(index, typed) == ["Entwürfe für das Café"]


@pytest.mark.parametrize("typed", ["发票", "票", "查收发票", '"查收发票"', "タワー", "ﾀﾜｰ", "회의록", "สวัสดี"])
def test_unspaced_scripts_are_found(index, typed):
    assert find(index, typed) == ["会议记录"]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.text() | st.sampled_from([*"\"'*^(){}:-+\0\udc80\u0301", " OR ", " NEAR", " AND "])))
def test_any_query_is_safe(index, pieces):
    typed = "".join(pieces)
    assert set(find(index, typed, "folder")) <= {"INBOX"}
    assert "Boiler repair" in find(index, f"plumber {typed}") or Query.parse(typed).required


def test_a_huge_query_is_cut_short(index):
    assert find(index, "plumber " + " ".join(f"w{number}" for number in range(50_000))) == ["Boiler repair"]


def test_labelled_mail_is_downloaded_once_and_shown_under_its_label(tmp_path):
    source = Labels(All=[0, 1], INBOX=[0], House=[0])
    with indexing.open_index(tmp_path / "index") as index:
        catch_up(index, source)
        assert find(index, "boiler", "folder") == ["House", "All"]
    assert source.fetched == [0, 1]


def test_deleted_matches_do_not_crowd_out_the_rest(tmp_path, monkeypatch):
    monkeypatch.setattr(ranking, "POOL", 1)
    with indexing.open_index(tmp_path / "index") as index:
        for held in (range(12), [0]):
            catch_up(index, Labels(INBOX=held))
        (found,) = ranking.search(index, Query.parse("garden tomato soil example"), 1)
    assert found.subject == "Boiler repair"


def test_a_message_that_the_server_held_back_is_asked_for_again(tmp_path):
    source = Labels(INBOX=[0, 1])
    with indexing.open_index(tmp_path / "index") as index:
        for source.withheld, count in (((0,), 1), ((), 2)):
            catch_up(index, source)
            assert len(find(index, "boiler")) == count
        assert indexing.find_pending(index, source) == {}


@pytest.mark.parametrize("kept", [[1, 2, 3], [0, 4], [5]])
def test_a_purged_index_is_as_if_the_other_mail_had_never_been_there(tmp_path, kept):
    def contents(file):
        with indexing.open_index(file) as index:
            index.execute("CREATE VIRTUAL TABLE temp.terms USING fts5vocab(main, words, row)")
            tables = [index.execute(f"SELECT * FROM {table}").fetchall() for table in ("terms", "spread")]
            return tables, ranking.search(index, Query.parse("boilers garden"), 10)

    for name, held in (("purged", range(12)), ("new", kept)):
        with indexing.open_index(tmp_path / name) as index:
            catch_up(index, Labels(INBOX=held))
    assert purge_index(tmp_path / "purged", Labels(INBOX=kept))
    assert contents(tmp_path / "purged") == contents(tmp_path / "new")
    assert (b"lumber" in (tmp_path / "purged").read_bytes()) == (0 in kept)


def test_mail_with_an_excluded_label_is_not_found_under_its_others(tmp_path):
    mailbox = Labels(All=[0, 1], House=[0])
    with indexing.open_index(tmp_path / "index") as index:
        for role, count in ((Role.TOPIC, 2), (Role.EXCLUDED, 1), (Role.TOPIC, 2)):
            folders = [Folder("All", Role.VIEW), Folder("House", role)]
            catch_up(index, ExcludingMailbox(mailbox, lambda _, folders=folders: folders))
            assert len(find(index, "boiler")) == count


def test_results_follow_the_mail(user, run):
    def folders():
        return [found["folder"] for found in run("search", "plumber", "--json")]

    assert folders() == []
    for raw in MAIL:
        user.deliver(raw)
    before = user.snapshot()
    assert folders() == ["INBOX"]
    assert user.snapshot() == before
    place = "INBOX"
    for target in ("Archive", "Sent", "Trash", "Haus/Entwürfe"):
        if target not in user.folders():
            user.create_folder(target)
        user.move(MAIL[0], place, place := target)
        assert folders() == [target]
    user.rename_folder(place, "Repairs")
    assert folders() == ["Repairs"]
    user.delete(MAIL[0], "Repairs")
    assert folders() == []


def test_renumbered_mail_is_not_taken_for_what_had_its_number(imap, home, run):
    save_account(home, imap.account)
    imap.create_folder("House")
    imap.deliver(MAIL[0], "House")
    run("search", "boiler")
    imap.delete_folder("House")
    imap.create_folder("House")
    imap.deliver(MAIL[1], "House")
    assert [found["subject"] for found in run("search", "boiler", "--json")] == ["Holiday"]


def test_without_the_server_the_index_answers(imap, relay_for, home, run):
    imap.deliver(MAIL[0])
    relay = relay_for(imap)
    save_account(home, imap.account)
    relay.is_refusing = True
    with pytest.raises(UnreachableError):
        run("search", "boiler")
    relay.is_refusing = False
    found = run("search", "boiler", "--json")
    relay.is_refusing = True
    assert run("search", "boiler", "--json") == found != []
    assert "from the index" in run.warnings


def test_the_index_is_private_holds_no_body_and_can_be_erased(maildir, home, run):
    maildir.deliver(MAIL[0])
    save_account(home, maildir.account)
    assert run("search", "--forget") == "There was no search index.\n"
    run("search", "boiler")
    run("search", "boiler", "--path", maildir.account.maildir)
    files = list(home.state_dir.rglob("*.sqlite"))
    assert [file.stat().st_mode & 0o077 for file in files] == [0, 0]
    assert not any(b"comes on Monday" in file.read_bytes() for file in files)
    assert run("search", "--forget", "--json") == {"erased": 2}
    assert not list(home.state_dir.rglob("*.sqlite*"))


def test_a_damaged_index_is_named(maildir, home, run):
    save_account(home, maildir.account)
    run("search", "boiler")
    next(home.state_dir.rglob("*.sqlite")).write_bytes(b"rubbish" * 999)
    with pytest.raises(GnusmailError, match="--forget"):
        run("search", "boiler")


@pytest.mark.parametrize("write", [write_enron, write_maildir_plus, write_mbox])
def test_a_path_is_followed_too(write, tmp_path, run, monkeypatch):
    monkeypatch.setattr(archive_mailbox, "_CLOCK_STEP", 0)
    mail = [("House", MAIL[1]), ("Work", MAIL[2])]
    root = write(tmp_path / "mail", mail)
    assert [found["subject"] for found in run("search", "boiler", "--path", root, "--json")] == ["Holiday"]
    write(root, [*mail, ("House", MAIL[0])] if write is not write_mbox else [("House", MAIL[0])])
    first = run("search", "-boiler", "--path", root, "--top", 1, "--json")
    assert [(found["subject"], found["folder"]) for found in first] == [("Boiler repair", "House")]


def test_a_subject_stays_text(tmp_path, run):
    root = write_enron(tmp_path / "mail", [("House", make_message("[bold]boiler\x1b[2J"))])
    printed = run("search", "boiler", "--path", root)
    assert "[bold]boiler" in printed
    assert "\x1b" not in printed


@pytest.mark.parametrize(
    "arguments",
    [(), ("a", "--forget"), ("a", "--top", 0), ("a", "--tpo", 3), ("a", "--path=.", "--account=b")],
)
def test_wrong_usage(arguments, run):
    with pytest.raises(UsageError):
        run("search", *arguments)
