"""The card table, the replay and advice. Only the commands import them."""
