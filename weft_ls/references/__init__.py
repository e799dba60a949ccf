"""Which code uses which symbols, and what a change does to those uses."""
