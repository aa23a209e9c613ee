"""What is wrong with a study's stimuli, found before anyone is paid to take it."""
