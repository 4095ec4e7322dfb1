"""Several samples side by side. Each is first reduced to a `Member`, which needs no open file."""
