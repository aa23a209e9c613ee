"""How alike two objects or two words are, by measures that owe nothing to a learner's encoder."""
