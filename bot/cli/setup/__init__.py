"""What `kala init`, `kala doctor` and `kala import` are made of."""
