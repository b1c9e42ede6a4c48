"""The exact route: an argument that holds for all sizes and all values. All of it is trusted."""
