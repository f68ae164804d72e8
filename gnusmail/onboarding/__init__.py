"""The steps behind `gnusmail setup` and `gnusmail demo`, and the demo's sample mailbox."""
