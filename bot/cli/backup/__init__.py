"""One archive with all that a bot can't rebuild, and the way back from it."""
