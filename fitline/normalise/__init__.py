"""From columns to terms."""
