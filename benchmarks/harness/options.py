"""The options that the runner and the studies share."""

import argparse
from pathlib import Path

from .tools import ROOT


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def absolute(text: str) -> Path:
    """Commands run in other folders than the user's."""
    return Path(text).absolute()


def add_arch(parser: argparse.ArgumentParser, default: str = "native") -> None:
    parser.add_argument("--arch", default=default, help=f"as nvcc's -arch (default: {default})")


def add_tiny(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--tiny", action="store_true", help="try it out at sizes whose times mean nothing")


def add_work(parser: argparse.ArgumentParser, contents: str, default: Path | None = None) -> None:
    where = default.relative_to(ROOT) if default else "a temporary folder"
    parser.add_argument(
        "--work", type=absolute, default=default, metavar="DIR", help=f"keeps {contents} (default: {where})"
    )
