"""Uemura's paper: credit, selection, the learners, and ways to run them."""
