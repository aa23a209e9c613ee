"""The command line, which only calls the functions in `yoked.api`."""
