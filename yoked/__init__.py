"""Yoked: people and machine learners take the same word-learning schedule."""
