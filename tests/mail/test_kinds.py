import pytest

from gnusmail.core.mail_kind import MailKind
from gnusmail.mail.folder_names import safe_name
from gnusmail.mail.kinds import kind_of
from gnusmail.mail.parsing import parse
from tests.support.messages import make_message

ANN = "Ann Lee <ann@example.org>"
UNSUBSCRIBE = {"List-Unsubscribe": "<https://out.example/1>"}
REPLY = {"In-Reply-To": "<0@example.org>"}
GROWERS = {"List-Id": "<growers.lists.example>"}
POST = {"List-Post": "<mailto:growers@lists.example>"}
TRACKER = {"List-Id": "o/r <r.o.forge.example>", "List-Post": "<mailto:reply+a1@reply.forge.example>"}
INVITATION = {"Auto-Submitted": "auto-generated", "Content-Type": "text/calendar; method=REQUEST"}

CASES = {
    MailKind.LIST: [
        (ANN, "Seeds", GROWERS | POST | UNSUBSCRIBE | {"Precedence": "bulk"}),
        (ANN, "Seeds", GROWERS),
        (ANN, "Re: Seeds", GROWERS | UNSUBSCRIBE | REPLY),
        (ANN, "Seeds", {"X-Mailing-List": "growers@lists.example"}),
        (
            "bugzilla-daemon@bugs.example",
            "[Bug 1] Rot",
            GROWERS | POST | {"Auto-Submitted": "auto-generated"},
        ),
    ],
    MailKind.NEWSLETTER: [
        (ANN, "This week", UNSUBSCRIBE),
        (ANN, "Re: our last chance", UNSUBSCRIBE),
        (ANN, "This week", {"List-Id": "<5f0c.list-id.mailer.example>"} | UNSUBSCRIBE),
        (ANN, "Essay", {"List-Id": "<ann.blog.example>", "List-Post": "<https://blog.example/p/1>"}),
        ("no-reply@shop.example", "Order now and save", UNSUBSCRIBE),
        ("newsletter@club.example", "Spring", {}),
    ],
    MailKind.NOTIFICATION: [
        ("Ann Lee <notifications@forge.example>", "Re: [o/r] Leak (#3)", TRACKER | REPLY | UNSUBSCRIBE),
        ("no-reply@bank.example", "Your statement is ready", {}),
        ("service@bank.example", "Your March statement", {}),
        ("orders@shop.example", "Thank you", {}),
        ("hello@shop.example", "Your order has shipped", UNSUBSCRIBE),
        ("backup@host.example", "Done", {"Auto-Submitted": "auto-generated"}),
        ("MAILER-DAEMON@host.example", "Undeliverable", REPLY),
    ],
    MailKind.PERSON: [
        (ANN, "Lunch", {}),
        (ANN, "Lunch", {"Feedback-ID": "i1:provider", "Auto-Submitted": "no"}),
        (ANN, "Lunch", {"Precedence": "bulk"}),
        (
            ANN,
            "Lunch",
            {"Feedback-ID": "i1:provider", "Return-Path": "<SRS0=a=b=example.org=ann@relay.example>"},
        ),
        (ANN, "Your parcel is at my house", {}),
        (ANN, "Invitation: lunch", INVITATION),
        ("info@plumber.example", "Tuesday suits us", {}),
        ("billing@firm.example", "Re: Your invoice", REPLY),
        ("jordan.borders@example.org", "Lunch", {"Feedback-ID": "i1:provider"}),
        ("", "", {"From": None}),
    ],
}


@pytest.mark.parametrize(("kind", "case"), [(kind, case) for kind, cases in CASES.items() for case in cases])
def test_kind(kind, case):
    sender, subject, headers = case
    assert kind_of(parse(make_message(subject, sender=sender, headers=headers)).message) is kind


def test_a_forwarded_newsletter_is_from_a_person():
    raw = make_message("Fwd: Your order", body="Look!\n\nTo unsubscribe, click here.")
    assert kind_of(parse(raw).message) is MailKind.PERSON


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("../../x", "x"),
        ("a\x1b[2J\nb", "a [2J b"),
        ("~root", "root"),
        ("cur", "cur mail"),
        ("é" * 99, "é" * 30),
    ],
)
def test_a_name_from_mail_is_safe(text, name):
    assert safe_name(text) == name
