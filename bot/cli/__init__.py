"""The `kala` command. Each command imports only what it needs, so that all of them start quickly."""
