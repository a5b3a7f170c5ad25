"""Shell commands under bubblewrap."""
