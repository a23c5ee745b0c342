"""Reading a user's formula, and proving or refuting it."""
