"""The owner's notes: parsing them, the team that they describe, reading and writing them, and searching them."""
