"""The state that threads, the gate and operations share."""
