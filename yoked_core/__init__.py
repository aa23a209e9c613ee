"""Plumbing that every other package shares."""
