"""The places where people chat with Kala."""
