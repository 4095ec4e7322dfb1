"""Which bins can be read, what each cell should yield in them, and which libraries failed."""
