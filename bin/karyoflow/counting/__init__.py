"""From alignment records to fragments per cell and bin."""
