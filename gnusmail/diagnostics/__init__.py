"""The checks behind `gnusmail doctor`, and the redaction that makes their findings safe to share."""
