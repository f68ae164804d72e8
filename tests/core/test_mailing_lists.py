import pytest

from gnusmail.core import Message
from gnusmail.core.mailing_lists import mailing_list


@pytest.mark.parametrize(
    ("subject", "headers", "expected"),
    [
        ("", {"list-id": "Talk of OpenHive <openhive.x.example>"}, ("openhive.x.example", "OpenHive")),
        (
            "Re: [BEE-users] Frames",
            {"list-id": "<bee-users.x.example>"},
            ("bee-users.x.example", "BEE-users"),
        ),
        ("[PATCH] Frames", {"list-id": "The <best> one < Hive.X.example >"}, ("hive.x.example", "Hive")),
        ("", {"list-id": "growers"}, ("growers", "growers")),
        ("", {"list-post": "<mailto:hive@x.example?subject=hi>"}, ("hive.x.example", "hive")),
        ("", {"list-post": "NO"}, ("", "")),
        ("[Hive] Frames", {}, ("", "")),
    ],
)
def test_a_list_has_an_id_and_its_own_spelling(subject, headers, expected):
    assert mailing_list(Message(subject=subject, headers=headers)) == expected
