"""Tables of covariates and responses, on their way in and out."""
