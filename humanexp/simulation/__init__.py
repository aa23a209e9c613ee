"""Simulated participants, for trying a study out. They are never presented as people."""
