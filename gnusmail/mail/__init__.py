"""Access to mail: parsing, IMAP, Maildir, read-only archives and signing in."""
