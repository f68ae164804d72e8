"""Keeps the state in step with the mailbox: its folders, its copies of messages, and their features."""
