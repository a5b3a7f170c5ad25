"""The values and protocols that everything else speaks, and the agent loop. No I/O."""
