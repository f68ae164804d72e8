"""What every layer shares, and all that a filter plugin needs. Importing it loads no numpy."""

from gnusmail.core.errors import GnusmailError
from gnusmail.core.fields import Field
from gnusmail.core.filter import Feature, Filter
from gnusmail.core.message import Address, Attachment, Message

__all__ = ["Address", "Attachment", "Feature", "Field", "Filter", "GnusmailError", "Message"]
