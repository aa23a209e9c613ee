"""From settings and stimuli to counterbalancing lists, and from a list to one participant's schedule."""
