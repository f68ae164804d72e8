import pytest

from gnusmail.core import Message
from gnusmail.core.errors import UsageError
from gnusmail.engine.model.features import FeatureExtractor
from gnusmail.lab.mined_features import MinedFeatures, mined_features
from gnusmail.lab.selectors import MIN_INTERVAL, SELECTORS, make_selector
from gnusmail.mail.archives import find_archives
from gnusmail.replay.run import ReplayPlan, replay_archive
from gnusmail.replay.stream import load_stream
from tests.mining.prose import messages
from tests.support.archives import archive_message, write_enron


def taught(name, mail):
    selector = make_selector(name)
    for number, message in enumerate(mail):
        selector.learn(message, 1 + number % 2)
    return selector


def test_substrings_are_whole_tags_and_words_not_their_pieces():
    endings = "abcdefghijklmnopqrstuvwxyz"
    planted = [text for end in endings for text in (f"{end}[ops-{end}", f"{end}请查收发票{end}")]
    mail = messages(50, planted)
    selector = taught("substrings", mail)
    assert "[ops-" in selector.features(mail[0])
    assert "请查收发票" in selector.features(mail[1])
    assert not {"ops-", "[ops", "查收发票"} & {*selector.features(mail[0]), *selector.features(mail[1])}


@pytest.mark.parametrize("name", ["phrases", "phrases-mi"])
def test_a_folders_phrase_is_chosen(name):
    mail = messages(MIN_INTERVAL, ("solar panel", "Lake Geneva"))
    assert "lake geneva" in taught(name, mail).features(mail[1])


@pytest.mark.parametrize("name", SELECTORS)
def test_mail_without_text_selects_nothing(name):
    assert taught(name, [Message()] * MIN_INTERVAL).features(Message(subject="solar panel")) == []


@pytest.fixture
def archive(tmp_path):
    """Each code is a new word, and only its start tells the folder."""
    codes = [("Red", "zqred") if number % 7 in (0, 1, 3) else ("Blue", "zqblu") for number in range(90)]
    mail = [(folder, archive_message(f"{code}{n * 37}x", hours=n)) for n, (folder, code) in enumerate(codes)]
    return find_archives([write_enron(tmp_path / "ann", mail)])[0]


def test_a_replay_gains_from_substrings(archive):
    def late_hits(selector):
        (result,) = replay_archive(
            archive, ReplayPlan(learners=("abc-dynf",), added_features=selector and mined_features(selector))
        )
        return sum(one.prediction.ranking[0][0] == one.label for one in result.outcomes[-20:])

    assert late_hits(None) < 15
    assert late_hits("substrings") == 20


def test_a_replay_selects_nothing_before_labels_arrive(archive):
    stream, extractor = load_stream(archive), FeatureExtractor()
    selected = MinedFeatures("substrings").lessons(stream, extractor)
    assert [one.pack() for one, _ in selected] == [one.pack() for one, _ in stream.lessons(extractor)]


def test_an_unknown_selector_is_named():
    with pytest.raises(UsageError, match="substrings"):
        make_selector("words")
