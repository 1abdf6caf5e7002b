"""Boolean circuits: building them, reading and writing their files, and making them from traced code."""
