"""Settings, the bot's folder, where things are in a vault, and secrets."""
