"""Reading a message: its language, words, clauses and phrases."""
