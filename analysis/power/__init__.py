"""How many participants a design needs, found by simulating it."""
