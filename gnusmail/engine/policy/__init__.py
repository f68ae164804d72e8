"""Decides what each message teaches, and which mail and folders qualify for automatic filing."""
