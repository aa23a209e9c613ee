"""Publication figures. Each takes results, and none reads a study."""
