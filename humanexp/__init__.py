"""The experiment: design, schedules, the study folder, records and session logic."""
