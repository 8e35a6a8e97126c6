"""From a user's file to typed rows."""
