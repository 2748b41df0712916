"""The stages of the test, from preparing the scores to labelling the groups."""
