"""Turns bytes into text by the charset that mail declares."""

import codecs
from contextlib import suppress
from encodings import aliases, normalize_encoding

import webencodings

_WESTERN = "windows-1252"  # what mail programs take "us-ascii" and "iso-8859-1" to mean
_UNKNOWN_TO_THE_WEB = ("replacement", "iso-2022-kr", "hz-gb-2312")  # browsers refuse to decode these
_PYTHON_CHARSETS = {name: name for name in aliases.aliases.values()} | aliases.aliases


def decode(content: bytes, charset: str = "") -> str:
    """The text in that charset. One that is missing, unknown or Western may also stand for UTF-8."""
    codec = _codec(charset)
    if codec == _WESTERN:
        return decode_utf8_or(content, _WESTERN)
    return _decode(content, codec)


def decode_utf8_or(content: bytes, charset: str) -> str:
    """The text of bytes that declare no charset of their own, as in a header (RFC 6532)."""
    with suppress(UnicodeError):
        text, length = codecs.utf_8_decode(content)  # leaves a character that was cut in two
        if length == len(content) or not text.isascii():
            return text.removeprefix("\ufeff")
    codec = _codec(charset)
    return _decode(content, _WESTERN if codec.startswith("utf") else codec)


def _codec(charset: str) -> str:
    """The web's table comes first, since it knows the supersets that senders mean: GBK for "gb2312"."""
    label = charset.encode("ascii", "ignore").decode().lower()
    web = webencodings.lookup(label)
    if web and web.name not in _UNKNOWN_TO_THE_WEB:
        return _WESTERN if web.name == _WESTERN else str(web.codec_info.name)
    return _PYTHON_CHARSETS.get(normalize_encoding(label), _WESTERN)


def _decode(content: bytes, codec: str) -> str:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and not codec.endswith("32"):
        codec = "utf-16"
    try:
        text = content.decode(codec, "replace")
    except (LookupError, RuntimeError):  # "zlib" is no charset, and ISO 2022 can fail on a bad escape
        text = content.decode(_WESTERN, "replace")
    # UTF-7 can hold half of a surrogate pair, which could not be stored.
    return text.encode(errors="replace").decode().strip("\ufeff\ufffd")
