"""What the fuzzer and the property test of the parser share: pieces of mail, and the check itself."""

from functools import cache
from importlib.metadata import entry_points

from gnusmail.mail.parsing import fingerprint, parse_unguarded, sent_date

_MIME = """
    Date:~ To:~ From:~ Subject:~ List-Id:~ List-Post:~ References:~ Message-ID:~ | || ~ --b --b-- < > @ , ; :
    ( ) " \\ ? = 1~Jan~1~1:1 2001-05-21T16:39 GMT+2 =?utf-8?b? =?utf-7?q? =?idna?b? =?iso-2022-jp?q? ?= +2AA-
    Content-Type:~multipart/mixed;boundary=b| Content-Type:~multipart/alternative;boundary=b|
    Content-Type:~multipart/digest;boundary*=utf-7''b| Content-Type:~message/rfc822|
    Content-Type:~message/delivery-status| Content-Type:~text/html Content-Type:~text/calendar|
    Content-Type:~text/enriched| Content-Disposition:~attachment ;filename*0*= ;filename*= ;name= ;delsp=yes
    ;charset= utf-7 utf-16 utf-32 punycode zlib iso-2022-kr iso2022_jp_2 hz gb2312 '' %ff SUMMARY:
    Content-Transfer-Encoding:~base64| Content-Transfer-Encoding:~quoted-printable|
    Content-Transfer-Encoding:~uue| begin~644~a| Re:~ On~ wrote: >~ --~|
"""
_HTML = """
    <select> <option> <selectedcontent> <button> <table> <td> <tr> <caption> <col> <template> <svg> <math>
    <b> </b> <a~ <p> </p> <li> <div~ </div> <body~ <html~ <head> <title> <style> </style> <script> <!-- -->
    <frameset> <plaintext> <meta~charset= hidden style=display:none class=a .a{display:none} @media{ &#xd800;
"""
PIECES = [piece.replace("~", " ").replace("|", "\n").encode() for piece in (_MIME + _HTML).split()]
PIECES += [b"\r", b"\0", b"\xff\xfe", b"\xe9", b"\xc3\xa9", b"\x1b$B", b"\x1b$)C\x0e", b"\x1b.J\x1bN"]

_HEAD = b'From: "Lee, Ann" <a@x.example>\nTo: =?utf-8?q?J=C3=B6?= <j@x.example>, b@x.example (B)\n'
_HEAD += b"Subject: Re: [Hive] =?utf-8?b?SsO2?=\nDate: May 21, 2001 7:39 AM PDT\nList-Id: A <hive.x>\n"
_PAGE = b"Content-Type: text/html\n\n<meta charset=koi8-r><style>.a{display:none}</style><p class=a>\xf0<b>x"
SEEDS = [
    _HEAD + b"\nHello,\n> a quote\nOn Monday, Jo wrote:\nTo: a,\n b@x\n-- \nAnn",
    _HEAD + _PAGE + b"<table><td><select><option>y</table><div style='opacity:0'>z</div>",
    _HEAD + b"Content-Type: multipart/alternative; boundary=b\n\n--b\n\nStub\n--b\n" + _PAGE + b"\n--b--\n",
    _HEAD + b"Content-Type: message/rfc822; name*0*=utf-8''%c3%a9; name*1=.eml\n\n" + _HEAD + _PAGE,
    _HEAD + b"Content-Type: text/plain; charset=utf-7\nContent-Transfer-Encoding: base64\n\nK0FQdy0=\n-- \n",
    _HEAD + b"Content-Type: text/calendar\n\nBEGIN:VEVENT\nSUMMARY;A=b:One\\, \n two\nBEGIN:VALARM\n",
]


@cache
def _bundled_filters():
    points = entry_points(group="gnusmail.filters")
    return [point.load()() for point in points if point.module.startswith("gnusmail_plugins.")]


def read_and_filter(raw):
    """Raises unless these bytes give a message and features whose every text can be stored."""
    message, message_id = parse_unguarded(raw)
    features = [list(plugin.extract(message)) for plugin in _bundled_filters()]
    _encode([[getattr(message, field) for field in message.__slots__], message_id, features])
    assert len(fingerprint(raw)) == 16
    assert (date := sent_date(raw)) is None or date.tzinfo
    return message


def _encode(value):
    if isinstance(value, str):
        value.encode()
    elif isinstance(value, list | tuple | dict):
        for item in value.items() if isinstance(value, dict) else value:
            _encode(item)
