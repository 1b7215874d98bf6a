"""The measurements behind the docs. Run each from the checkout: python -m benchmarks.NAME."""
