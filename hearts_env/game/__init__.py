"""Games in play, what each seat may know of them, and their records."""
