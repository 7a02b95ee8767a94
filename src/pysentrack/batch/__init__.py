"""Many clips and sentences at once."""
