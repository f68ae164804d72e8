"""The default learner's scorers. Each gives a few numbers for every folder, and the mixers weigh them."""
