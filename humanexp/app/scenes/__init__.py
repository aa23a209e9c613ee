"""What each kind of screen shows and how it responds, with no window and no device."""
