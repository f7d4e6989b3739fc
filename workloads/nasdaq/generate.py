"""Made-up daily prices of made-up stocks. The same scale gives the same bytes."""

import random
from collections.abc import Iterator
from datetime import date, timedelta
from string import ascii_uppercase

SEED = 1971
FIRST_DAY = {"small": date(2005, 1, 1), "full": date(1990, 1, 1)}
LAST_DAY = date(2009, 12, 31)
LETTERS = {"small": "ABC", "full": ascii_uppercase}
STOCKS_A_LETTER = {"small": 5, "full": 20}
SATURDAY = 5

HEADER = (
    "exchange,stock_symbol,date,stock_price_open,stock_price_high,stock_price_low,"
    "stock_price_close,stock_volume,stock_price_adj_close"
)


def files(scale: str) -> Iterator[tuple[str, bytes]]:
    chance, first = random.Random(SEED), FIRST_DAY[scale]
    days = (first + timedelta(offset) for offset in range((LAST_DAY - first).days + 1))
    trading_days = [day for day in days if day.weekday() < SATURDAY]
    for letter in LETTERS[scale]:
        lines = [HEADER]
        for second in ascii_uppercase[: STOCKS_A_LETTER[scale]]:
            symbol = letter + second + "".join(chance.choices(ascii_uppercase, k=2))
            listed = trading_days[chance.randrange(len(trading_days) // 2) :]
            lines += reversed(list(_prices(symbol, listed, chance)))  # the newest day first
        yield f"NASDAQ_daily_prices_{letter}.csv", "\n".join([*lines, ""]).encode()


def _prices(symbol: str, days: list[date], chance: random.Random) -> Iterator[str]:
    """Yield a random walk in whole cents, so that some days close at their opening price."""
    close, adjustment = chance.uniform(3, 80), chance.choice([1, 1, 0.5, 0.92])
    for day in days:
        opening = max(close * chance.gauss(1, 0.005), 0.5)
        close = opening * chance.gauss(1.0003, 0.02)
        high = max(opening, close) * chance.uniform(1, 1.02)
        low = min(opening, close) * chance.uniform(0.98, 1)
        prices = ",".join(f"{price:.2f}" for price in (opening, high, low, close))
        volume = 100 * int(chance.lognormvariate(7, 1.5))
        yield f"NASDAQ,{symbol},{day},{prices},{volume},{close * adjustment:.2f}"
