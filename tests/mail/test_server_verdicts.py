import pytest

from gnusmail.core.screening import Suspicion
from gnusmail.mail.parsing import parse
from gnusmail.mail.server_verdicts import server_suspicions

RESULTS = "Authentication-Results: "


def suspicions(*headers):
    return server_suspicions(
        parse("\r\n".join((*headers, "From: a@bank.example", "", "Hi")).encode()).message
    )


@pytest.mark.parametrize(
    "results",
    [
        "mx.example;\r\n spf=softfail (no; really);\r\n dmarc=fail (p=NONE) header.from=bank.example",
        "spf=fail (sender IP is 192.0.2.1); dkim=none;dmarc=fail action=none header.from=bank.example;",
        "mx.example; dmarc=fail(p=REJECT) header.from=bank.example",
        'mx.example; dmarc=fail reason="No valid SPF, No valid DKIM" header.from=bank.example (policy=none)',
        "mx.example; (checked) DMARC = Fail",
        "dmarc=fail header.from=bank.example",
        'mx.example; spf=pass smtp.mailfrom="("@evil.example; dmarc=fail (p=none) header.from=bank.example',
    ],
)  # fmt: skip
def test_a_failure_is_found_as_each_server_writes_it(results):
    assert suspicions(RESULTS + results) == Suspicion.FAILED_DMARC


def test_a_pass_outweighs_no_failure_wherever_it_stands():
    passed, failed = (
        f"{RESULTS}mx.example; dmarc={word} header.from=bank.example" for word in ("pass", "fail")
    )
    assert suspicions(failed, passed) == suspicions(passed, failed) == Suspicion.FAILED_DMARC
    assert suspicions(f"{RESULTS}mx.example; dkim=none", failed) == Suspicion.FAILED_DMARC


def test_rspamds_symbols_count_too():
    symbols = "X-Spamd-Result: default: False [2 / 15];\r\n DMARC_POLICY_SOFTFAIL(0.10)[bank.example : none]"
    assert suspicions(symbols) == Suspicion.FAILED_DMARC


@pytest.mark.parametrize(
    "header",
    [
        "X-Spam-Flag: YES",
        "X-Spam-Status: Yes, score=9.1 required=5.0",
        "X-Spam: high",
        "X-Spamd-Result: default: True [16.0 / 15.0]",
        "X-Rspamd-Action: add header",
        "X-MS-Exchange-Organization-SCL: 5",
        "X-Forefront-Antispam-Report: CIP:192.0.2.1;SCL:9;SFV:SPM;",
        "X-Apple-MoveToFolder: Junk",
        "X-Suspected-Spam: true",
        "Subject: ***SPAM*** Your account",
    ],
)
def test_a_spam_flag_is_found_whatever_the_sender_adds(header):
    assert suspicions("X-Spam-Flag: NO", "X-Spam-Status: No", header) == Suspicion.SPAM


@pytest.mark.parametrize(
    "headers",
    [
        [f"{RESULTS}mx.example; dmarc=none header.from=bank.example; spf=fail"],
        [f"{RESULTS}mx.example; arc=pass (i=1 dmarc=fail fromdomain=bank.example); dmarc=pass"],
        [f"{RESULTS}mx.example; dmarc=pass", f"{RESULTS}list.example; dmarc=fail header.from=member.example"],
        ["X-Spam-Status: No, score=-1 tests=BAYES_00", "X-Spam-Flag: NO", "X-Rspamd-Action: no action"],
        ["X-MS-Exchange-Organization-SCL: -1", "X-Forefront-Antispam-Report: SCL:1;SFV:NSPM;CAT:NONE;"],
        ["Subject: Too much spam lately", "X-Apple-MoveToFolder: INBOX"],
    ],
)
def test_clean_mail_is_not_suspected(headers):
    assert not suspicions(*headers)


@pytest.mark.parametrize(
    ("header", "suspicion"),
    [
        ("Subject: =?utf-8?q?***SPAM***_=C3=9Cberweisung?=", Suspicion.SPAM),
        (RESULTS + "spf=none; dmarc=none action=none; compauth=fail reason=001", Suspicion.SPAM),
        (f"ARC-{RESULTS}i=1; mx.example; dmarc=fail header.from=bank.example", Suspicion.FAILED_DMARC),
    ],
)
def test_a_verdict_is_found_in_its_rarer_places(header, suspicion):
    assert suspicions(header) == suspicion
