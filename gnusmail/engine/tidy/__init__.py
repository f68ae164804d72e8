"""Sorts the inbox into piles, and carries out the decision on each."""
