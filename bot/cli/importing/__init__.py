"""`kala import`: moving in from Hermes, OpenClaw or nanobot."""
