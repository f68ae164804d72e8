"""The one figure, what is said beside it, and guesses too weak to show."""

import pytest

from gnusmail.core.learner import Prediction
from gnusmail.engine.model.explaining import is_real_word
from gnusmail.storage.predictions import Suggestion
from gnusmail.storage.state import State
from gnusmail.views.suggestion_wording import doubt, offered
from tests.support.product import Gnusmail, arrive, fill_folders


@pytest.fixture
def predicted(tmp_path, maildir):
    """Gives gnusmail and its one waiting message, with this stored prediction for Bills and Travel."""
    fill_folders(maildir, 2)
    raw = arrive(maildir, "bills", subject="Overdue")
    gnusmail = Gnusmail(tmp_path / "home").add(maildir)
    gnusmail.catch_up()

    def predict(bills, travel, filed):
        with State.own(gnusmail.home, maildir.account.name) as state, state.db:
            (message,) = state.messages.find_by_name(gnusmail.suggestion(raw)["id"])
            first, second = (state.folders.offered()[name].label for name in ("Bills", "Travel"))
            prediction = Prediction(((first, bills), (second, travel)), filed)
            state.predictions.put(message.number, Suggestion(first, False, prediction))
        return gnusmail, gnusmail.suggestion(raw)

    return predict


def test_the_figure_allows_that_the_message_may_stay(predicted):
    gnusmail, message = predicted(0.9, 0.1, filed=0.4)
    assert [folder["probability"] for folder in message["folders"]] == [0.36, 0.04]
    assert gnusmail("suggestions").split()[-2:] == ["Bills", "36%"]
    assert gnusmail.account()["waiting"] == 1
    assert [folder["name"] for folder in offered(message)] == ["Bills"]
    assert "Bills is the likely folder, but you mostly leave" in doubt(message)


@pytest.mark.parametrize(("bills", "filed", "words"), [(0.06, 1.0, "no idea"), (0.9, 0.1, "likely stays")])
def test_a_weak_guess_is_not_shown_or_counted_but_can_be_filed(predicted, bills, filed, words):
    gnusmail, message = predicted(bills, 0.05, filed)
    assert gnusmail("suggestions").startswith("No folder is likely for 1 message")
    assert gnusmail("suggestions", "--all").rstrip().endswith(f"({words})")
    assert [each["suggested"] for each in gnusmail.json("suggestions")] == [False]
    assert gnusmail.account()["waiting"] == 0
    assert gnusmail.client.overview().suggestions(only_suggested=True) == []
    assert "Filed in Travel" in gnusmail("accept", message["id"], "--folder", "Travel")


def test_in_a_pipe_a_long_subject_is_whole_and_widens_no_other_row(tmp_path, maildir):
    fill_folders(maildir)
    arrive(maildir, "bills", 1000)
    arrive(maildir, "bills", 1001, subject=(long := "invoice " * 30 + "end"))
    gnusmail = Gnusmail(tmp_path / "home").add(maildir)
    gnusmail.catch_up()
    *others, longest = sorted(gnusmail("suggestions").splitlines(), key=len)
    assert long in longest
    assert max(map(len, others)) < 100


def test_only_real_words_are_cited():
    words = ["99", "x3", "pm", "www", "PST", "invoice", "Köln", "会議", "भुगतान", "gas"]
    assert [*filter(is_real_word, words)] == words[5:]


def test_the_rows_of_a_failing_account_come_with_a_warning(predicted, maildir, tmp_path):
    gnusmail, _ = predicted(0.9, 0.1, filed=1)
    assert gnusmail.attempt("suggestions").err == ""
    maildir.root.rename(tmp_path / "unmounted")
    gnusmail.attempt("run", "--once")
    ran = gnusmail.attempt("suggestions")
    assert (ran.status, "Overdue" in ran.out) == (0, True)
    assert ran.err.startswith("test has been failing since")
