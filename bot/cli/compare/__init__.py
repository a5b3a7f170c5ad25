"""`kala compare`: one agent against the roundtable, on golden questions."""
