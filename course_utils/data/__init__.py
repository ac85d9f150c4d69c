"""The course's data sets, most from the ISLP package. README.md here gives their sources."""

from functools import cache
from pathlib import Path

import pandas as pd


def load_default() -> pd.DataFrame:
    """10,000 simulated credit card customers.

    default, student: "No" or "Yes". balance, income: dollars.
    """
    return _load("Default.csv")


def load_smarket() -> pd.DataFrame:
    """The S&P 500 on 1,250 trading days, 2001 to 2005.

    Year. Lag1 to Lag5: percentage returns of the five days before. Volume: billions of shares.
    Today: the day's percentage return. Direction: "Down" or "Up".
    """
    return _load("Smarket.csv")


def load_weekly() -> pd.DataFrame:
    """The S&P 500 over 1,089 weeks, 1990 to 2010, in order of time.

    Year. Lag1 to Lag5: percentage returns of the five weeks before. Volume: average daily
    trade, in billions of shares. Today: the week's percentage return. Direction: "Down" or "Up".
    """
    return _load("Weekly.csv")


def load_auto() -> pd.DataFrame:
    """392 cars of the model years 1970 to 1982.

    mpg: miles per gallon. cylinders. displacement: cubic inches. horsepower. weight: pounds.
    acceleration: seconds from 0 to 60 mph. year: 70 to 82. origin: 1 American, 2 European,
    3 Japanese. name: make and model, which several rows may share.
    """
    return _load("Auto.csv")


def load_caravan() -> pd.DataFrame:
    """5,822 customers of a Dutch insurer, with 85 integer predictors.

    The first 43 columns, whose names begin with M, describe the customer's postal area. The next
    42 give the premium band (P) and the number (A) of the policies of each kind that they hold.
    Purchase: "No" or "Yes", whether they hold a caravan policy.
    """
    return _load("Caravan.csv")


def load_bikeshare() -> pd.DataFrame:
    """Bicycles hired in Washington, DC, in each of 8,645 hours of 2011.

    season: 1 to 4, from winter. mnth: the month's name, such as "Jan" or "March". day: 1 to 365.
    hr: 0 to 23. holiday, workingday: 0 or 1. weekday: 0 (Sunday) to 6. weathersit: "clear",
    "cloudy/misty", "light rain/snow" or "heavy rain/snow". temp, atemp (how warm it felt), hum,
    windspeed: each scaled to lie between 0 and 1. casual, registered: hires by each kind of
    rider. bikers: their sum.
    """
    return _load("Bikeshare.csv")


def load_oj() -> pd.DataFrame:
    """1,070 purchases of orange juice, each of Citrus Hill (CH) or Minute Maid (MM).

    Purchase: "CH" or "MM". LoyalCH: the customer's loyalty to Citrus Hill, from 0 to 1. For each
    brand, in dollars: the list price (PriceCH, PriceMM), the discount (DiscCH, DiscMM) and the
    price on the day (SalePriceCH, SalePriceMM). PriceDiff: SalePriceMM minus SalePriceCH.
    SpecialCH, SpecialMM: 1 if the brand was on special offer. The other columns give the week
    and the store, or are worked out from the prices.
    """
    return _load("OJ.csv")


def load_biopsies() -> pd.DataFrame:
    """Needle biopsies of 569 breast lumps, from the University of Wisconsin.

    diagnosis: "benign" or "malignant". Ten measurements, each a mean over the cell nuclei in one
    image: radius, texture, perimeter, area, smoothness, compactness, concavity, concave_points,
    symmetry, fractal_dimension.
    """
    return _load("Biopsies.csv")


def load_election() -> pd.DataFrame:
    """944 voters, interviewed before the US presidential election of 1996.

    vote: "Clinton" or "Dole", as they expected to vote. party: 0 (strong Democrat) to 6 (strong
    Republican). own_view, clinton_view, dole_view: where they place themselves and each
    candidate, from 1 (extremely liberal) to 7 (extremely conservative). age: years. education:
    1 (eight grades or fewer) to 7 (a doctorate). income: the household's band, 1 to 24.
    tv_news: how many times a week they watch the news.
    """
    return _load("Election.csv")


def load_workers() -> pd.DataFrame:
    """2,000 working men in the Mid-Atlantic United States, surveyed from 2003 to 2009.

    year. age. marital, race, education, jobclass, health: categories, as text. insured: "No" or
    "Yes", whether he has health insurance. wage: thousands of dollars a year. high_earner: 1 if
    the wage is above 130, else 0.
    """
    return _load("Workers.csv")


def _load(name: str) -> pd.DataFrame:
    """A copy that is the caller's own.

    It must be deep: pandas 3 does not copy on a write through `.array`, or `.values` of text.
    """
    return _read(name).copy()


@cache
def _read(name: str) -> pd.DataFrame:
    # Copying joins the columns of each type in one block, which makes later copies quicker.
    return pd.read_csv(Path(__file__).with_name(name)).copy()
