"""Lets ``python -m irnet`` stand for the command."""

from irnet.cli import main

if __name__ == "__main__":
    main()
