"""Fits the default learner's mixers: `python -m gnusmail.lab.fitting DATA/enron-tuning`."""
