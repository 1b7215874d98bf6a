"""Bots in any language: the protocol of `docs/bots.md`, from both of its ends."""
