"""The target's own past, as features for a forecast. docs/forecasting.md gives the method."""
