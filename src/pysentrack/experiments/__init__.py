"""The papers' tables, on simulated corpora."""
