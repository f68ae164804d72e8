import pytest

from gnusmail.core.mailbox import Role
from gnusmail.mail.roles import assign_roles, role_by_attributes

BY_NAME = {
    Role.INBOX: ["INBOX"],
    Role.SENT: [
        "Sent Items",
        "sent_items",
        "Éléments envoyés",
        "Отправленные",
        "Sent/2019",
        "[Gmail]/Sent Mail",
    ],
    Role.DRAFTS: ["Entwu\u0308rfe", "草稿箱"],
    Role.JUNK: ["Junk E-mail", "Spam/Lottery"],
    Role.TRASH: ["Papierkorb", "INBOX/Trash", "Trash/Work/Alpha", "[Google Mail].Bin"],
    Role.ARCHIVE: ["Archives", "Archive 2019", "Archive/2019", "Archive/2019/2019-03", "Archiv/2020/März"],
    Role.SHELVED: ["Archive/Taxes", "Archive/2019/Taxes", "Archive/Marketing"],
    Role.VIEW: ["All Mail", "Starred", "[Gmail]/Hvězdička"],
    Role.NOT_MAIL: ["Calendar/Birthdays", "Kontakte"],
    Role.TOPIC: ["Work/Sent", "Work/Archive", "INBOX/Work", "2019", "Journal", "Labels/Urgent", "Sentinel"],
}


@pytest.mark.parametrize("role", BY_NAME)
def test_special_folders_are_known_by_name_at_the_top_level_only(role):
    assert dict(assign_roles(BY_NAME[role])) == dict.fromkeys(BY_NAME[role], role)


def test_an_attribute_beats_a_name_and_passes_to_subfolders():
    declared = {"Archive": role_by_attributes([r"\HasChildren", r"\TRASH"]), "Junk": Role.CONTAINER}
    roles = dict(assign_roles(["Archive", "Archive/Work", "Junk/Old"], declared))
    assert roles == {"Archive": Role.TRASH, "Archive/Work": Role.TRASH, "Junk/Old": Role.JUNK}


def test_a_synchroniser_may_double_the_inbox_prefix():
    assert assign_roles(["INBOX/INBOX/Trash"])[0].role is Role.TRASH
