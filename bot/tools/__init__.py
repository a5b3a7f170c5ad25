"""One file a toolset. Each has an `offer` function that gives its tools."""
