"""The Python half of the Thunderbird add-on: its native-messaging helper, and how that is installed."""
