"""One function a command. Each imports what it needs when called, so the rest start quickly."""
