"""Logistic models and their solver, BKT, Elo and the online model."""
