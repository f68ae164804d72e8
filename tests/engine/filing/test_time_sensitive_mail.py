from tests.support.messages import make_message
from tests.support.product import Gnusmail, fill_folders, message_id


def test_a_sign_in_code_waits_until_it_has_been_read(program, tmp_path):
    fill_folders(program, each=3)
    gnusmail = Gnusmail(tmp_path / "home").add(program)
    gnusmail.configure('[[rules]]\ndomain = "travel.example"\nfolder = "Travel"')
    gnusmail.catch_up()
    gnusmail("auto", "on", "--when", "arrival", "--after", "0")
    code, ticket = (
        program.deliver(make_message("Your trip", sender="desk@travel.example", body=body))
        for body in ("Your sign-in code is 482913.", "Your seat is 14C.")
    )
    gnusmail.catch_up()
    assert program.where(code) + program.where(ticket) == ["INBOX", "Travel"]
    assert "until you have read it" in gnusmail.suggestion(code)["held"]
    assert "until you have read it" in gnusmail("explain", message_id(code))

    program.flag(code, "INBOX", "S")
    gnusmail.catch_up()
    assert program.where(code) == ["Travel"]
