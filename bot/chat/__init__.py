"""A conversation: what comes in at the intake, its turns, and its commands. It knows no frontend."""
