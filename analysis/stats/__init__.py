"""Statistics. Everything here takes tables, never a study."""
