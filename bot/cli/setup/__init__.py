"""What `kala init` and `kala doctor` are made of."""
