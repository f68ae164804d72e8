"""Made-up messages past the parser's limits. Each is made to about the number of bytes given."""

_FROM = b"From: ann@example.org\n"
_HTML = _FROM + b"Content-Type: text/html\n\n"
_MULTIPART = b"Content-Type: multipart/mixed; boundary=%d_\n\n--%d_\n"


def _repeated(start, piece):
    return lambda size: start + piece * (size // len(piece))


OVERSIZED = {
    "long body": _repeated(_FROM + b"\n", b"From here on, many words.\n"),
    "one line": _repeated(_FROM + b"\n", b"x"),
    "attachment": _repeated(
        _FROM + b"Content-Type: image/png\nContent-Transfer-Encoding: base64\n\n", b"QUJD" * 19 + b"\n"
    ),
    "long header": _repeated(_FROM + b"Subject: ", b"Re: "),
    "many headers": _repeated(_FROM, b"Received: by example.org\n"),
    "nameless commas": _repeated(_FROM + b"To: ", b"a, "),
    "10,000 recipients": lambda size: (
        _FROM + b"To: " + b",\n ".join(b"p%d@example.org" % n for n in range(10_000))
    ),
    "1,000 nested parts": lambda size: _FROM + b"".join(_MULTIPART % (n, n) for n in range(1000)),
    "nested messages": _repeated(_FROM, b"Content-Type: message/rfc822\n\n"),
    "many parts": _repeated(_FROM + _MULTIPART % (0, 0), b"Content-Type: text/html\n\n<p>a\n--0_\n"),
    "nested HTML": _repeated(_HTML, b"<div>"),
    "unclosed HTML": _repeated(_HTML + b"<p>" + b"".join(b"<b a=%d>" % n for n in range(2000)), b"<p>x"),
    "copied HTML": _repeated(_HTML, b"<select><button><selectedcontent></button><option><table><td>"),
    "nested style rules": _repeated(_HTML + b"<style>", b".a{"),
    "nested hidden HTML": _repeated(_HTML, b"<div hidden><b style=display:none>"),
    "blank lines in nested parts": _repeated(_FROM + b"".join(_MULTIPART % (n, n) for n in range(15)), b"\n"),
    "many parameters": _repeated(_FROM + b'Content-Type: text/plain; a="', b";"),
    "nested comments": _repeated(_FROM + b"To: ", b"("),
    "unclosed quotes": _repeated(_FROM + b"To: <", b'\\"'),
    "unclosed encoded words": _repeated(_FROM + b"Subject: ", b"=?a?q?x"),
    "many encoded words": _repeated(_FROM + b"Subject: ", b"=?a?q?x?= =?b?q?x?= "),
    "many reports": _repeated(_FROM + b"Content-Type: message/delivery-status\n\n", b"a:\n\n"),
    "unclosed alarms": _repeated(_FROM + b"Content-Type: text/calendar\n\n", b"BEGIN:VALARM\n"),
}
