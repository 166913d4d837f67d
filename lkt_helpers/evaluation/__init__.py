"""Splits, cross-validation, cold start, and other ways to judge a model."""
