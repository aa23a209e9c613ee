"""The participant app. It runs in a process of its own, which `launch` starts."""
