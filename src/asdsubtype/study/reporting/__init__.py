"""HTML reports of a study, or of any fitted estimator."""
