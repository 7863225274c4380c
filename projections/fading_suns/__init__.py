"""A Fading Suns character, and the armor and shields that it wears."""
