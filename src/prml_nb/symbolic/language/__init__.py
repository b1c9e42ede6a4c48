"""What a step says: notation, hypotheses and claims, as frozen values that every other part reads."""
