"""Objects and words: the built-in set, generation, import and audit."""
