"""`python -m training` is the `hearts` command; `torchrun -m training` needs this form."""

from .cli import main

if __name__ == "__main__":
    main()
