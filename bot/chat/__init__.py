"""A conversation: what comes in at the door, its turns, and its commands. It knows no surface."""
