"""Publication figures. Each takes tables, never a study."""
