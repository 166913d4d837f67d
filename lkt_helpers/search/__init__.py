"""Search spaces, stepwise search and the LASSO."""
