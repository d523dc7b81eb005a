"""``python -m skvoice.cli``."""

from . import app

if __name__ == "__main__":
    app(prog_name="skvoice")
