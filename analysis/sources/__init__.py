"""Where tables come from: a study folder, or a table collected elsewhere."""
