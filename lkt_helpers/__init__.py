"""Logistic Knowledge Tracing."""
