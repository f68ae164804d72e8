"""What serves only experiments: the thesis's comparisons, several labels, and fitting the mixers.

Only `cli` imports this package. The learners in it are found through entry points.
"""
