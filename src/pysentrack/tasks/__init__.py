"""What users ask of a clip and a sentence."""
