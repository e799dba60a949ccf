"""A shopping cart."""

from decimal import Decimal

CENT = Decimal("0.01")
SALES_TAX = Decimal("0.08")
DISCOUNTS = {"WELCOME": Decimal("0.10")}


class Cart:
    def __init__(self, code: str = "") -> None:
        self.code = code
        self.lines: list[tuple[str, Decimal, int]] = []

    def add(self, name: str, price: Decimal, quantity: int = 1) -> None:
        self.lines.append((name, price, quantity))

    def subtotal(self) -> Decimal:
        return sum((price * quantity for _, price, quantity in self.lines), Decimal(0))

    def total(self) -> Decimal:
        """What the customer pays."""
        amount = self.subtotal()
        return amount.quantize(CENT)
