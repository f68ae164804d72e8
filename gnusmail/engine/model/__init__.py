"""Features, the learner and its checkpoint, and the suggestions and explanations that come from them."""
