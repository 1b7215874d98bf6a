"""The games as data: their options, and the presets that name sets of them."""
