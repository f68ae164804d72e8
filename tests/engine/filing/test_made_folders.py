from tests.engine.filing.test_undoing import arrivals, places
from tests.support.product import Gnusmail, message_id


def test_undoing_a_batch_removes_the_folder_that_it_made_unless_that_is_in_use(program, tmp_path):
    program.create_folder("Old")
    gnusmail = Gnusmail(tmp_path / "home").add(program)
    messages, before = arrivals(program, "garden"), set(program.folders())
    for folder in ("Home/Garden", "Old", "Used"):
        assert "undo --batch" in gnusmail(
            "accept", *map(message_id, messages), "--folder", folder, "--create"
        )
        if folder == "Used":
            program.deliver(messages[0].replace(b"Subject: ", b"Subject: Also "), folder)
        assert ("Removed" in gnusmail("undo")) == (folder == "Home/Garden")
        assert places(program, messages) == ["INBOX", "INBOX"]
    assert set(program.folders()) == before | {"Used"}
