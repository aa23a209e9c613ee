"""The window, the speaker and the mouse, real or virtual."""
