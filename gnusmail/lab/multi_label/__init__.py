"""Learners and replays for mail with several labels a message (Carmona-Cejudo, 2013, chapter 4)."""
