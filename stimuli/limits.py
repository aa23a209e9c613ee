"""The largest files and sets that Yoked reads. Each limit is checked before it could fill the memory."""

MAX_PIXELS = 80_000_000  # in one picture
MAX_SECONDS = 30  # of one recording, before trimming
MAX_RATE = 384_000
MAX_CHANNELS = 32
MAX_FILES = 100_000  # in one folder, with its sub-folders, or rows in one CSV
MAX_NAMES = 5_000  # objects or words
