"""Tables for people, and the formats of neighbouring tools."""
