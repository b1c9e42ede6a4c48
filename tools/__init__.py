"""Tools for those who write pages. The browser tests use them too."""
