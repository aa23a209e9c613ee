"""Turning a study's steps into jobs for a learner, running them, and storing the runs."""
