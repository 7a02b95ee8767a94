"""Sentence to Reading: parsing, government, linking and roles."""
