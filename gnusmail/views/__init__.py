"""The JSON that commands print and the desktop shows, and how it is built from the state.

Users' scripts rely on the keys. The quick commands import this package, so it imports nothing heavy.
"""
