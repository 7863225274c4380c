"""The people and machines of Chiliad."""
