import hashlib
from importlib.metadata import EntryPoint
from types import SimpleNamespace

from gnusmail.engine.model import feature_version as versions
from gnusmail.engine.model.feature_version import REVISION, feature_version
from gnusmail.engine.model.features import FeatureExtractor, installed_filters
from gnusmail.mail.parsing import parse

# A released revision's digest never changes. When this test fails, raise REVISION and add its digest.
DIGESTS = {2: "e392d728b9b5f5c8"}

HEAD = b"Date: Tue, 14 Nov 2023 22:13:20 +0100\nMessage-ID: <1@example.org>\n"
SAMPLE = [
    b"""From: "Lee, Ann" <Ann@Mail.Example.org>
To: me+bills@example.org, Bo Ray <bo@example.net>
Cc: cy@example.net
Bcc: di@example.net
Reply-To: desk@example.org
Subject: Re: URGENT boiler repairs agreed
In-Reply-To: <0@example.org>

The plumbers are coming on Monday, and generally bring their invoices.

> Could you ask when the heating will be working?
-- \nAnn Lee, Example Ltd
""",
    b"""From: =?utf-8?q?J=C3=BCrgen?= <news@verein.example>
List-Id: Gartenfreunde <garten.verein.example>
Precedence: bulk
Subject: =?iso-8859-1?q?Entw=FCrfe_f=FCr_die_G=E4rten?=
Content-Type: text/plain; charset=iso-8859-1
Content-Transfer-Encoding: quoted-printable

Die Entw=FCrfe sind nicht fertig, und wir werden sie mit den B=E4umen besprechen.
""",
    """From: shop@store.example
Subject: 发票 for your order
Content-Type: multipart/mixed; boundary=a

--a
Content-Type: multipart/alternative; boundary=b

--b
Content-Type: text/plain

Read this online.
--b
Content-Type: text/html; charset=utf-8

<style>p {color: red}</style><p>Your parcel of walking boots has shipped &amp; arrives on Friday.</p>
<p>Follow its journey from our warehouse to your door, or choose another day for delivery. 请查收发票</p>
--b--
--a
Content-Type: application/pdf
Content-Disposition: attachment; filename="Delivery notes.pdf"

%PDF
--a--
""".encode(),
]


def test_features_change_only_with_the_revision():
    theirs = [entry.name for entry in installed_filters() if not entry.module.startswith("gnusmail_plugins.")]
    extractor, digest = FeatureExtractor(disabled=theirs), hashlib.sha256()
    for raw in SAMPLE:
        message, message_id = parse(HEAD + raw)
        digest.update(extractor.example(message, 0, 0).pack())
        digest.update(repr((message_id, message.subject, *message.sender)).encode())
    assert digest.hexdigest()[:16] == DIGESTS.get(REVISION)


def test_switching_installing_or_upgrading_a_filter_changes_the_version(monkeypatch):
    found = [feature_version([]), feature_version(["body"])]
    for release in ("1.0", "1.1"):
        entry = EntryPoint("mood", "moods:Mood", "gnusmail.filters")._for(SimpleNamespace(version=release))
        monkeypatch.setattr(versions, "installed_filters", lambda entry=entry: [*installed_filters(), entry])
        found.append(feature_version([]))
    assert len(set(found)) == 4
    assert feature_version(["mood"]) == found[0]
