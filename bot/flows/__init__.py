"""Each job from start to end, built from the packages below."""
