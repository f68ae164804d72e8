from PySide6.QtCore import Qt

from tests.desktop.test_review_window import CTRL, review  # noqa: F401
from tests.support.view_models import wait_for_snapshot


def test_typing_in_history_moves_a_filed_message_to_another_folder(review, maildir):  # noqa: F811
    review.do("1")
    wait_for_snapshot(review.view_model)
    review.press("2", CTRL)
    review.type("bil")
    review.do(Qt.Key.Key_Return)
    assert maildir.where(review.messages[0]) == ["Bills"]
    assert "Travel" in review.do("z", CTRL).text
    assert maildir.where(review.messages[0]) == ["Travel"]


def test_a_notice_opens_the_window_at_its_move(review, maildir):  # noqa: F811
    for _ in range(2):
        review.do("1")
        wait_for_snapshot(review.view_model)
    review.window.refile(review.view_model.snapshot.history[1])
    review.type("alp")
    review.do(Qt.Key.Key_Return)
    assert [maildir.where(raw) for raw in review.messages[:2]] == [["Projects/Alpha"], ["Bills"]]
