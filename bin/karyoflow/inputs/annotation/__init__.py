"""What is known about a genome: its sequence, tracks, blacklist and genes."""
