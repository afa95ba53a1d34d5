"""The screens that ask a question, and that walk through its answers."""
