"""Arithmetic written out for a player."""


def added(base: int, *modifiers: tuple[int, str], label: str = "") -> tuple[int, str]:
    """A total, and its working with each modifier's cause: `66 - 40 (called shot) = 26`."""
    total = base + sum(amount for amount, _ in modifiers)
    terms = [f"{'-' if n < 0 else '+'} {abs(n)} ({cause})" for n, cause in modifiers if n]
    start = f"{base} ({label})" if label else str(base)
    return total, f"{start} {' '.join(terms)} = {total}" if terms else start
