"""Colours for source text, by the look of it. Only `syntax` parses."""
