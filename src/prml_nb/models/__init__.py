"""The algorithms of chapters 4 and 14. Import their public names from ``prml_nb``."""
