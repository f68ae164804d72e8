"""Moves mail: the journalled move, the user's actions, and automatic filing."""
