"""The digest: what it says, the message that carries it, and its delivery to the inbox."""
