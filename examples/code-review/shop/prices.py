from decimal import ROUND_HALF_UP, Decimal

CENT = Decimal("0.01")


def with_tax(price: Decimal, rate: Decimal) -> Decimal:
    return (price * (1 + rate)).quantize(CENT, ROUND_HALF_UP)
