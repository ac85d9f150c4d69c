"""The chapter's two data sets, from the ISLP package (BSD licence; see README.md here)."""

from functools import cache
from pathlib import Path

import pandas as pd


def load_default() -> pd.DataFrame:
    """10,000 simulated credit card customers.

    default, student: "No" or "Yes". balance, income: dollars.
    """
    return _read("Default.csv").copy()


def load_smarket() -> pd.DataFrame:
    """The S&P 500 on 1,250 trading days, 2001 to 2005.

    Year. Lag1 to Lag5: percentage returns of the five days before. Volume: billions of shares.
    Today: the day's percentage return. Direction: "Down" or "Up".
    """
    return _read("Smarket.csv").copy()


@cache
def _read(name: str) -> pd.DataFrame:
    return pd.read_csv(Path(__file__).with_name(name))
