"""The built-in algorithms. Each file imports only public names, so a copy of it is yours."""
