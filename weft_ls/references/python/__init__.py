"""Python: what a module offers, what it refers to, and where its imports lead."""
