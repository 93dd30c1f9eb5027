"""Objectives: a goal, what is proven so far, and every experiment made towards it."""
